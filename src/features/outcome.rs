//! The row from which failure, timeout and brevity are predicted.

use super::Sink;
use super::context::*;
use super::neighbours::{Neighbour, Neighbours};
use crate::event::Outcome;
use crate::math::{likeness, ln};
use crate::memory::Recall;
use crate::memory::Scope::{self, *};
use crate::prediction::FailurePrediction;

/// In log odds.
pub struct OutcomePriors {
    pub failure: f32,
    pub timeout: f32,
    pub brevity: f32,
}

pub fn describe_outcome(recall: &Recall, near: &Neighbours, sink: &mut impl Sink) -> OutcomePriors {
    describe_request(recall, sink);
    sink.value("jobs waiting", Everyone, recall[Everyone].waiting as f32);
    let [in_32, in_hundreds, in_sittings] = describe_failure_rates(recall, sink);
    describe_latest_ends(recall, sink);
    near.describe_previous(sink);
    describe_neighbours(recall, near, sink);
    describe_habits(recall, near, sink);

    let drawn_towards = |wider: f32, value: fn(&Neighbour) -> f32| {
        let add = |(sum, weights), it: &Neighbour| (sum + value(it) * it.weight, weights + it.weight);
        let (sum, weights) = near.all().iter().fold((wider, 1.0), add);
        sum / weights
    };
    let nearby = drawn_towards(in_32, failed);
    let priors = OutcomePriors {
        failure: [nearby, in_hundreds, in_sittings].map(prior_log_odds).iter().sum::<f32>() / 3.0,
        timeout: prior_log_odds(timeout_rate(recall)),
        brevity: prior_log_odds(drawn_towards(0.1, brevity)),
    };
    sink.value("failures of the neighbours", None, nearby);
    sink.value("failures by every measure", None, priors.failure);
    sink.value("timeouts by every measure", None, priors.timeout);
    sink.value("brevity of the neighbours", None, priors.brevity);
    priors
}

/// Gives the nearest scope's rates. Each scope's is drawn towards the wider ones', which matters while it has few jobs.
fn describe_failure_rates(recall: &Recall, sink: &mut impl Sink) -> [f32; 3] {
    let [mut in_32, mut in_hundreds, mut in_sittings] = [0.2; 3];
    for scope in Scope::ALL.into_iter().rev() {
        let track = &recall[scope];
        in_32 = share(track.failed_bits, track.ended, 32, in_32, 3.0);
        in_hundreds = track.failures.towards(in_hundreds, 10.0);
        in_sittings = track.failed_sittings.towards(in_sittings, 3.0);
        if !matches!(scope, Script | Folder) {
            sink.value("failures just now", scope, recent_share(track.failed_bits, track.ended));
            sink.value("failures in 32", scope, in_32);
            sink.value("failures in sittings", scope, in_sittings);
        }
        if matches!(scope, Exact | Script | Folder | Size | Cluster | User) {
            sink.value("failures in hundreds", scope, in_hundreds);
        }
    }
    sink.value("out of memory just now", Exact, recent_share(recall[Exact].out_of_memory_bits, recall[Exact].ended));
    [in_32, in_hundreds, in_sittings]
}

fn describe_latest_ends(recall: &Recall, sink: &mut impl Sink) {
    for scope in [Exact, Script, Limit, Size, User] {
        let track = &recall[scope];
        sink.value("jobs ended", scope, track.ended as f32);
        sink.value("timeouts in 8", scope, share(track.timeout_bits, track.ended, 8, 0.0, 0.0));
        sink.value("time since the last end", scope, recall.age(track.latest().first().map_or(0, |run| run.ended)));
    }
    for scope in [Exact, Cluster, User] {
        let track = &recall[scope];
        let (last, to_failure) = (track.latest().first().map_or(0, |run| run.runtime.0), known(track.last_failure.0));
        describe_activity(recall, scope, sink);
        sink.value("failures in 10", scope, share(track.failed_bits, track.ended, 10, 0.0, 0.0));
        sink.value("cancellations just now", scope, recent_share(track.cancelled_bits, track.ended));
        sink.value("last elapsed time", scope, known(last));
        sink.value("last elapsed time over the limit", scope, known(last) / limit(recall));
        sink.value("last runtime over the limit", scope, past_runtime(track, 0) / limit(recall));
        sink.value("time to the last failure", scope, to_failure);
        sink.value("time since the last completion", scope, recall.age(track.last_completed));
        sink.value("oldest running over the time to failure", scope, oldest_running(recall, scope) / to_failure);
    }
}

fn describe_neighbours(recall: &Recall, near: &Neighbours, sink: &mut impl Sink) {
    let limit = limit(recall);
    let (sums, weights) = weighted_sums(near, 0.0, |it| {
        let (failed, completed) = (failed(it), f32::from(it.outcome == Some(Outcome::Completed)));
        let (lately, just_now) = (it.alike * it.fresh, it.alike * it.fresh * it.fresh);
        [
            (failed, (failed + completed) * lately),
            (failed, (failed + completed) * just_now * it.fresh),
            (failed, it.fresh * it.fresh),
            (failed, it.alike * it.alike),
            (f32::from(it.outcome == Some(Outcome::Timeout)), lately),
            (f32::from(it.elapsed > limit * 0.95), it.alike.sqrt() * it.fresh),
            (completed, just_now),
            (failed, just_now),
        ]
    });
    let means = [
        "failures of alike jobs",
        "failures of fresh alike jobs",
        "failures of fresh jobs",
        "failures of very alike jobs",
        "timeouts of alike jobs",
        "alike jobs past this limit",
        "completions of alike jobs",
    ];
    means.into_iter().enumerate().for_each(|(place, name)| sink.value(name, None, sums[place] / weights[place]));
    sink.value("weight of alike completions", None, sums[6]);
    sink.value("weight of alike failures", None, sums[7]);
    let survivors = near.running().map(|it| it.alike * it.elapsed / (it.elapsed + 300.0));
    sink.value("weight of alike running jobs", None, survivors.sum());

    let last = Neighbours::latest(near.ended());
    let previous = |value: fn(&Neighbour) -> f32| last.map_or(f32::NAN, value);
    sink.value("previous elapsed time", None, previous(|it| it.elapsed));
    sink.value("previous elapsed time over its limit", None, previous(|it| it.elapsed / it.sketch.limit as f32));
    sink.value("likeness of the previous ended job", None, previous(|it| it.alike));
    sink.value("time since the previous job ended", None, previous(|it| it.since_end));
    let youngest = near.running().map(|it| it.elapsed).fold(f32::NAN, f32::min);
    sink.value("youngest running over the last runtime", Exact, youngest / past_runtime(&recall[Exact], 0));
    sink.value("youngest running over the limit", None, youngest / limit);
}

/// How this request differs from the user's habits, and how near their jobs come to the limit.
fn describe_habits(recall: &Recall, near: &Neighbours, sink: &mut impl Sink) {
    let new = &recall.sketch;
    let (sums, weights) = weighted_sums(near, 0.3, |it| {
        let limit_change = ln(new.limit as f32 / it.sketch.limit as f32);
        let share = it.elapsed / it.sketch.limit as f32;
        let against_this = ln(it.elapsed / new.limit as f32).clamp(-5.0, 2.0);
        let (today, early) = (it.fresh * it.fresh, failed(it) * f32::from(share < 0.9));
        let like_limit = likeness(new.limit as f32, it.sketch.limit as f32).powi(2) / (3.0 + it.covered);
        [
            (limit_change, 1.0),
            (ln(new.cpus as f32 / it.sketch.cpus as f32), today),
            (against_this, today * 10.0),
            (against_this, like_limit * 3.0),
            (share.min(1.0), today * 10.0),
            (share.min(1.0), it.weight),
            (early, it.weight),
            (failed(it) - early, like_limit * 3.0),
        ]
    });
    let means = [
        "limit over the usual",
        "CPUs over the usual",
        "fresh jobs against this limit",
        "jobs of a like limit against this one",
        "share of the limit used by fresh jobs",
        "share of the limit used by alike jobs",
        "early failures of alike jobs",
        "late failures of jobs of a like limit",
    ];
    means.into_iter().enumerate().for_each(|(place, name)| sink.value(name, None, sums[place] / weights[place]));
}

/// Over the ended neighbours, for each of several pairs of a value and its weight.
fn weighted_sums<const N: usize>(
    near: &Neighbours,
    first_weight: f32,
    pairs: impl Fn(&Neighbour) -> [(f32, f32); N],
) -> ([f32; N], [f32; N]) {
    let (mut sums, mut weights) = ([0.0; N], [first_weight; N]);
    for it in near.ended() {
        for (place, (value, weight)) in pairs(it).into_iter().enumerate() {
            sums[place] += value * weight;
            weights[place] += weight;
        }
    }
    (sums, weights)
}

fn failed(job: &Neighbour) -> f32 {
    f32::from(job.outcome.is_some_and(Outcome::is_failure))
}

fn brevity(job: &Neighbour) -> f32 {
    (FailurePrediction::BRIEF.0 as f32 / job.elapsed).min(1.0)
}
