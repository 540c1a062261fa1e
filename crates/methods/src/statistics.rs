//! Summaries of columns of numbers.

use std::collections::HashMap;

use spredict::methods::keys::Vocabulary;
use spredict::methods::scaling::Scale;

pub fn mean(values: &[f32]) -> f32 {
    (values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len().max(1) as f64) as f32
}

pub fn covariance(a: &[f32], b: &[f32]) -> f64 {
    let (mean_a, mean_b) = (mean(a), mean(b));
    a.iter().zip(b).map(|(a, b)| f64::from(a - mean_a) * f64::from(b - mean_b)).sum::<f64>() / a.len().max(1) as f64
}

pub fn deviation(values: &[f32]) -> f32 {
    covariance(values, values).sqrt() as f32
}

/// `sorted` is not empty.
pub fn quantile<T: Copy>(sorted: &[T], share: f64) -> T {
    sorted[((sorted.len() as f64 * share) as usize).min(sorted.len() - 1)]
}

pub fn column<const N: usize>(rows: &[[f32; N]], column: usize) -> Vec<f32> {
    rows.iter().map(|row| row[column]).collect()
}

pub fn z_score(values: &[f32]) -> Scale {
    Scale { origin: mean(values), unit: deviation(values) }
}

pub fn min_max(values: &[f32]) -> Scale {
    let extreme = |pick: fn(f32, f32) -> f32| values.iter().copied().reduce(pick).unwrap_or(0.0);
    Scale { origin: extreme(f32::min), unit: extreme(f32::max) - extreme(f32::min) }
}

pub fn scales<const N: usize>(rows: &[[f32; N]], scale: fn(&[f32]) -> Scale) -> [Scale; N] {
    std::array::from_fn(|at| scale(&column(rows, at)))
}

/// Each key's mean value. A rare key gets the overall mean, or it would hand a learner its own target.
pub fn typical_values(values: impl IntoIterator<Item = (u64, f32)>) -> Vocabulary<f32> {
    const RARE: usize = 5;
    let (mut all, mut by_key) = (Vec::new(), HashMap::<u64, Vec<f32>>::new());
    for (key, value) in values {
        all.push(value);
        by_key.entry(key).or_default().push(value);
    }
    let common = by_key.into_iter().filter(|(_, values)| values.len() >= RARE);
    Vocabulary::new(common.map(|(key, values)| (key, mean(&values))), mean(&all))
}
