//! One decision tree, as stored.

use serde::{Deserialize, Serialize};

/// Leaves are numbered from left to right, and splits are listed parent first, then left side, then right side.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree {
    pub splits: Vec<Split>,
    pub leaves: Vec<f32>,
}

/// A value above the threshold goes right.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub feature: u8,
    pub threshold: f32,
    pub missing_goes_left: bool,
    /// The leftmost leaf below this split.
    pub first_leaf: u8,
    /// The leftmost leaf of its right side.
    pub right_leaf: u8,
}

impl Tree {
    pub(super) fn is_sound(&self, features: usize) -> bool {
        let split_is_sound = |split: &Split| {
            usize::from(split.feature) < features
                && usize::from(split.right_leaf) < self.leaves.len()
                && !split.threshold.is_nan()
        };
        self.leaves.len() == self.splits.len() + 1
            && self.leaves.len() <= 256
            // Far inside f32's range, so that no sum of leaves overflows.
            && self.leaves.iter().all(|leaf| leaf.abs() < 1e30)
            && self.splits.iter().all(split_is_sound)
    }
}
