//! The times at which a forest is asked: will this job still be running?

use super::Sink;
use super::context::*;
use crate::forest::{Column, ROWS};
use crate::memory::Scope::*;
use crate::memory::{Recall, Track};
use crate::prediction::SurvivalCurve;

const POINTS: usize = SurvivalCurve::POINTS;

/// The last horizon of a job without a limit, unless its user's jobs have run longer.
const FAR: f32 = 30.0 * 86_400.0;

/// Rising times, dense around the runtimes of similar jobs. The last is the job's limit.
pub struct Horizons {
    seconds: Column,
    usual: f32,
}

impl Horizons {
    pub fn of(recall: &Recall) -> Self {
        let end = recall.limit().map_or(FAR.max(4.0 * recall[User].longest.0 as f32), |limit| limit.0 as f32);
        let (usual, high) = match recall.nearest_completed() {
            Some(scope) => median_and_highest(recall[scope].runtimes()),
            None => (end.sqrt(), end.sqrt() * 2.0),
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
    pub fn describe(&self, recall: &Recall, sink: &mut impl Sink) {
        describe_request(recall, sink);
        for scope in [Exact, Kind, Cluster, User] {
            let track = &recall[scope];
            sink.value("jobs completed", scope, track.completed as f32);
            sink.value("time since the last completion", scope, recall.age(track.last_completed));
            sink.value("steadiness", scope, steadiness(track));
            sink.value("timeouts just now", scope, recent_share(track.timeout_bits, track.ended));
            sink.value("timeouts in 32", scope, share(track.timeout_bits, track.ended, 32));
        }
        for scope in [Kind, User] {
            describe_activity(recall, scope, sink);
            sink.value("failures just now", scope, recent_share(recall[scope].failed_bits, recall[scope].ended));
        }

        let times = &self.seconds;
        sink.column("horizon", None, *times);
        sink.column("horizon over the limit", None, relative(times, limit(recall)));
        sink.column("horizon over the usual runtime", None, relative(times, self.usual));
        for scope in [Exact, Kind, Script, Limit, Size, Folder, Cluster, User, Site] {
            sink.column("recent runs past the horizon", scope, share_past(times, &recall[scope]));
        }
        for scope in [Exact, Kind, Limit, Cluster, User] {
            let track = &recall[scope];
            let highest = track.runtimes().iter().max().map_or(f32::NAN, |&runtime| runtime as f32);
            sink.column("horizon over the longest recent run", scope, relative(times, highest));
            sink.column("horizon over the longest run", scope, relative(times, known(track.longest)));
        }
        for scope in [Kind, User] {
            sink.column("horizon over the last runtime", scope, relative(times, last_runtime(&recall[scope])));
            sink.column("horizon over the oldest running", scope, relative(times, oldest_running(recall, scope)));
        }
        sink.column("horizon over the last timeout", Cluster, relative(times, known(recall[Cluster].last_timeout)));
    }
}

fn median_and_highest(runtimes: &[u32]) -> (f32, f32) {
    let median = match *runtimes {
        [a, b, c, ..] => a.max(b).min(a.min(b).max(c)),
        _ => runtimes[0],
    };
    (median.max(1) as f32, runtimes.iter().take(8).fold(1, |high, &runtime| runtime.max(high)) as f32)
}

fn share_past(times: &Column, track: &Track) -> Column {
    let (mut sums, mut weight, mut weights) = ([0.0; ROWS], 1.0, 0.0);
    for &runtime in track.runtimes() {
        for row in 0..ROWS {
            sums[row] += if runtime as f32 > times[row] { weight } else { 0.0 };
        }
        weights += weight;
        weight *= 0.8;
    }
    relative(&sums, weights)
}
