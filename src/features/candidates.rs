//! Runtimes are multimodal, so the most likely one is picked among candidates instead of being regressed.

use super::Sink;
use super::columns::*;
use super::context::*;
use super::mixture::Mixture;
use super::neighbours::Neighbours;
use crate::forest::{Column, ROWS};
use crate::memory::Recall;
use crate::memory::Scope::*;

/// Candidates that are more alike than this count as one.
const DISTINCT: f32 = 0.98;
/// How much of the rule's score the forest starts from.
const PRIOR_STRENGTH: f32 = 0.4;
/// The neighbours' share in that rule; the scopes have the rest.
const NETWORK_SHARE: f32 = 0.85;

/// Runtimes that a job may plausibly have: the mixture's peaks, typical ones of similar jobs, and shares of its limit.
pub struct Candidates {
    seconds: Column,
    count: usize,
    ceiling: f32,
}

impl Candidates {
    pub fn of(recall: &Recall, mixture: &Mixture) -> Self {
        let limit = limit(recall);
        let mut found = Self { seconds: [1.0; ROWS], count: 0, ceiling: limit };
        mixture.peaks().iter().for_each(|&seconds| found.offer(seconds));
        for scope in [Exact, Kind, Script, Site] {
            found.offer_typical(|| fading(recall, scope, 0.94));
        }
        found.offer(past_runtime(&recall[Exact], 0));
        found.offer(limit * 0.98);
        found.offer(limit * recall[Cluster].last_share);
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
    pub fn describe(&self, recall: &Recall, near: &Neighbours, mixture: &Mixture, sink: &mut impl Sink) -> Column {
        describe_request(recall, sink);
        for scope in [Exact, Kind, Cluster] {
            describe_completions(recall, scope, sink);
        }
        for scope in [Kind, User] {
            let track = &recall[scope];
            describe_activity(recall, scope, sink);
            sink.value("failures just now", scope, recent_share(track.failed_bits, track.ended));
            sink.value("timeouts just now", scope, recent_share(track.timeout_bits, track.ended));
        }
        near.describe_previous(sink);

        self.describe_ratios(recall, near, sink);
        let by_scopes = self.describe_scopes(recall, sink);
        let running = near.running().map(|it| (it.elapsed, it.alike));
        sink.column("running jobs past the candidate", None, share_past(&self.seconds, running));
        let fits = mixture.fit(&self.seconds);
        let best = fits[..self.count].iter().copied().fold(0.0, f32::max);
        sink.column("fit to the neighbours", None, fits);
        sink.column("fit to the neighbours over the best", None, relative(&fits, best));
        mix(&fits, NETWORK_SHARE, &by_scopes).map(|fit| PRIOR_STRENGTH * fit)
    }

    /// Gives the mean of the fits, in which nearer and fuller scopes count for more.
    fn describe_scopes(&self, recall: &Recall, sink: &mut impl Sink) -> Column {
        let (mut mean, mut weights, mut nearness) = ([0.0; ROWS], 1e-6, 1.0);
        for scope in [Exact, Kind, Script, Limit, Size, Folder, Cluster, Site] {
            let fits = fit(&self.seconds, fading(recall, scope, 0.7).take(8));
            sink.column("fit to the latest runs", scope, fits);
            let weight = nearness * recall[scope].completed.min(4) as f32;
            (weights, nearness) = (weights + weight, nearness * 0.7);
            mean = mix(&fits, weight / weights, &mean);
        }
        sink.column("fit to all scopes", None, mean);
        mean
    }

    fn describe_ratios(&self, recall: &Recall, near: &Neighbours, sink: &mut impl Sink) {
        sink.column("candidate", None, self.seconds);
        sink.column("candidate's place", None, std::array::from_fn(|place| place as f32));
        let mut over = |name, scope: Option<_>, base| sink.column(name, scope, relative(&self.seconds, base));
        over("candidate over the limit", None, limit(recall));
        over(
            "candidate over the previous elapsed time",
            None,
            Neighbours::latest(near.all().iter()).map_or(f32::NAN, |it| it.elapsed),
        );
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
}
