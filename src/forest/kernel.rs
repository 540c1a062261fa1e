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
        // One flat loop, because a loop for each feature would end on a mispredicted branch.
        let shared_chunks = layout.starts[shared.len()];
        for (chunk, &feature) in layout.thresholds[..shared_chunks].iter().zip(&layout.owners) {
            ranks.0[usize::from(feature)] += lookup.count_below(chunk, shared[usize::from(feature)]) as u8;
        }
        for (rank, value) in ranks.0.iter_mut().zip(shared) {
            *rank = if value.is_nan() { MISSING } else { *rank };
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
            let mut ranks = column.map(|value| if value.is_nan() { MISSING } else { 0 });
            for chunk in &layout.thresholds[layout.starts[feature]..layout.starts[feature + 1]] {
                for row in 0..ROWS {
                    ranks[row] += lookup.count_below(chunk, column[row]) as u8;
                }
            }
            rows.iter_mut().zip(ranks).for_each(|(row, rank)| row.0[feature] = rank);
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
        let value = |lane: usize| block.leaves[usize::from(leaf[lane])][lane];
        for lane in (0..LANES / 4).map(|four| four * 4) {
            *score += (value(lane) + value(lane + 1)) + (value(lane + 2) + value(lane + 3));
        }
    }
    scores
}
