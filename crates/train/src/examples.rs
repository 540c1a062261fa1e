//! Labelled rows for a forest to learn from.

use std::collections::HashMap;

use spredict::forest::Forest;

#[derive(Clone, Default)]
pub struct Examples {
    /// The rows, end to end.
    pub values: Vec<f32>,
    pub targets: Vec<Target>,
    pub group_ends: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The score that the forest adds to.
    pub prior: f32,
    pub label: f32,
    pub weight: f32,
}

impl Examples {
    pub fn push(&mut self, row: impl Iterator<Item = f32>, target: Target) {
        self.values.extend(row);
        self.targets.push(target);
    }

    /// Marks the rows since the last call as belonging to one job.
    pub fn end_group(&mut self) {
        self.group_ends.push(self.targets.len());
    }

    pub fn width(&self) -> usize {
        self.values.len() / self.targets.len().max(1)
    }

    /// A copy of the first `count` rows, without groups.
    pub fn first(&self, count: usize) -> Self {
        let values = self.values[..count * self.width()].to_vec();
        Self { values, targets: self.targets[..count].to_vec(), group_ends: Vec::new() }
    }

    /// The score and target of each row from `first` on.
    pub fn scored_from(&self, first: usize, forest: &Forest) -> impl Iterator<Item = (f32, Target)> {
        let rows = self.values.chunks(self.width().max(1)).zip(&self.targets).skip(first);
        rows.map(|(row, &target)| (target.prior + forest.score(row), target))
    }

    /// Without job names, several scopes hold the same jobs. LightGBM skips a constant column, but not a copy.
    pub fn blank_repeated_columns(&mut self) {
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
