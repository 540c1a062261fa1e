//! The rules that a predictor has to beat.

use std::collections::HashMap;

use spredict::{EventKind, JobEvent, JobRequest, Outcome, Seconds, Timestamp};

use crate::{Forecast, Forecaster};

/// Takes the user's limit for the runtime.
pub struct UserLimit;

impl Forecaster for UserLimit {
    fn observe(&mut self, _: &JobEvent) {}

    fn forecast(&self, request: &JobRequest, _: Timestamp) -> Forecast {
        Forecast { runtime: request.time_limit.map(|limit| limit.seconds()), ..Forecast::default() }
    }
}

/// The mean of the user's last two elapsed times (Tsafrir, Etsion and Feitelson), and the failed share of their
/// last ten jobs that completed or failed.
#[derive(Clone, Default)]
pub struct RecentJobs(HashMap<Box<[u8]>, Recent>);

#[derive(Clone, Copy, Default)]
struct Recent {
    elapsed: [Option<Seconds>; 2],
    failed_bits: u16,
    decided: u8,
}

impl Forecaster for RecentJobs {
    fn observe(&mut self, event: &JobEvent) {
        let EventKind::Ended { outcome, runtime: Some(runtime) } = event.kind else { return };
        let recent = self.0.entry(event.request.user.into()).or_default();
        recent.elapsed = [Some(runtime), recent.elapsed[0]];
        if outcome == Outcome::Completed || outcome.is_failure() {
            recent.failed_bits = (recent.failed_bits << 1 | u16::from(outcome.is_failure())) % (1 << 10);
            recent.decided = (recent.decided + 1).min(10);
        }
    }

    fn forecast(&self, request: &JobRequest, _: Timestamp) -> Forecast {
        let recent = self.0.get(request.user).copied().unwrap_or_default();
        let mean = recent.elapsed[0].map(|last| Seconds(last.0.midpoint(recent.elapsed[1].unwrap_or(last).0)));
        let failed = recent.failed_bits.count_ones() as f32 / f32::from(recent.decided.max(1));
        Forecast {
            runtime: mean.into_iter().chain(request.time_limit.map(|limit| limit.seconds())).min(),
            failure_probability: Some(failed),
            flagged: Some(failed > 0.5),
            ..Forecast::default()
        }
    }
}
