//! How near predicted runtimes were, and how well safe limits held.

use serde::Serialize;
use spredict::Seconds;

use super::mean;

/// min/max of the two, each counted as at least a second.
pub fn accuracy(predicted: f64, real: f64) -> f64 {
    predicted.min(real).max(1.0) / predicted.max(real).max(1.0)
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RuntimeFigures {
    pub jobs: usize,
    pub accuracy: f64,
    pub mae_s: f64,
    pub median_error_s: f64,
    pub rmse_s: f64,
    pub rmsle: f64,
    /// A share, not a percentage.
    pub mape: f64,
    /// `None` if all the real runtimes are equal.
    pub r2: Option<f64>,
    pub underestimated: f64,
}

impl RuntimeFigures {
    /// From (predicted, real) seconds; `None` if there are none.
    pub fn of(pairs: &[(f64, f64)]) -> Option<Self> {
        let average =
            |term: &dyn Fn(f64, f64) -> f64| mean(pairs.iter().map(|&(predicted, real)| term(predicted, real)));
        let mean_real = average(&|_, real| real)?;
        let variance = average(&|_, real| (real - mean_real).powi(2))?;
        let squared_error = average(&|predicted, real| (predicted - real).powi(2))?;
        let mut errors: Vec<_> = pairs.iter().map(|(predicted, real)| (predicted - real).abs()).collect();
        errors.sort_unstable_by(f64::total_cmp);
        Some(Self {
            jobs: pairs.len(),
            accuracy: average(&accuracy)?,
            mae_s: mean(errors.iter().copied())?,
            median_error_s: errors[(errors.len() - 1) / 2].midpoint(errors[errors.len() / 2]),
            rmse_s: squared_error.sqrt(),
            rmsle: average(&|predicted, real| (predicted.max(0.0).ln_1p() - real.ln_1p()).powi(2))?.sqrt(),
            mape: average(&|predicted, real| (predicted - real).abs() / real.max(1.0))?,
            r2: (variance > 0.0).then(|| 1.0 - squared_error / variance),
            underestimated: average(&|predicted, real| f64::from(predicted < real))?,
        })
    }

    pub(super) fn averaged(all: &[&Self]) -> Option<Self> {
        let average = |figure: fn(&Self) -> f64| mean(all.iter().map(|&one| figure(one)));
        Some(Self {
            jobs: all.iter().map(|one| one.jobs).sum(),
            accuracy: average(|one| one.accuracy)?,
            mae_s: average(|one| one.mae_s)?,
            median_error_s: average(|one| one.median_error_s)?,
            rmse_s: average(|one| one.rmse_s)?,
            rmsle: average(|one| one.rmsle)?,
            mape: average(|one| one.mape)?,
            r2: mean(all.iter().filter_map(|one| one.r2)),
            underestimated: average(|one| one.underestimated)?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LimitFigures {
    pub jobs: usize,
    /// The share of completed jobs that ran longer than their safe limit.
    pub outrun: f64,
    /// The sum of safe limits over the sum of users' limits, for jobs that had one.
    pub share_of_asked: Option<f64>,
    /// The share of completed jobs that ran longer than planned.
    pub plan_outrun: f64,
}

pub(super) struct LimitCase {
    pub plan: Seconds,
    pub limit: Seconds,
    pub asked: Option<Seconds>,
    pub real: Seconds,
}

impl LimitFigures {
    pub(super) fn of(cases: &[LimitCase]) -> Option<Self> {
        let with_limit = || cases.iter().filter_map(|case| Some((f64::from(case.limit.0), f64::from(case.asked?.0))));
        let totals = mean(with_limit().map(|pair| pair.0)).zip(mean(with_limit().map(|pair| pair.1)));
        Some(Self {
            jobs: cases.len(),
            outrun: mean(cases.iter().map(|case| f64::from(case.real > case.limit)))?,
            share_of_asked: totals.map(|(suggested, asked)| suggested / asked),
            plan_outrun: mean(cases.iter().map(|case| f64::from(case.real > case.plan)))?,
        })
    }
}
