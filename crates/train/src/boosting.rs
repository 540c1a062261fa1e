//! Trains forests with LightGBM.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use lightgbm3::{Booster, Dataset};
use serde_json::{Value, json};
use spredict::forest::Forest;

use crate::TrainError;
use crate::lightgbm_text::to_forest;

static LIGHTGBM_MICROS: AtomicU64 = AtomicU64::new(0);

/// How long this process has spent training in LightGBM.
pub fn time_in_lightgbm() -> Duration {
    Duration::from_micros(LIGHTGBM_MICROS.load(Ordering::Relaxed))
}

#[derive(Clone, Default)]
pub struct Examples {
    values: Vec<f32>,
    labels: Vec<f32>,
    weights: Vec<f32>,
    group_ends: Vec<usize>,
}

impl Examples {
    pub fn push(&mut self, row: impl Iterator<Item = f32>, label: f32, weight: f32) {
        self.values.extend(row);
        self.labels.push(label);
        self.weights.push(weight);
    }

    /// Marks the rows since the last call as rivals for [`Goal::BestOfGroup`].
    pub fn end_group(&mut self) {
        self.group_ends.push(self.labels.len());
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    fn width(&self) -> usize {
        self.values.len() / self.len().max(1)
    }

    /// Each row with its label and weight.
    pub fn rows(&self) -> impl Iterator<Item = (&[f32], f32, f32)> {
        let rows = self.values.chunks(self.width().max(1));
        rows.zip(&self.labels).zip(&self.weights).map(|((row, &label), &weight)| (row, label, weight))
    }

    /// A copy of the first `count` rows.
    pub fn first(&self, count: usize) -> Self {
        let values = self.values[..count * self.width()].to_vec();
        Self {
            values,
            labels: self.labels[..count].to_vec(),
            weights: self.weights[..count].to_vec(),
            group_ends: vec![],
        }
    }

    /// Without job names, several scopes hold the same jobs. LightGBM skips a constant column, but not a copy.
    fn blank_repeated_columns(&mut self) {
        let width = self.width();
        let mut digests = vec![0u64; width];
        for row in self.values.chunks(width) {
            for (digest, value) in digests.iter_mut().zip(row) {
                *digest = (digest.rotate_left(23) ^ u64::from(value.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        let mut first_with = HashMap::new();
        let repeated: Vec<_> = (0..width).filter(|&at| *first_with.entry(digests[at]).or_insert(at) != at).collect();
        self.values.chunks_mut(width).for_each(|row| repeated.iter().for_each(|&at| row[at] = 0.0));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The log odds of a label between 0 and 1.
    Chance,
    /// A score that is highest for the row of its group with the highest expected label.
    BestOfGroup,
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub goal: Goal,
    pub trees: u32,
    pub leaves: u32,
    pub learning_rate: f64,
    pub rows_per_leaf: u32,
    pub feature_share: f64,
    pub l2: f64,
    pub random_thresholds: bool,
}

pub fn boost(mut examples: Examples, recipe: &Recipe) -> Result<Forest, TrainError> {
    examples.blank_repeated_columns();
    let started = Instant::now();
    let mut dataset = Dataset::from_slice(&examples.values, &examples.labels, examples.width() as i32, true)?;
    examples.values = Vec::new();
    let booster = match recipe.goal {
        Goal::Chance => {
            dataset.set_weights(&examples.weights)?;
            Booster::train(dataset, &recipe.parameters())?
        }
        Goal::BestOfGroup => Booster::train_with_custom_objective(dataset, &recipe.parameters(), |scores, _, g, h| {
            best_of_group(&examples, scores, g, h);
        })?,
    };
    LIGHTGBM_MICROS.fetch_add(started.elapsed().as_micros() as u64, Ordering::Relaxed);
    to_forest(&booster.save_string()?)
}

/// Squared error after taking out each group's mean, so that no split is spent on how predictable a job is.
fn best_of_group(examples: &Examples, scores: &[f64], gradients: &mut [f32], hessians: &mut [f32]) {
    let mut start = 0;
    for &end in &examples.group_ends {
        let error = |row: usize| scores[row] as f32 - examples.labels[row];
        let mean = (start..end).map(error).sum::<f32>() / (end - start) as f32;
        for row in start..end {
            gradients[row] = examples.weights[row] * (error(row) - mean);
            hessians[row] = examples.weights[row];
        }
        start = end;
    }
}

impl Recipe {
    fn parameters(&self) -> Value {
        json!({
            "objective": "cross_entropy",
            "metric": "None",
            "num_iterations": self.trees,
            "num_leaves": self.leaves,
            "learning_rate": self.learning_rate,
            "min_data_in_leaf": self.rows_per_leaf,
            "feature_fraction": self.feature_share,
            "lambda_l2": self.l2,
            "extra_trees": self.random_thresholds,
            // Together these give the same trees on any number of threads.
            "deterministic": true,
            "force_col_wise": true,
            "seed": 1,
            "verbosity": -1,
        })
    }
}
