//! Inputs and runtimes on the scales that learners need.

use serde::{Deserialize, Serialize};

/// `ln(1 + amount)`, which is how sizes and times enter the networks.
pub fn log_of(amount: impl Into<f64>) -> f32 {
    amount.into().ln_1p() as f32
}

/// A linear map, as z-scoring and min-max scaling are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub origin: f32,
    pub unit: f32,
}

impl Scale {
    /// What never varied in training stays zero, since nothing was learned about it.
    pub fn apply(self, value: f32) -> f32 {
        if self.unit > 0.0 { (value - self.origin) / self.unit } else { 0.0 }
    }

    pub fn undo(self, scaled: f32) -> f32 {
        scaled * self.unit + self.origin
    }
}

pub fn scaled<const N: usize>(scales: &[Scale; N], row: &[f32; N]) -> [f32; N] {
    std::array::from_fn(|column| scales[column].apply(row[column]))
}
