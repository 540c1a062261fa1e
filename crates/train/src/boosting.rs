//! Trains forests with LightGBM.

use std::sync::Once;
use std::time::Instant;

use lightgbm3::{Booster, Dataset};
use serde_json::{Value, json};
use spredict::forest::Forest;

use crate::examples::Examples;
use crate::goal::Goal;
use crate::lightgbm_text::to_forest;
use crate::{TrainError, timing};

/// About as many forests are trained side by side.
const FORESTS_AT_ONCE: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub goal: Goal,
    pub trees: u32,
    pub leaves: u32,
    pub learning_rate: f64,
    pub rows_per_leaf: u32,
    pub feature_share: f64,
    pub row_share: f64,
    /// Large values shrink what few jobs stand behind, so one recipe serves small and large sites.
    pub l2: f64,
}

/// With too few examples to split, the forest is empty and the priors answer alone.
pub fn boost(mut examples: Examples, features: usize, recipe: &Recipe) -> Result<Forest, TrainError> {
    if examples.targets.len() < 4 * recipe.rows_per_leaf as usize {
        return Ok(Forest::new(features, Vec::new())?);
    }
    examples.blank_repeated_columns();
    prepare_lightgbm()?;
    let started = Instant::now();
    let unused_labels = vec![0.0; examples.targets.len()];
    let dataset = Dataset::from_slice(&std::mem::take(&mut examples.values), &unused_labels, features as i32, true)?;
    let booster = Booster::train_with_custom_objective(dataset, &recipe.parameters(), |scores, _, first, second| {
        recipe.goal.slopes(&examples, scores, first, second);
    })?;
    timing::record_since(started);
    to_forest(&booster.save_string()?)
}

/// Call this before making a dataset, and give no booster a number of threads: that number is global, and must not
/// change while another thread trains.
pub fn prepare_lightgbm() -> lightgbm3::Result<()> {
    // OpenMP's threads spin while they wait for each other, which on a busy machine makes training many times slower.
    // Forests side by side never wait, so they get the cores first.
    static THREADS: Once = Once::new();
    let threads = (rayon::current_num_threads() / FORESTS_AT_ONCE).max(1);
    // SAFETY: it only stores the number, before any forest is trained.
    THREADS.call_once(|| _ = unsafe { lightgbm3_sys::LGBM_SetMaxThreads(threads as i32) });

    // LightGBM warns of constant rows on standard output, where it would break JSON. Its log level belongs to the
    // thread, and lightgbm3 can set it only by making a booster.
    let varied: [f32; 64] = std::array::from_fn(|at| at as f32);
    let silent = json!({ "verbosity": -1, "num_iterations": 0 });
    Booster::train(Dataset::from_slice(&varied, &varied, 1, true)?, &silent).map(drop)
}

impl Recipe {
    fn parameters(&self) -> Value {
        json!({
            "metric": "None",
            "num_iterations": self.trees,
            "num_leaves": self.leaves,
            "learning_rate": self.learning_rate,
            "min_data_in_leaf": self.rows_per_leaf,
            "feature_fraction": self.feature_share,
            "bagging_fraction": self.row_share,
            "bagging_freq": 1,
            "lambda_l2": self.l2,
            // Together these give the same trees on any number of threads.
            "deterministic": true,
            "force_col_wise": true,
            "seed": 1,
            "verbosity": -1,
        })
    }
}
