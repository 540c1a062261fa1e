//! The times at which a forest is asked: will this job still be running?

use super::Sink;
use super::columns::*;
use super::context::*;
use super::mixture::Mixture;
use crate::forest::{Column, ROWS};
use crate::memory::Recall;
use crate::memory::Scope::*;
use crate::prediction::SurvivalCurve;

const POINTS: usize = SurvivalCurve::POINTS;

/// The last horizon of a job without a limit, unless its user's jobs have run longer.
const FAR: f32 = 30.0 * DAY as f32;

/// Rising times, dense around the runtimes of similar jobs. The last is the job's limit.
pub struct Horizons {
    seconds: Column,
    usual: f32,
}

impl Horizons {
    pub fn of(recall: &Recall) -> Self {
        let end = recall.limit().map_or(FAR.max(4.0 * recall[User].longest.0 as f32), |limit| limit.0 as f32);
        let [usual, high] = match recall.nearest_completed() {
            Some(Site) => median_and_highest(recall[Site].runtimes()).map(blurred),
            Some(scope) => median_and_highest(recall[scope].runtimes()),
            None => [end.sqrt(), end.sqrt() * 2.0],
        };
        let (usual, high) = (usual.min(end), high.min(end));
        let clear = (high * 1.5).min(end * 0.45);
        let step = (end * 0.6 / clear).powf(0.2);
        let mut seconds = [end; ROWS];
        seconds[..5].copy_from_slice(&[usual * 0.25, usual * 0.9, usual * 1.1, high * 1.1, end * 0.85]);
        for (steps, time) in (0..).zip(&mut seconds[5..POINTS - 1]) {
            *time = clear * step.powi(steps);
        }
        seconds = seconds.map(|time| time.ceil().clamp(1.0, end));
        seconds[..POINTS].sort_unstable_by(f32::total_cmp);
        Self { seconds, usual }
    }

    pub fn seconds(&self) -> [f32; POINTS] {
        std::array::from_fn(|point| self.seconds[point])
    }

    /// One row for each horizon.
    pub fn describe(&self, recall: &Recall, mixture: &Mixture, sink: &mut impl Sink) -> Column {
        describe_request(recall, sink);
        for scope in [Exact, Kind, Cluster, User] {
            let track = &recall[scope];
            describe_completions(recall, scope, sink);
            sink.value("timeouts just now", scope, recent_share(track.timeout_bits, track.ended));
            sink.value("timeouts in 32", scope, share(track.timeout_bits, track.ended, 32, 0.0, 0.0));
        }
        for scope in [Kind, User] {
            describe_activity(recall, scope, sink);
            sink.value("failures just now", scope, recent_share(recall[scope].failed_bits, recall[scope].ended));
        }

        let times = &self.seconds;
        let (by_scopes, by_neighbours) = (self.by_scopes(recall), mixture.chance_past(times));
        // A timeout outlasts every horizon.
        let by_rule = mix(&[1.0; ROWS], timeout_rate(recall), &mix(&by_neighbours, 0.5, &by_scopes));
        sink.column("chance by the neighbours", None, by_neighbours);
        sink.column("horizon", None, *times);
        sink.column("chance by rule", None, by_rule);
        for scope in [Exact, Kind, Script, Limit, Size, Folder, Cluster, User, Site] {
            sink.column("recent runs past the horizon", scope, share_past(times, fading(recall, scope, 0.8)));
        }
        let mut over = |name, scope: Option<_>, base| sink.column(name, scope, relative(times, base));
        over("horizon over the limit", None, limit(recall));
        over("horizon over the usual runtime", None, self.usual);
        over("horizon over the last timeout", Some(Cluster), known(recall[Cluster].last_timeout.0));
        for scope in [Exact, Kind, Limit, Cluster, User] {
            let highest = recall[scope].runtimes().iter().copied().fold(0, u32::max);
            over("horizon over the longest recent run", Some(scope), known(highest));
            over("horizon over the longest run", Some(scope), known(recall[scope].longest.0));
        }
        for scope in [Kind, User] {
            over("horizon over the last runtime", Some(scope), past_runtime(&recall[scope], 0));
            over("horizon over the oldest running", Some(scope), oldest_running(recall, scope));
        }
        by_rule.map(prior_log_odds)
    }

    /// Each scope's runs, drawn towards the wider ones'.
    fn by_scopes(&self, recall: &Recall) -> Column {
        let times = &self.seconds;
        let mut chances = relative(times, times[POINTS - 1]).map(|share| 1.0 - share.sqrt().sqrt());
        for scope in [User, Cluster, Kind, Exact] {
            let runs = recall[scope].completed.min(6) as f32;
            chances = mix(&chance_past(times, fading(recall, scope, 0.85)), runs / (runs + 2.0), &chances);
        }
        chances
    }
}

fn median_and_highest(runtimes: &[u32]) -> [f32; 2] {
    let median = match *runtimes {
        [a, b, c, ..] => a.max(b).min(a.min(b).max(c)),
        _ => runtimes[0],
    };
    [median.max(1) as f32, runtimes.iter().take(8).fold(1, |high, &runtime| runtime.max(high)) as f32]
}
