//! Turns a survival curve into a safe limit, and keeps such limits within their budget as outcomes come in.

use serde::{Deserialize, Serialize};

use crate::prediction::SurvivalCurve;
use crate::units::Seconds;

/// Aim this far below the budget: overruns come in bursts, and are known only afterwards.
const AIM: f32 = 0.4;
/// What a risk as large as the budget costs without debt, as a share of the job's limit.
const LOWEST_PRICE: f32 = 0.03;
/// How much dearer risk is when the allowance is used up, in logs.
const GAIN: f32 = 2.0;
/// Debt this far beyond the allowance is forgiven, so that one accident does not stop filling for good.
const MOST_EXCESS: f32 = 80.0;
/// No single job runs a risk of more than this many budgets, whatever it would save.
const MOST_RISK: f32 = 8.0;
/// How much dearer risk is for an array that, if outrun, would use up the allowance.
const ARRAY_CAUTION: f32 = 10.0;
/// With fewer completed runs than this, a curve is much of a guess.
const MANY_RUNS: f32 = 20.0;

/// A ledger of overruns. Each completed job earns its share of the budget, each overrun spends one, and the deeper
/// the debt, the dearer risk becomes, until every job keeps its own limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    budget: f32,
    /// The debt from which no limit is shortened. A busy site can absorb a burst that would ruin a quiet one.
    allowance: f32,
    debt: f32,
}

/// What is at stake beside the job itself.
#[derive(Clone, Copy)]
pub struct Exposure {
    /// They share one limit, and often one fate.
    pub array_tasks: u32,
    /// Similar jobs that have not ended.
    pub siblings: u32,
    pub completed_runs: u32,
}

impl Calibration {
    /// The allowance is the budget of a tenth of the `history`'s jobs.
    pub fn new(budget: f32, history: u64) -> Self {
        let allowance = (budget * history.min(500_000) as f32 / 10.0).max(3.0);
        Self { budget, allowance, debt: allowance / 2.0 }
    }

    pub fn record(&mut self, outrun: bool) {
        self.debt = (self.debt + f32::from(outrun) - AIM * self.budget).min(self.allowance + MOST_EXCESS).max(0.0);
    }

    /// The horizon with the best trade of time saved against the risk of killing the job.
    pub fn safe_limit(&self, curve: &SurvivalCurve, exposure: Exposure) -> Seconds {
        if self.debt >= self.allowance {
            return curve.end();
        }
        let end = curve.end().0 as f32;
        let array = ARRAY_CAUTION * (exposure.array_tasks as f32 / (self.allowance - self.debt)).powi(2);
        let together = (1.0 + exposure.siblings as f32 / self.allowance).sqrt() + array;
        let caution = together * (1.0 + MANY_RUNS / (1.0 + exposure.completed_runs as f32));
        let price = LOWEST_PRICE / self.budget * (GAIN * self.debt / self.allowance).exp() * caution;
        // Between the share of the limit saved and the hours saved: long limits hurt backfill more.
        let scale = (end.min(172_800.0) * 86_400.0).sqrt();
        let points =
            curve.seconds.into_iter().zip(curve.still_running).filter(|&(_, risk)| risk <= MOST_RISK * self.budget);
        let costs = points.map(|(seconds, risk)| (seconds, seconds / scale + price * risk));
        let (seconds, _) = costs.fold((end, end / scale), |best, next| if next.1 < best.1 { next } else { best });
        Seconds(seconds as u32)
    }
}
