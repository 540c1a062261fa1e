//! Compares several times at once with earlier runs, each given as its seconds and its weight.

use super::context::blurred;
use crate::forest::{Column, ROWS};
use crate::memory::{Recall, Scope};

/// A scope's runtimes, each weighing `decay` of the next newer. Those that may be other users' are blurred.
#[inline(always)]
pub fn fading(recall: &Recall, scope: Scope, decay: f32) -> impl Iterator<Item = (f32, f32)> {
    let mut weight = decay.recip();
    recall.runtimes(scope).iter().map(move |&runtime| {
        weight *= decay;
        (if scope.is_shared() { blurred(runtime as f32) } else { runtime as f32 }, weight)
    })
}

/// Each of `times` as a multiple of `base`.
pub fn relative(times: &Column, base: f32) -> Column {
    let inverse = base.recip();
    times.map(|time| time * inverse)
}

/// `near` where `trust` is 1, and `far` where it is 0.
pub fn mix(near: &Column, trust: f32, far: &Column) -> Column {
    if trust > 0.0 { std::array::from_fn(|row| trust * near[row] + (1.0 - trust) * far[row]) } else { *far }
}

/// The mean accuracy that each of `times` would have had on the runs.
pub fn fit(times: &Column, runs: impl Iterator<Item = (f32, f32)>) -> Column {
    let inverses = times.map(f32::recip);
    mean_over(runs, |runtime| {
        let inverse = runtime.recip();
        std::array::from_fn(|row| {
            let (over, under) = (times[row] * inverse, runtime * inverses[row]);
            if over < under { over } else { under }
        })
    })
}

/// The share of the runs that outlasted each of `times`.
pub fn share_past(times: &Column, runs: impl Iterator<Item = (f32, f32)>) -> Column {
    mean_over(runs, |runtime| times.map(|time| if runtime > time { 1.0 } else { 0.0 }))
}

/// As [`share_past`], if each run might as well have been some tens of percent longer or shorter.
pub fn chance_past(times: &Column, runs: impl Iterator<Item = (f32, f32)>) -> Column {
    mean_over(runs, |runtime| relative(times, runtime).map(|ratio| 1.0 / (1.0 + (ratio * ratio) * (ratio * ratio))))
}

/// NaN if there are no runs.
#[inline(always)]
fn mean_over(runs: impl Iterator<Item = (f32, f32)>, judge: impl Fn(f32) -> Column) -> Column {
    let (mut sums, mut weights) = ([0.0; ROWS], 0.0);
    for (runtime, weight) in runs {
        sums.iter_mut().zip(judge(runtime)).for_each(|(sum, value)| *sum += weight * value);
        weights += weight;
    }
    relative(&sums, weights)
}
