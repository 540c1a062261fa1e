//! The walk itself, written once. Each instruction set compiles its own copy, in which the lane loops become vectors.

use super::layout::{Block, LANES, Lanes, Layout, MISSING, Thresholds};
use super::{Column, MAX_FEATURES, ROWS};

/// A row, with each value replaced by the number of its feature's thresholds that lie below it.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Ranks(pub [u8; MAX_FEATURES]);

/// The two operations that compilers do not vectorise well.
pub trait Lookup: Copy {
    fn count_below(self, thresholds: &Thresholds, value: f32) -> u32;
    fn gather(self, ranks: &Ranks, features: &Lanes) -> Lanes;
}

pub struct Task<'a> {
    pub layout: &'a Layout,
    pub shared: &'a [f32],
    pub columns: &'a [Column],
    pub scores: &'a mut [f32],
}

impl Task<'_> {
    #[inline(always)]
    pub fn run(self, lookup: impl Lookup) {
        let Self { layout, shared, columns, scores } = self;
        let mut ranks = Ranks([0; MAX_FEATURES]);
        for (feature, &value) in shared.iter().enumerate() {
            ranks.0[feature] = rank(lookup, &layout.thresholds[layout.spans[feature].clone()], value);
        }
        if let ([score], []) = (&mut *scores, columns) {
            *score = 0.0;
            for block in &layout.blocks {
                *score += walk(lookup, block, &[ranks])[0];
            }
            return;
        }
        let mut rows = [ranks; ROWS];
        for (feature, column) in (shared.len()..).zip(columns) {
            let thresholds = &layout.thresholds[layout.spans[feature].clone()];
            for (row, &value) in rows[..scores.len()].iter_mut().zip(column) {
                row.0[feature] = rank(lookup, thresholds, value);
            }
        }
        scores.fill(0.0);
        // A block at a time keeps it in the first-level cache, and four rows at a time hide each step's latency.
        for block in &layout.blocks {
            for (scores, rows) in scores.chunks_mut(4).zip(rows.as_chunks::<4>().0) {
                for (score, part) in scores.iter_mut().zip(walk(lookup, block, rows)) {
                    *score += part;
                }
            }
        }
    }
}

#[inline(always)]
fn rank(lookup: impl Lookup, thresholds: &[Thresholds], value: f32) -> u8 {
    let mut below = 0;
    for chunk in thresholds {
        below += lookup.count_below(chunk, value);
    }
    if value.is_nan() { MISSING } else { below as u8 }
}

/// Each lane holds the leftmost leaf that its tree can still reach. A split lies on the row's path exactly when that
/// leaf is the split's own first one, and going right there moves it on.
#[inline(always)]
fn walk<const N: usize>(lookup: impl Lookup, block: &Block, rows: &[Ranks; N]) -> [f32; N] {
    let mut reached = [[0u8; LANES]; N];
    for step in &block.steps {
        for (leaf, row) in reached.iter_mut().zip(rows) {
            let ranks = lookup.gather(row, &step.feature);
            for lane in 0..LANES {
                let right = ranks[lane].wrapping_add(step.shift[lane]) > step.threshold[lane];
                let moves = u8::from(right & (leaf[lane] == step.first_leaf[lane])).wrapping_neg();
                leaf[lane] = (step.right_leaf[lane] & moves) | (leaf[lane] & !moves);
            }
        }
    }
    let mut scores = [0.0; N];
    for (score, leaf) in scores.iter_mut().zip(&reached) {
        let mut sums = [0.0; 8];
        for (lane, &leaf) in leaf.iter().enumerate() {
            sums[lane % 8] += block.leaves[usize::from(leaf)][lane];
        }
        *score = sums.iter().sum();
    }
    scores
}
