//! Decision trees of any depth and width, whose leaves can be told apart.

use serde::{Deserialize, Serialize};

/// A split is followed by its left subtree, which takes the rows with `row[feature] <= threshold`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Split { feature: u16, threshold: f32, right: u32 },
    Leaf(f32),
}

/// The nodes in preorder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree(pub Vec<Node>);

impl Tree {
    /// The position and the value of the leaf that `row` reaches.
    pub fn leaf(&self, row: &[f32]) -> (u32, f32) {
        let mut at = 0;
        loop {
            match self.0[at as usize] {
                Node::Leaf(value) => return (at, value),
                Node::Split { feature, threshold, right } => {
                    at = if row[usize::from(feature)] <= threshold { at + 1 } else { right };
                }
            }
        }
    }

    /// The positions of all the leaves.
    pub fn leaves(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.0).filter(|(_, node)| matches!(node, Node::Leaf(_))).map(|(at, _)| at)
    }

    /// Every split leads forward, so every walk ends.
    fn is_sound(&self, features: usize) -> bool {
        let leads_forward = |(at, node): (usize, &Node)| match *node {
            Node::Split { feature, right, .. } => {
                usize::from(feature) < features && (at + 2..self.0.len()).contains(&(right as usize))
            }
            Node::Leaf(value) => value.is_finite(),
        };
        !self.0.is_empty() && self.0.iter().enumerate().all(leads_forward)
    }
}

/// Boosted trees, which are summed, or a forest, which is averaged.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trees(pub Vec<Tree>);

impl Trees {
    pub fn sum(&self, row: &[f32]) -> f32 {
        self.0.iter().map(|tree| tree.leaf(row).1).sum()
    }

    pub fn mean(&self, row: &[f32]) -> f32 {
        self.sum(row) / self.0.len().max(1) as f32
    }

    pub(super) fn is_sound(&self, features: usize) -> bool {
        self.0.iter().all(|tree| tree.is_sound(features))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stump(feature: u16, right: u32) -> Tree {
        Tree(vec![Node::Split { feature, threshold: 1.0, right }, Node::Leaf(10.0), Node::Leaf(20.0)])
    }

    #[test]
    fn the_threshold_itself_goes_left() {
        assert_eq!((stump(0, 2).leaf(&[1.0]), stump(0, 2).leaf(&[1.5])), ((1, 10.0), (2, 20.0)));
    }

    #[test]
    fn loops_and_reads_out_of_bounds_are_refused() {
        assert!(stump(0, 2).is_sound(1));
        assert!([stump(0, 0), stump(0, 3), stump(1, 2), Tree(Vec::new())].iter().all(|tree| !tree.is_sound(1)));
    }
}
