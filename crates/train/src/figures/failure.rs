//! How well probabilities told the jobs that failed from the others.

use serde::Serialize;

use super::mean;

const CALIBRATION_BINS: usize = 10;
const CURVE_POINTS: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub struct Scored {
    pub probability: f64,
    pub flagged: bool,
    pub failed: bool,
}

/// A figure is `None` where the jobs cannot give it, as when none failed.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FailureFigures {
    pub jobs: usize,
    pub failed: usize,
    pub auc: Option<f64>,
    pub average_precision: Option<f64>,
    /// Of the flags, as are the next four.
    pub precision: Option<f64>,
    pub sensitivity: Option<f64>,
    pub specificity: Option<f64>,
    pub accuracy: f64,
    /// 0.8 sensitivity + 0.2 specificity.
    pub s_score: Option<f64>,
    /// The expected calibration error, over ten bins of equal width.
    pub calibration_error: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calibration: Vec<CalibrationBin>,
    #[serde(skip)]
    pub precision_recall: Vec<PrecisionRecall>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CalibrationBin {
    pub jobs: usize,
    pub predicted: f64,
    pub observed: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PrecisionRecall {
    pub threshold: f64,
    pub precision: f64,
    pub recall: f64,
}

impl FailureFigures {
    /// `None` if there are no jobs.
    pub fn of(mut jobs: Vec<Scored>) -> Option<Self> {
        jobs.sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability));
        let share = |among: fn(&Scored) -> bool, that: fn(&Scored) -> bool| {
            mean(jobs.iter().filter(|job| among(job)).map(|job| f64::from(that(job))))
        };
        let accuracy = share(|_| true, |job| job.flagged == job.failed)?;
        let (sensitivity, specificity) =
            (share(|job| job.failed, |job| job.flagged), share(|job| !job.failed, |job| !job.flagged));
        let failed = jobs.iter().filter(|job| job.failed).count();

        let (mut hits, mut misses, mut ordered_pairs, mut precision_sum) = (0.0, 0.0, 0.0, 0.0);
        let mut precision_recall: Vec<PrecisionRecall> = Vec::new();
        for ties in jobs.chunk_by(|a, b| a.probability == b.probability) {
            let new_hits = ties.iter().filter(|job| job.failed).count() as f64;
            let new_misses = ties.len() as f64 - new_hits;
            ordered_pairs += new_misses * (hits + new_hits / 2.0);
            (hits, misses) = (hits + new_hits, misses + new_misses);
            let (precision, recall) = (hits / (hits + misses), hits / failed as f64);
            precision_sum += new_hits * precision;
            if recall >= precision_recall.last().map_or(0.0, |last| last.recall) + 1.0 / CURVE_POINTS {
                precision_recall.push(PrecisionRecall { threshold: ties[0].probability, precision, recall });
            }
        }

        let calibration = calibration_bins(&jobs);
        let gaps = calibration.iter().map(|bin| bin.jobs as f64 * (bin.predicted - bin.observed).abs());
        Some(Self {
            jobs: jobs.len(),
            failed,
            auc: (hits * misses > 0.0).then(|| ordered_pairs / (hits * misses)),
            average_precision: (hits > 0.0).then(|| precision_sum / hits),
            precision: share(|job| job.flagged, |job| job.failed),
            sensitivity,
            specificity,
            accuracy,
            s_score: sensitivity
                .zip(specificity)
                .map(|(sensitivity, specificity)| 0.8 * sensitivity + 0.2 * specificity),
            calibration_error: gaps.sum::<f64>() / jobs.len() as f64,
            calibration,
            precision_recall,
        })
    }

    pub(super) fn averaged(all: &[&Self]) -> Option<Self> {
        let average = |figure: fn(&Self) -> Option<f64>| mean(all.iter().filter_map(|&one| figure(one)));
        Some(Self {
            jobs: all.iter().map(|one| one.jobs).sum(),
            failed: all.iter().map(|one| one.failed).sum(),
            auc: average(|one| one.auc),
            average_precision: average(|one| one.average_precision),
            precision: average(|one| one.precision),
            sensitivity: average(|one| one.sensitivity),
            specificity: average(|one| one.specificity),
            accuracy: average(|one| Some(one.accuracy))?,
            s_score: average(|one| one.s_score),
            calibration_error: average(|one| Some(one.calibration_error))?,
            calibration: Vec::new(),
            precision_recall: Vec::new(),
        })
    }
}

fn calibration_bins(falling: &[Scored]) -> Vec<CalibrationBin> {
    let bin = |job: &Scored| ((job.probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1);
    let summarise = |jobs: &[Scored]| {
        Some(CalibrationBin {
            jobs: jobs.len(),
            predicted: mean(jobs.iter().map(|job| job.probability))?,
            observed: mean(jobs.iter().map(|job| f64::from(job.failed)))?,
        })
    };
    falling.chunk_by(|a, b| bin(a) == bin(b)).rev().filter_map(summarise).collect()
}
