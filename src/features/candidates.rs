//! Runtimes are multimodal, so the most likely one is picked among candidates instead of being regressed.

use arrayvec::ArrayVec;

use super::Sink;
use super::columns::*;
use super::context::*;
use super::neighbours::Neighbours;
use crate::event::Outcome;
use crate::forest::{Column, ROWS};
use crate::memory::Scope::*;
use crate::memory::{DIARY_JOBS, Recall};

/// Candidates that are more alike than this count as one.
const DISTINCT: f32 = 0.98;
/// How many places the neighbours may fill, so that some are left for wider guesses.
const NEIGHBOUR_PLACES: usize = 11;
/// How much of the rule's score the forest starts from.
const PRIOR_STRENGTH: f32 = 0.3;

/// Runtimes that a job may plausibly have: recent and typical ones of similar jobs, and shares of its limit.
pub struct Candidates {
    seconds: Column,
    count: usize,
    ceiling: f32,
}

impl Candidates {
    pub fn of(recall: &Recall, near: &Neighbours) -> Self {
        let limit = limit(recall);
        let mut found = Self { seconds: [1.0; ROWS], count: 0, ceiling: limit };
        let mut heaviest: ArrayVec<_, DIARY_JOBS> = near.weighted().collect();
        heaviest.sort_unstable_by_key(|&(elapsed, weight)| !(u64::from(weight.to_bits()) << 32 | elapsed as u64));
        found.offer_typical(|| heaviest.iter().copied());
        for scope in [Exact, Kind] {
            found.offer_typical(|| fading(&recall[scope], 0.94));
            found.offer(past_runtime(&recall[scope], 0));
        }
        found.offer(limit * 0.98);
        for &(elapsed, _) in heaviest.iter().take(ROWS) {
            if found.count < NEIGHBOUR_PLACES {
                found.offer(elapsed);
            }
        }
        found.offer(oldest_running(recall, Kind));
        for scope in [Script, Limit, Size, User] {
            found.offer_typical(|| fading(&recall[scope], 0.94));
        }
        found.offer_typical(|| fading(&recall[Site], 0.94).map(|(runtime, weight)| (blurred(runtime), weight)));
        [recall[Cluster].last_share, 0.7, 0.35, 0.1].into_iter().for_each(|share| found.offer(limit * share));
        [30.0, 200.0, 8.0, 1200.0, 80.0, 5000.0, 20_000.0].into_iter().for_each(|seconds| found.offer(seconds));
        found
    }

    fn offer(&mut self, seconds: f32) {
        if self.count < ROWS && seconds > 0.0 {
            let seconds = ((seconds.min(self.ceiling) + 0.5) as u32).max(1) as f32;
            let is_near = |&known: &f32| (known >= seconds * DISTINCT) & (seconds >= known * DISTINCT);
            if !self.seconds().iter().fold(false, |any, known| any | is_near(known)) {
                self.seconds[self.count] = seconds;
                self.count += 1;
            }
        }
    }

    /// Offers the one of the first runs that fits all of them best.
    fn offer_typical<I: Iterator<Item = (f32, f32)>>(&mut self, runs: impl Fn() -> I) {
        let mut times = [1.0; ROWS];
        let count = times.iter_mut().zip(runs()).map(|(time, run)| *time = run.0).count();
        let fits = fit(&times, runs());
        if let Some(best) = (0..count).max_by_key(|&place| fits[place].to_bits()) {
            self.offer(times[best]);
        }
    }

    /// Never empty.
    pub fn seconds(&self) -> &[f32] {
        &self.seconds[..self.count]
    }

    /// One row for each candidate.
    pub fn describe(&self, recall: &Recall, near: &Neighbours, sink: &mut impl Sink) -> Column {
        describe_request(recall, sink);
        for scope in [Exact, Kind, Script, Limit, Size, Cluster, User] {
            describe_completions(recall, scope, sink);
        }
        for scope in [Kind, User] {
            let track = &recall[scope];
            describe_activity(recall, scope, sink);
            sink.value("failures just now", scope, recent_share(track.failed_bits, track.ended));
            sink.value("timeouts just now", scope, recent_share(track.timeout_bits, track.ended));
        }
        near.describe_previous(sink);
        let weight: f32 = near.weighted().map(|run| run.1).sum();
        sink.value("weight of the neighbours", None, weight);

        self.describe_ratios(recall, near, sink);
        let (by_scopes, by_neighbours) =
            (self.describe_scopes(recall, sink), self.describe_neighbours(recall, near, sink));
        let by_both = mix(&by_neighbours, 0.8 * weight / (weight + 1.0), &by_scopes);
        for (name, against_best, fits) in [
            ("fit to all scopes", "fit to all scopes over the best", by_scopes),
            ("fit to everything", "fit to everything over the best", by_both),
        ] {
            sink.column(name, None, fits);
            sink.column(against_best, None, relative(&fits, fits[..self.count].iter().copied().fold(0.0, f32::max)));
        }
        by_both.map(|fit| PRIOR_STRENGTH * fit)
    }

    fn describe_ratios(&self, recall: &Recall, near: &Neighbours, sink: &mut impl Sink) {
        sink.column("candidate", None, self.seconds);
        sink.column("candidate's place", None, std::array::from_fn(|place| place as f32));
        let mut over = |name, scope: Option<_>, base| sink.column(name, scope, relative(&self.seconds, base));
        over("candidate over the limit", None, limit(recall));
        over("candidate over the previous elapsed time", None, near.weighted().next().map_or(f32::NAN, |run| run.0));
        over("candidate over the last share of the limit", Some(Cluster), limit(recall) * recall[Cluster].last_share);
        over("candidate over the last timeout", Some(Cluster), known(recall[Cluster].last_timeout.0));
        for scope in [Exact, Cluster] {
            over("candidate over the last runtime", Some(scope), past_runtime(&recall[scope], 0));
        }
        for scope in [Kind, User] {
            over("candidate over the oldest running", Some(scope), oldest_running(recall, scope));
            over("candidate over the submission gap", Some(scope), recall.age(recall[scope].last_submitted));
        }
    }

    /// Gives the mean of the fits, in which nearer and fuller scopes count for more.
    fn describe_scopes(&self, recall: &Recall, sink: &mut impl Sink) -> Column {
        let (mut mean, mut weights, mut nearness) = ([0.0; ROWS], 1e-6, 1.0);
        for scope in [Exact, Kind, Script, Limit, Shape, Size, Folder, Cluster, User, Site, Group] {
            let track = &recall[scope];
            let lately = fit(&self.seconds, fading(track, 0.6).take(6));
            let overall = fit(&self.seconds, fading(track, 0.95));
            sink.column("fit to the latest runs", scope, lately);
            sink.column("fit to recent runs", scope, overall);
            let weight = nearness * track.completed.min(4) as f32;
            (weights, nearness) = (weights + weight, nearness * 0.7);
            mean = mix(&mix(&lately, 0.5, &overall), weight / weights, &mean);
        }
        mean
    }

    /// Gives the fit to the weighed neighbours.
    fn describe_neighbours(&self, recall: &Recall, near: &Neighbours, sink: &mut impl Sink) -> Column {
        let (times, new) = (&self.seconds, &recall.sketch);
        let latest = || near.completed().take(ROWS).map(|it| (it, it.alike.sqrt() * it.fresh));
        let by_limit = latest().map(|(it, weight)| (it.elapsed * new.limit as f32 / it.sketch.limit as f32, weight));
        let by_cpus =
            latest().map(|(it, weight)| (it.elapsed * it.sketch.cpus as f32 / new.cpus as f32, weight * it.fresh));
        let cut_short = near.ended().filter(|it| it.outcome != Some(Outcome::Completed));
        let running = near.running().map(|it| (it.elapsed, it.alike));
        let fits = fit(times, near.weighted());
        sink.column("fit to the neighbours", None, fits);
        sink.column("fit to runs scaled by limit", None, fit(times, by_limit));
        sink.column("fit to runs scaled by CPUs", None, fit(times, by_cpus));
        sink.column("fit to runs cut short", None, fit(times, cut_short.map(|it| (it.elapsed, it.weight))));
        sink.column("neighbours past the candidate", None, share_past(times, near.weighted()));
        sink.column("running jobs past the candidate", None, share_past(times, running));
        fits
    }
}
