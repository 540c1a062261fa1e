//! Which jobs a forest learns from, and how much each counts.

use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spredict_history::Job;

/// The age, in weight of later jobs, at which a job is half as likely to be picked as the newest.
const HALF_AGE: f32 = 200_000.0;

/// A user's n jobs in one hour each weigh n to the minus this.
const BURST_DISCOUNT: f32 = 0.35;

/// Each job's weight, so that one burst does not rule the fit.
pub fn burst_weights(jobs: &[Job]) -> Vec<f32> {
    let mut weights = Vec::with_capacity(jobs.len());
    let mut counts = HashMap::new();
    for hour in jobs.chunk_by(|a, b| a.submitted.0 / 3600 == b.submitted.0 / 3600) {
        counts.clear();
        hour.iter().for_each(|job| *counts.entry(job.user).or_insert(0.0f32) += 1.0);
        weights.extend(hour.iter().map(|job| counts[&job.user].powf(-BURST_DISCOUNT)));
    }
    weights
}

/// About `most` of the `eligible` jobs, in order, each with its weight. Heavier and newer jobs are picked more often,
/// and then count for less, which bounds training time however long the history is.
pub fn sample(weights: &[f32], eligible: impl Fn(usize) -> bool, most: usize) -> Vec<(usize, f32)> {
    let mut age = 0.0f64;
    let mut pool: Vec<(u32, f32)> = Vec::new();
    for index in (0..weights.len()).rev().filter(|&index| eligible(index)) {
        pool.push((index as u32, weights[index] / (1.0 + (age as f32 / HALF_AGE).powi(2))));
        age += f64::from(weights[index]);
    }
    let mut scale = f32::INFINITY;
    if pool.len() > most {
        scale = 1.0;
        for _ in 0..8 {
            let expected: f64 = pool.iter().map(|&(_, weight)| f64::from((weight * scale).min(1.0))).sum();
            scale *= (most as f64 / expected) as f32;
        }
    }
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let pick = |&(index, weight): &(u32, f32)| {
        let chance = (weight * scale).min(1.0);
        (random.random::<f32>() < chance).then_some((index as usize, weight / chance))
    };
    pool.iter().rev().filter_map(pick).collect()
}
