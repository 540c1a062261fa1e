//! What the network is told about each neighbour. Unlike trees, it needs logs, and values of a size near 1.

use super::columns::fading;
use super::context::{DAY, oldest_running, recent_share, steadiness};
use super::neighbours::{Neighbour, Neighbours, RUNNING};
use crate::event::Outcome;
use crate::math::{exp, higher, likeness, ln, lower, total};
use crate::memory::{DIARY_JOBS, Recall, Scope, Sketch};
use crate::network::{INPUTS, SLOTS, Slots};

/// The slots after the user's jobs hold guesses, for jobs that are like none before.
const GUESSES: usize = SLOTS - DIARY_JOBS;
const GUESS_WEIGHT: f32 = 0.1;
/// How much of a plain rule's log weight the network starts from.
const RULE_STRENGTH: f32 = 0.5;
const SHARED: usize = 16;
/// Stands for a missing limit, and for the time since something that never happened.
const LONG: f32 = 30.0 * DAY as f32;

/// Where each slot points before the network has spoken. Times and weights are in logs.
#[derive(Clone, Copy)]
pub struct Anchors {
    pub elapsed: Slots,
    /// The elapsed time, moved part of the way with a change of limit.
    pub scaled: Slots,
    pub weight: Slots,
    /// The job's limit.
    pub ceiling: f32,
}

/// The neighbours field by field, so that each input is computed for all at once.
#[repr(align(64))]
struct Fields {
    elapsed: Slots,
    inverse: Slots,
    weight: Slots,
    alike: Slots,
    /// An [`Outcome`], [`RUNNING`] or [`GUESS`].
    state: Slots,
    age: Slots,
    since_end: Slots,
    covered: Slots,
    limit: Slots,
    cpus: Slots,
    name: Slots,
    same_request: Slots,
    same_request_before: Slots,
    time_of_day: Slots,
    submit_gap: Slots,
    end_gap: Slots,
    last_elapsed: Slots,
    running_for: Slots,
}

const GUESS: f32 = -3.0;
const COMPLETED: f32 = Outcome::Completed as u8 as f32;

fn or_long(seconds: u32) -> f32 {
    if seconds == 0 { LONG } else { seconds as f32 }
}

fn limit_of(sketch: &Sketch) -> f32 {
    if sketch.limit == u32::MAX { LONG } else { sketch.limit as f32 }
}

impl Fields {
    /// Slots without a job look like the request itself, and weigh nothing unless they hold a guess.
    #[inline(always)]
    fn of(new: &Sketch, jobs: &[Neighbour]) -> Self {
        let mut fields = Self {
            elapsed: [1.0; SLOTS],
            inverse: [1.0; SLOTS],
            weight: [0.0; SLOTS],
            alike: [0.0; SLOTS],
            state: [GUESS; SLOTS],
            age: [LONG; SLOTS],
            since_end: [LONG; SLOTS],
            covered: [0.0; SLOTS],
            limit: [limit_of(new); SLOTS],
            cpus: [new.cpus as f32; SLOTS],
            name: [0.0; SLOTS],
            same_request: [0.0; SLOTS],
            same_request_before: [0.0; SLOTS],
            time_of_day: [0.0; SLOTS],
            submit_gap: [LONG; SLOTS],
            end_gap: [LONG; SLOTS],
            last_elapsed: [LONG; SLOTS],
            running_for: [LONG; SLOTS],
        };
        for (slot, job) in (0..DIARY_JOBS).zip(jobs) {
            let old = job.sketch;
            let age = new.submitted.saturating_sub(old.submitted);
            fields.elapsed[slot] = job.elapsed;
            fields.weight[slot] = job.weight;
            fields.alike[slot] = job.alike;
            fields.state[slot] = job.state();
            fields.age[slot] = age as f32;
            fields.since_end[slot] = job.since_end;
            fields.covered[slot] = job.covered;
            fields.limit[slot] = limit_of(old);
            fields.cpus[slot] = old.cpus as f32;
            fields.name[slot] = new.name_likeness(old);
            fields.same_request[slot] = f32::from(new.asked == old.asked);
            fields.same_request_before[slot] = f32::from(new.asked_before == old.asked_before);
            fields.time_of_day[slot] = (age % DAY) as f32 / DAY as f32;
            fields.submit_gap[slot] = or_long(old.submit_gap);
            fields.end_gap[slot] = or_long(old.end_gap);
            fields.last_elapsed[slot] = or_long(old.last_elapsed);
            fields.running_for[slot] = or_long(old.running_for);
        }
        let limit = limit_of(new);
        let guesses: [f32; GUESSES] = [12.0, 250.0, 0.22 * limit, 0.75 * limit];
        fields.elapsed[DIARY_JOBS..].copy_from_slice(&guesses);
        fields.weight[DIARY_JOBS..].fill(GUESS_WEIGHT);
        (0..SLOTS).for_each(|slot| fields.inverse[slot] = fields.elapsed[slot].recip());
        fields
    }
}

/// How each neighbour stands among the others.
struct Standing {
    /// How many were submitted later, and the likeness to the request of those that completed.
    later: Slots,
    alike_later: Slots,
    /// The weight of the others with about its elapsed time, and with nearly the same.
    near: Slots,
    very_near: Slots,
    weights: f32,
}

impl Standing {
    #[inline(always)]
    fn among(fields: &Fields, count: usize) -> Self {
        let zero = [0.0; SLOTS];
        let mut it = Self { later: zero, alike_later: zero, near: zero, very_near: zero, weights: 0.0 };
        for other in 0..count.min(SLOTS) {
            let completed = fields.state[other] == COMPLETED;
            let weight = fields.weight[other] * if completed { 1.0 } else { 0.3 };
            let alike = if completed { fields.alike[other] } else { 0.0 };
            let (elapsed, inverse, age) = (fields.elapsed[other], fields.inverse[other], fields.age[other]);
            it.weights += weight;
            for slot in 0..SLOTS {
                let later = if age < fields.age[slot] { 1.0 } else { 0.0 };
                let near = lower(elapsed * fields.inverse[slot], inverse * fields.elapsed[slot]);
                let square = higher(near * near, 1e-4);
                let weight = if slot == other { 0.0 } else { weight };
                it.later[slot] += later;
                it.alike_later[slot] += later * alike;
                it.near[slot] += weight * near;
                it.very_near[slot] += weight * ((square * square) * (square * square));
            }
        }
        it
    }
}

/// How well each slot's time fits a scope's runtimes.
#[inline(always)]
fn fit_to(recall: &Recall, scope: Scope, fields: &Fields, fits: &mut Slots) {
    let (mut sums, mut weights) = ([0.0; SLOTS], 1e-6);
    for (runtime, weight) in fading(recall, scope, 0.95) {
        let inverse = runtime.recip();
        for (slot, sum) in sums.iter_mut().enumerate() {
            *sum += weight * lower(fields.elapsed[slot] * inverse, runtime * fields.inverse[slot]);
        }
        weights += weight;
    }
    let scale = 2.0 / weights;
    fits.iter_mut().zip(sums).for_each(|(fit, sum)| *fit = sum * scale);
}

/// The inputs that are the same for every neighbour.
#[inline(always)]
fn about_the_request(recall: &Recall, near: &Neighbours, fields: &Fields) -> [f32; SHARED] {
    let (new, kind) = (&recall.sketch, &recall[Scope::Kind]);
    let time = |seconds: f32| (ln(1.0 + seconds) - 8.0) / 3.0;
    let count = |jobs: u32| ln(1.0 + jobs.min(20_000) as f32) / 2.0;
    [
        1.0,
        time(limit_of(new)),
        time(or_long(new.submit_gap)),
        time(or_long(new.end_gap)),
        time(or_long(new.running_for)),
        time(lower(recall.age(kind.last_completed), LONG)),
        count(new.cpus) - 1.5,
        count(kind.running),
        count(kind.waiting),
        count(kind.completed) - 1.0,
        recall[Scope::Exact].completed.min(3) as f32 / 2.0,
        ln(total(&fields.weight)) / 2.0,
        near.completed().map(|it| it.alike).fold(0.0, higher),
        2.0 * higher(steadiness(kind), 0.0) - 1.0,
        higher(recent_share(kind.failed_bits | kind.timeout_bits, kind.ended), 0.0),
        lower(recall[Scope::User].last_share, 1.0),
    ]
}

#[inline(always)]
pub fn describe_evidence(recall: &Recall, near: &Neighbours, inputs: &mut [Slots; INPUTS]) -> Anchors {
    let new = &recall.sketch;
    let fields = Fields::of(new, near.all());
    let (shared, rest) = inputs.split_at_mut(SHARED);
    let (fits, own) = rest.split_at_mut(Scope::COUNT);
    for (input, value) in shared.iter_mut().zip(about_the_request(recall, near, &fields)) {
        input.fill(value);
    }
    for (input, scope) in fits.iter_mut().zip(Scope::ALL) {
        fit_to(recall, scope, &fields, input);
    }

    let standing = Standing::among(&fields, near.all().len());
    let (limit, cpus) = (limit_of(new), new.cpus as f32);
    let [submit_gap, end_gap, running_for, last_elapsed] =
        [new.submit_gap, new.end_gap, new.running_for, new.last_elapsed].map(or_long);
    let oldest = higher(oldest_running(recall, Scope::Kind), 0.5);
    let flag = |is: bool| if is { 1.0 } else { 0.0 };
    let change = |new: f32, old: f32| lower(higher(ln(new / old), -4.0), 4.0);
    let zero = [0.0; SLOTS];
    let mut anchors = Anchors { elapsed: zero, scaled: zero, weight: zero, ceiling: ln(new.limit as f32) };
    for slot in 0..SLOTS {
        let (state, elapsed, alike) = (fields.state[slot], fields.elapsed[slot], fields.alike[slot]);
        let (limit_change, cpus_change) = (change(limit, fields.limit[slot]), change(cpus, fields.cpus[slot]));
        let (share, gap) = (elapsed / fields.limit[slot], likeness(submit_gap, fields.submit_gap[slot]));
        let alike_since = ln(1.0 + standing.alike_later[slot] / (alike + 1e-3)) * flag(state != GUESS);
        let values: [f32; INPUTS - SHARED - Scope::COUNT] = [
            flag(state == COMPLETED),
            flag((state == Outcome::Failed as u8 as f32) | (state == Outcome::OutOfMemory as u8 as f32)),
            flag(state == Outcome::Timeout as u8 as f32),
            flag(state == RUNNING),
            flag(state == GUESS),
            (ln(elapsed) - 6.0) / 3.0,
            higher(ln(share) / 2.0 + 1.0, -5.0),
            lower(share, 1.0),
            (elapsed - limit) / (elapsed + limit),
            (elapsed - oldest) / (elapsed + oldest),
            limit_change / 2.0,
            limit_change.abs() / 2.0,
            flag(limit == fields.limit[slot]),
            cpus_change / 2.0,
            cpus_change.abs() / 2.0,
            flag(cpus == fields.cpus[slot]),
            fields.name[slot],
            fields.same_request[slot],
            flag(fields.name[slot] == 1.0),
            ln(alike + 1e-3) / 2.0,
            alike_since / 2.0,
            ln(1.0 + standing.later[slot]) - 2.5,
            ln(1.0 + fields.covered[slot]) / 2.0,
            (ln(1.0 + fields.age[slot]) - 10.0) / 3.0,
            (ln(1.0 + fields.since_end[slot]) - 10.0) / 3.0,
            (4.0 * fields.time_of_day[slot] - 2.0).abs() - 1.0,
            (ln(fields.submit_gap[slot]) - 8.0) / 3.0,
            gap,
            exp(12.0 * (gap - 1.0)),
            likeness(end_gap, fields.end_gap[slot]),
            likeness(running_for, fields.running_for[slot]),
            likeness(last_elapsed, fields.last_elapsed[slot]),
            fields.same_request_before[slot],
            likeness(elapsed, submit_gap),
            2.0 * standing.near[slot] / (standing.weights + 0.3),
            2.0 * standing.very_near[slot] / (standing.weights + 0.3),
        ];
        own.iter_mut().zip(&values).for_each(|(input, &value)| input[slot] = value);
        anchors.elapsed[slot] = ln(elapsed);
        anchors.scaled[slot] = ln(elapsed) + 0.3 * limit_change;
        let by_rule = ln(fields.weight[slot]) - 0.5 * alike_since - flag((state != COMPLETED) & (state != GUESS));
        anchors.weight[slot] = if fields.weight[slot] > 0.0 { RULE_STRENGTH * by_rule } else { f32::NEG_INFINITY };
    }
    anchors
}
