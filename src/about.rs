//! What a model was trained on, and how it did.

use serde::{Deserialize, Serialize};

use crate::units::Timestamp;

/// Holds no time of training, so that the same history gives the same file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub spredict_version: String,
    /// Jobs that had run and ended.
    pub jobs: u64,
    pub users: u64,
    pub first_submit: Timestamp,
    /// The model has learnt from no job that ended at or after this time.
    pub trained_until: Timestamp,
    /// The share of completed jobs that may outrun their safe limit.
    pub overrun_budget: f32,
    /// The share of flagged jobs that should fail, and the probability from which jobs are flagged to reach it.
    pub flag_precision: f32,
    pub flag_threshold: f32,
    pub test: Option<TestFigures>,
}

/// Measured on the jobs from `split` on, by a model that was trained the same way on the jobs before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestFigures {
    pub split: Timestamp,
    pub jobs: u64,
    pub accuracy: Option<f64>,
    pub accuracy_of_user_limits: Option<f64>,
    pub outrun_share: Option<f64>,
    pub auc: Option<f64>,
    pub flag_precision: Option<f64>,
}
