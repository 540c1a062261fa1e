//! Turns a survival curve into a safe limit, and keeps such limits within their budget as outcomes come in.

use serde::{Deserialize, Serialize};

use crate::prediction::SurvivalCurve;
use crate::units::Seconds;

/// Aim this far below the budget: overruns come in bursts, and are known only afterwards.
const AIM: f32 = 0.4;
/// How much each overrun beyond the aim raises the price of risk, in logs.
const GAIN: f32 = 0.1;
/// What a risk as large as the budget costs without debt, as a share of the job's limit.
const LOWEST_PRICE: f32 = 0.03;
const MANY_JOBS: f32 = 20.0;
/// From here no limit is shortened, however sure the curve is.
const STOPPING_DEBT: f32 = 20.0;
/// Debt beyond this is forgiven, so that one accident does not stop filling for good.
const MOST_DEBT: f32 = 100.0;
/// No single job runs a risk of more than this many budgets, whatever it would save.
const MOST_RISK: f32 = 8.0;

/// A ledger of overruns. Each completed job earns its share of the budget, each overrun spends one, and the deeper
/// the debt, the dearer risk becomes, until every job keeps its own limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calibration {
    budget: f32,
    debt: f32,
}

impl Calibration {
    pub fn new(budget: f32) -> Self {
        Self { budget, debt: STOPPING_DEBT / 2.0 }
    }

    pub fn record(&mut self, outrun: bool) {
        self.debt = (self.debt + f32::from(outrun) - AIM * self.budget).clamp(0.0, MOST_DEBT);
    }

    /// The horizon with the best trade of time saved against the risk of killing the job. Risk is dearer with many
    /// unfinished `siblings`, which would all be outrun together, and with little `history`, where the curve is a guess.
    pub fn safe_limit(&self, curve: &SurvivalCurve, siblings: u32, history: u32) -> Seconds {
        if self.debt >= STOPPING_DEBT {
            return curve.end();
        }
        let end = curve.end().0 as f32;
        let caution = (1.0 + siblings as f32 / MANY_JOBS).sqrt() * (1.0 + MANY_JOBS / (1.0 + history as f32));
        let price = LOWEST_PRICE / self.budget * (GAIN * self.debt).exp() * caution;
        // Between the share of the limit saved and the hours saved: long limits hurt backfill more.
        let scale = (end.min(172_800.0) * 86_400.0).sqrt();
        let points =
            curve.seconds.into_iter().zip(curve.still_running).filter(|&(_, risk)| risk <= MOST_RISK * self.budget);
        let costs = points.map(|(seconds, risk)| (seconds, seconds / scale + price * risk));
        let (seconds, _) = costs.fold((end, end / scale), |best, next| if next.1 < best.1 { next } else { best });
        Seconds(seconds as u32)
    }
}
