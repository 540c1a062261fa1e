//! E-R: failure from user behaviour, by extra trees or a random forest.

use std::sync::Arc;

use spredict::Outcome;
use spredict::methods::Published;
use spredict::methods::extra_random::{Encoding, ExtraRandomModel, FEATURES, MAJORITY, Row, Submissions, either};

use spredict_history::Job;
use spredict_train::figures::{FailureFigures, Scored};
use spredict_train::{MIN_COMPLETED_JOBS, Progress};

use crate::error::{Result, need};
use crate::learners::forests::{Grown, Growth, Kind};
use crate::names::job_types;
use crate::past::{Past, Replay};
use crate::sampling::{deal, newest, shuffled};
use crate::statistics::{column, covariance, deviation, min_max};

pub const MAX_JOBS: usize = 30_000;
const MIN_OF_EACH: usize = 10;
const TREES: usize = 100;
/// Cross-validation picks one of these leaf sizes, with smaller forests.
const MIN_LEAVES: [usize; 3] = [1, 4, 16];
const FOLDS: usize = 3;
const TRIAL_TREES: usize = 10;
/// Two features are near-duplicates if they correlate more than this, and their dispersions differ by less.
const REDUNDANT_CORRELATION: f64 = 0.9;
const REDUNDANT_DISPERSION: f32 = 0.1;

/// A job or its row, and whether it failed rather than completed.
pub type Labelled<T> = (T, bool);

pub fn fit(past: Past, progress: Progress) -> Result<Published> {
    let jobs = newest(&labelled(past.ended()), MAX_JOBS).to_vec();
    progress("clustering names into job types");
    let encoding = encoding(past, &jobs)?;
    let examples = examples(past, &encoding, &jobs);
    progress("growing the forests");
    let [extra_trees, random_forest] = forests(&examples, &informative_columns(&examples))?.map(|grown| grown.trees);
    let model = ExtraRandomModel { encoding, extra_trees, random_forest };
    Ok(Published::ExtraRandom(Arc::new(model), Submissions::default()))
}

pub fn labelled<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Vec<Labelled<&'a Job>> {
    let outcomes = jobs.into_iter().filter_map(|job| Some((job, job.ran()?.outcome)));
    let counted = outcomes.filter(|&(_, outcome)| outcome.is_failure() || outcome == Outcome::Completed);
    counted.map(|(job, outcome)| (job, outcome.is_failure())).collect()
}

pub fn encoding(past: Past, jobs: &[Labelled<&Job>]) -> Result<Encoding> {
    let failed = jobs.iter().filter(|(_, failed)| *failed).count();
    need(MIN_COMPLETED_JOBS, "completed or failed jobs", jobs.len())?;
    need(MIN_OF_EACH, "failed jobs", failed)?;
    need(MIN_OF_EACH, "completed jobs", jobs.len() - failed)?;
    let job_types = job_types(jobs.iter().map(|(job, _)| past.history.text(job.name)))?;
    Ok(Encoding { first_submit: past.first_submit(), job_types })
}

/// `jobs` are in order of submission.
pub fn examples(past: Past, encoding: &Encoding, jobs: &[Labelled<&Job>]) -> Vec<Labelled<Row>> {
    let mut replay = Replay::new(past.history, Submissions::observe);
    let mut row = |job: &Job| {
        let request = past.history.request(job);
        encoding.row(&request, replay.at(job).count(&request), job.submitted)
    };
    jobs.iter().map(|&(job, failed)| (row(job), failed)).collect()
}

/// The redundancy filter: drops constant features, and the later of two near-duplicates.
pub fn informative_columns(examples: &[Labelled<Row>]) -> Vec<usize> {
    let rows: Vec<Row> = examples.iter().map(|&(row, _)| row).collect();
    let normalised = |at: usize| {
        let values = column(&rows, at);
        let scale = min_max(&values);
        values.into_iter().map(|value| scale.apply(value)).collect()
    };
    let columns: [Vec<f32>; FEATURES.len()] = std::array::from_fn(normalised);
    let dispersions = columns.each_ref().map(|values| deviation(values));
    let are_alike = |a: usize, b: usize| {
        let pearson = covariance(&columns[a], &columns[b]) / f64::from(dispersions[a] * dispersions[b]);
        pearson.abs() > REDUNDANT_CORRELATION && (dispersions[a] / dispersions[b] - 1.0).abs() < REDUNDANT_DISPERSION
    };
    let mut kept = Vec::new();
    for at in (0..FEATURES.len()).filter(|&at| dispersions[at] > 0.0) {
        if !kept.iter().any(|&earlier| are_alike(earlier, at)) {
            kept.push(at);
        }
    }
    if kept.is_empty() { vec![0] } else { kept }
}

/// Repeats failures until they are as many as completions.
pub fn upsampled(examples: &[Labelled<Row>]) -> Vec<Labelled<Row>> {
    let failures = shuffled(examples.iter().filter(|(_, failed)| *failed));
    let missing = examples.len().saturating_sub(2 * failures.len());
    examples.iter().chain(failures.into_iter().cycle().take(missing)).copied().collect()
}

/// In an order from which [`deal`] gives every place the same share of failures.
pub fn stratified<T: Clone>(examples: &[Labelled<T>]) -> Vec<Labelled<T>> {
    let mut examples = shuffled(examples.iter().cloned());
    examples.sort_by_key(|&(_, failed)| failed);
    examples
}

/// The extra trees and the random forest.
pub fn forests(examples: &[Labelled<Row>], columns: &[usize]) -> Result<[Grown; 2]> {
    let examples = stratified(examples);
    let mut best = (f64::MIN, MIN_LEAVES[0]);
    for min_leaf in MIN_LEAVES {
        let mut scored = Vec::new();
        for fold in 0..FOLDS {
            let (learned, held_out) = deal(&examples, FOLDS, |place| place == fold);
            let [extra, random] = grow(&learned, columns, TRIAL_TREES, min_leaf)?;
            scored
                .extend(held_out.iter().map(|(row, failed)| score(either(&extra.trees, &random.trees, row), *failed)));
        }
        let s_score = FailureFigures::of(scored).and_then(|figures| figures.s_score).unwrap_or(0.0);
        if s_score > best.0 {
            best = (s_score, min_leaf);
        }
    }
    grow(&examples, columns, TREES, best.1)
}

fn grow(examples: &[Labelled<Row>], columns: &[usize], trees: usize, min_leaf: usize) -> Result<[Grown; 2]> {
    let (rows, targets): (Vec<Row>, Vec<f32>) =
        upsampled(examples).into_iter().map(|(row, failed)| (row, f32::from(failed))).unzip();
    // Not the usual square root: smartcore gives up on a node when all the features that it drew are constant there.
    let tried = columns.len().div_ceil(2);
    let grow = |kind| Growth { kind, columns, tried, min_leaf, max_depth: None }.grow(&rows, &targets);
    let (extra, random) = rayon::join(|| grow(Kind::ExtraTrees { trees }), || grow(Kind::RandomForest { trees }));
    Ok([extra?, random?])
}

pub fn score(vote: f32, failed: bool) -> Scored {
    Scored { probability: vote.into(), flagged: vote > MAJORITY, failed }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::wavy;

    #[test]
    fn the_filter_drops_constants_and_copies_only() {
        let row = |[a, b, c]: [f32; 3]| ([a, b, 64.0 * b + 0.1 * c, 7.0, c, 0.0, -a, 0.0, a.powi(5)], false);
        assert_eq!(informative_columns(&Vec::from_iter(wavy(300, 1).0.into_iter().map(row))), [0, 1, 4, 8]);
    }

    #[test]
    fn upsampling_balances_and_folds_keep_the_share_of_failures() {
        let examples: Vec<_> = (0..90).map(|at| ([at as f32; FEATURES.len()], at < 9)).collect();
        let failures =
            |examples: &[Labelled<Row>]| (examples.iter().filter(|(_, failed)| *failed).count(), examples.len());
        assert_eq!(failures(&upsampled(&examples)), (81, 162));
        assert_eq!(failures(&deal(&stratified(&examples), 3, |place| place == 1).1), (3, 30));
    }
}
