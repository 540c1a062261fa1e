//! Runtimes are multimodal, so the most likely one is picked among candidates instead of being regressed.

use super::Sink;
use super::context::*;
use crate::forest::{Column, ROWS};
use crate::memory::Scope::{self, *};
use crate::memory::{RUNTIMES, Recall, Track};

/// Candidates that are more alike than this count as one.
const DISTINCT: f32 = 0.96;

/// Runtimes that a job may plausibly have: recent and typical ones of similar jobs, and shares of its limit.
pub struct Candidates {
    seconds: Column,
    count: usize,
    ceiling: f32,
}

impl Candidates {
    pub fn of(recall: &Recall) -> Self {
        let limit = limit(recall);
        let mut found = Self { seconds: [1.0; ROWS], count: 0, ceiling: limit };
        let runtime = |scope: Scope, back: usize| recall[scope].runtimes().get(back).map_or(f32::NAN, |&s| s as f32);
        for scope in [Exact, Kind] {
            found.offer(typical(&recall[scope], 5));
            found.offer(runtime(scope, 0));
            found.offer(typical(&recall[scope], RUNTIMES));
            found.offer(runtime(scope, 1));
        }
        found.offer(limit * 0.98);
        for scope in [Script, Limit, Shape, Size, Cluster, User] {
            found.offer(runtime(scope, 0));
        }
        found.offer(oldest_running(recall, Kind) * 1.3);
        for scope in [Limit, Size, User, Site] {
            found.offer(typical(&recall[scope], RUNTIMES));
        }
        found.offer(limit * recall[Cluster].last_share);
        for back in 2..6 {
            found.offer(runtime(Kind, back));
        }
        for share in [0.7, 0.35, 0.1] {
            found.offer(limit * share);
        }
        for back in 1..5 {
            found.offer(runtime(Cluster, back));
        }
        for seconds in [30.0, 200.0, 8.0, 1200.0, 80.0, 5000.0, 20_000.0] {
            found.offer(seconds);
        }
        found
    }

    fn offer(&mut self, seconds: f32) {
        if self.count < ROWS && seconds > 0.0 {
            let seconds = seconds.min(self.ceiling).round().max(1.0);
            if self.seconds().iter().all(|&known| known < seconds * DISTINCT || seconds < known * DISTINCT) {
                self.seconds[self.count] = seconds;
                self.count += 1;
            }
        }
    }

    /// Never empty.
    pub fn seconds(&self) -> &[f32] {
        &self.seconds[..self.count]
    }

    /// One row for each candidate.
    pub fn describe(&self, recall: &Recall, sink: &mut impl Sink) {
        describe_request(recall, sink);
        for scope in [Exact, Kind, Script, Limit, Size, Cluster, User] {
            sink.value("jobs completed", scope, recall[scope].completed as f32);
            sink.value("time since the last completion", scope, recall.age(recall[scope].last_completed));
            sink.value("steadiness", scope, steadiness(&recall[scope]));
        }
        for scope in [Kind, User] {
            let track = &recall[scope];
            describe_activity(recall, scope, sink);
            sink.value("failures just now", scope, recent_share(track.failed_bits, track.ended));
            sink.value("timeouts just now", scope, recent_share(track.timeout_bits, track.ended));
        }

        let times = &self.seconds;
        sink.column("candidate", None, *times);
        sink.column("candidate over the limit", None, relative(times, limit(recall)));
        sink.column("candidate's place", None, std::array::from_fn(|place| place as f32));
        let (mut blend, mut blended) = ([0.0; ROWS], 0.0);
        for scope in Scope::ALL {
            let (lately, overall) = (fit(times, &recall[scope], 0.6), fit(times, &recall[scope], 0.95));
            sink.column("fit to the latest runs", scope, lately);
            sink.column("fit to recent runs", scope, overall);
            if recall[scope].completed > 0 {
                let weight = 0.7f32.powi(scope as i32) * recall[scope].completed.min(4) as f32;
                blend = std::array::from_fn(|row| blend[row] + weight * (lately[row] + overall[row]));
                blended += 2.0 * weight;
            }
        }
        let best = blend[..self.count].iter().copied().fold(0.0, f32::max);
        sink.column("fit to all scopes", None, relative(&blend, blended));
        sink.column("fit over the best candidate's", None, relative(&blend, best));
        for scope in [Exact, Kind, Cluster, User] {
            sink.column("candidate over the last runtime", scope, relative(times, last_runtime(&recall[scope])));
        }
        for scope in [Kind, User] {
            let track = &recall[scope];
            let before = track.runtimes().get(1).map_or(f32::NAN, |&runtime| runtime as f32);
            let last = track.latest().first().map_or(f32::NAN, |run| run.runtime.0 as f32);
            sink.column("candidate over the runtime before last", scope, relative(times, before));
            sink.column("candidate over the last elapsed time", scope, relative(times, last));
            sink.column("candidate over the oldest running", scope, relative(times, oldest_running(recall, scope)));
            sink.column("candidate over the submission gap", scope, relative(times, recall.age(track.last_submitted)));
        }
        let same_share = limit(recall) * recall[Cluster].last_share;
        sink.column("candidate over the last share of the limit", Cluster, relative(times, same_share.max(1.0)));
        sink.column("candidate over the last timeout", Cluster, relative(times, known(recall[Cluster].last_timeout)));
    }
}

/// The mean accuracy that each of `times` would have had on a track's runs, each weighing `decay` of the next newer.
fn fit(times: &Column, track: &Track, decay: f32) -> Column {
    let inverses = times.map(f32::recip);
    let (mut sums, mut weight, mut weights) = ([0.0; ROWS], 1.0, 0.0);
    for &runtime in track.runtimes() {
        let (runtime, inverse) = (runtime as f32, (runtime as f32).recip());
        for row in 0..ROWS {
            let (over, under) = (times[row] * inverse, runtime * inverses[row]);
            sums[row] += weight * if over < under { over } else { under };
        }
        weights += weight;
        weight *= decay;
    }
    relative(&sums, weights)
}

/// Of the last `count` runtimes, the one that fits the track best; NaN if there is none.
fn typical(track: &Track, count: usize) -> f32 {
    let runtimes = track.runtimes();
    let times = std::array::from_fn(|back| runtimes.get(back).map_or(1.0, |&runtime| runtime as f32));
    let fits = fit(&times, track, 1.0 - 1.0 / count as f32);
    (0..runtimes.len().min(count)).max_by(|&a, &b| fits[a].total_cmp(&fits[b])).map_or(f32::NAN, |best| times[best])
}
