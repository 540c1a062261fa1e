//! What the unit tests share.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spredict_train::figures::RuntimeFigures;

use crate::sampling::shuffled;

/// Rows whose target follows the first column, a little of the second and nothing of the third.
pub fn wavy(count: usize, seed: u64) -> (Vec<[f32; 3]>, Vec<f32>) {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let rows: Vec<[f32; 3]> = (0..count).map(|_| [(); 3].map(|()| rng.random_range(-2.0..2.0))).collect();
    let targets = rows.iter().map(|row| row[0].sin() + 0.1 * row[1]).collect();
    (rows, targets)
}

#[track_caller]
pub fn assert_close<T: Into<f64>>(ours: impl IntoIterator<Item = f32>, theirs: Vec<T>) {
    let ours: Vec<f32> = ours.into_iter().collect();
    assert!(!ours.is_empty() && ours.len() == theirs.len());
    for (ours, theirs) in ours.into_iter().zip(theirs) {
        let (ours, theirs) = (f64::from(ours), theirs.into());
        assert!((ours - theirs).abs() <= 1e-4 * theirs.abs().max(1.0), "{ours} is not {theirs}");
    }
}

/// `predict` learns from the targets that it is given, and answers for the rows whose targets are `truth`.
#[track_caller]
pub fn assert_needs_the_signal(targets: &[f32], truth: &[f32], predict: impl Fn(&[f32]) -> Vec<f32>) {
    let r2 = |targets: &[f32]| {
        let pairs = predict(targets).into_iter().zip(truth).map(|(predicted, &real)| (predicted.into(), real.into()));
        RuntimeFigures::of(&Vec::from_iter(pairs)).unwrap().r2.unwrap()
    };
    let (with, without) = (r2(targets), r2(&shuffled(targets.to_vec())));
    // Not near zero: on noise ARIMA averages its three past values, and one of them is the truth.
    assert!(with > 0.8 && without < 0.4, "R2 is {with} with the signal and {without} without");
}
