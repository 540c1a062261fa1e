//! Lays trees side by side, one to a byte lane, with thresholds replaced by their ranks.

use super::{ForestError, MAX_FEATURES, Tree};

pub const MAX_TREES: usize = 2048;
pub const MAX_THRESHOLDS: usize = 254;
pub const LANES: usize = 64;
/// The rank of a missing value: above every threshold, or below every one once it wraps around.
pub const MISSING: u8 = u8::MAX;

pub type Lanes = [u8; LANES];

/// Sixteen of a feature's thresholds, padded with infinity.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Thresholds(pub [f32; 16]);

/// The n-th split of each of 64 trees.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Step {
    pub feature: Lanes,
    /// 1 where missing values go left. Added to both sides of the comparison, it wraps [`MISSING`] to 0.
    pub shift: Lanes,
    pub threshold: Lanes,
    pub first_leaf: Lanes,
    pub right_leaf: Lanes,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub steps: Vec<Step>,
    /// Leaf values by leaf number, then lane. There is a row for every byte, so that looking one up needs no check.
    pub leaves: Box<[[f32; LANES]; 256]>,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub thresholds: Vec<Thresholds>,
    /// The feature that each of `thresholds` belongs to.
    pub owners: Vec<u8>,
    /// Where each feature's part of `thresholds` starts, and where the last ends.
    pub starts: Vec<usize>,
    pub blocks: Vec<Block>,
}

impl Layout {
    pub fn new(features: usize, trees: &[Tree]) -> Result<Self, ForestError> {
        if features > MAX_FEATURES || trees.len() > MAX_TREES {
            return Err(ForestError::TooLarge);
        }
        if !trees.iter().all(|tree| tree.is_sound(features)) {
            return Err(ForestError::MalformedTree);
        }
        let mut ranked = vec![Vec::new(); features];
        for split in trees.iter().flat_map(|tree| &tree.splits) {
            ranked[usize::from(split.feature)].push(split.threshold);
        }
        let (mut thresholds, mut owners, mut starts) = (Vec::new(), Vec::new(), vec![0]);
        for (feature, values) in (0..).zip(&mut ranked) {
            values.sort_by(f32::total_cmp);
            values.dedup();
            if values.len() > MAX_THRESHOLDS {
                return Err(ForestError::TooManyThresholds);
            }
            let padded = |chunk: &[f32]| Thresholds(std::array::from_fn(|i| *chunk.get(i).unwrap_or(&f32::INFINITY)));
            thresholds.extend(values.chunks(16).map(padded));
            owners.resize(thresholds.len(), feature);
            starts.push(thresholds.len());
        }
        Ok(Self {
            thresholds,
            owners,
            starts,
            blocks: trees.chunks(LANES).map(|trees| Block::new(trees, &ranked)).collect(),
        })
    }

    pub fn features(&self) -> usize {
        self.starts.len() - 1
    }
}

impl Block {
    fn new(trees: &[Tree], ranked: &[Vec<f32>]) -> Self {
        let zero = [0; LANES];
        let idle = Step { feature: zero, shift: zero, threshold: [u8::MAX; LANES], first_leaf: zero, right_leaf: zero };
        let depth = trees.iter().map(|tree| tree.splits.len()).max().unwrap_or(0);
        let mut block = Self { steps: vec![idle; depth], leaves: Box::new([[0.0; LANES]; 256]) };
        for (lane, tree) in trees.iter().enumerate() {
            for (step, split) in block.steps.iter_mut().zip(&tree.splits) {
                let rank = ranked[usize::from(split.feature)].partition_point(|&value| value < split.threshold);
                step.feature[lane] = split.feature;
                step.shift[lane] = split.missing_goes_left.into();
                step.threshold[lane] = rank as u8 + step.shift[lane];
                step.first_leaf[lane] = split.first_leaf;
                step.right_leaf[lane] = split.right_leaf;
            }
            block.leaves.iter_mut().zip(&tree.leaves).for_each(|(values, &leaf)| values[lane] = leaf);
        }
        block
    }
}
