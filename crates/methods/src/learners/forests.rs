//! Regression trees, random forests and extra trees, by smartcore.
//!
//! On targets of 0 and 1 they are classifiers: squared error then ranks splits as Gini impurity does.

use rayon::prelude::*;
use serde::Deserialize;
use smartcore::ensemble::extra_trees_regressor::{ExtraTreesRegressor, ExtraTreesRegressorParameters};
use smartcore::ensemble::random_forest_regressor::{RandomForestRegressor, RandomForestRegressorParameters};
use smartcore::tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters};
use spredict::methods::trees::{Tree, Trees};

use super::{Branch, Matrix, export_tree, fields_of, matrix_of, widened};
use crate::error::Result;

/// Trees are grown in batches of this many, side by side.
const BATCH: usize = 10;

#[derive(Clone, Copy)]
pub enum Kind {
    OneTree,
    RandomForest { trees: usize },
    ExtraTrees { trees: usize },
}

#[derive(Clone, Copy)]
pub struct Growth<'a> {
    pub kind: Kind,
    /// The columns that may be split on, and how many of them a forest tries for each split.
    pub columns: &'a [usize],
    pub tried: usize,
    pub min_leaf: usize,
    pub max_depth: Option<u16>,
}

pub struct Grown {
    pub trees: Trees,
    /// Each of the allowed columns' share of the fall in impurity.
    pub importance: Vec<f64>,
}

impl Growth<'_> {
    pub fn grow(&self, rows: &[impl AsRef<[f32]>], targets: &[f32]) -> Result<Grown> {
        let (x, y) = (matrix_of(rows, self.columns)?, widened(targets));
        let batches = match self.kind {
            Kind::OneTree => 1,
            Kind::RandomForest { trees } | Kind::ExtraTrees { trees } => trees.div_ceil(BATCH),
        };
        let grown: Vec<Grown> = (0..batches)
            .into_par_iter()
            .map(|batch| self.batch(&x, &y, (batch * BATCH) as u64))
            .collect::<Result<_>>()?;
        let share = |column: usize| grown.iter().map(|batch| batch.importance[column]).sum::<f64>() / batches as f64;
        let importance = (0..self.columns.len()).map(share).collect();
        Ok(Grown { trees: Trees(grown.into_iter().flat_map(|batch| batch.trees.0).collect()), importance })
    }

    fn batch(&self, x: &Matrix, y: &Vec<f64>, seed: u64) -> Result<Grown> {
        let (fitted, importance): (Fitted, _) = match self.kind {
            Kind::OneTree => {
                let tree = DecisionTreeRegressor::fit(x, y, self.tree_parameters())?;
                (fields_of(&tree)?, tree.compute_feature_importances(true)?)
            }
            Kind::RandomForest { .. } => {
                let forest = RandomForestRegressor::fit(x, y, self.forest_parameters(seed))?;
                (fields_of(&forest)?, forest.compute_feature_importances()?)
            }
            Kind::ExtraTrees { .. } => {
                let forest = ExtraTreesRegressor::fit(x, y, self.extra_trees_parameters(seed))?;
                (fields_of(&forest)?, forest.compute_feature_importances()?)
            }
        };
        let trees = fitted.tree_regressor.into_iter().chain(fitted.forest_regressor.trees);
        Ok(Grown { trees: Trees(trees.map(|tree| tree.export(self.columns)).collect()), importance })
    }

    fn tree_parameters(&self) -> DecisionTreeRegressorParameters {
        let (max_depth, min_samples_leaf) = (self.levels(), self.min_leaf);
        DecisionTreeRegressorParameters { max_depth, min_samples_leaf, seed: Some(0), ..Default::default() }
    }

    fn forest_parameters(&self, seed: u64) -> RandomForestRegressorParameters {
        let (max_depth, min_samples_leaf, m) = (self.levels(), self.min_leaf, Some(self.tried));
        RandomForestRegressorParameters { max_depth, min_samples_leaf, m, n_trees: BATCH, seed, ..Default::default() }
    }

    fn extra_trees_parameters(&self, seed: u64) -> ExtraTreesRegressorParameters {
        let (max_depth, min_samples_leaf, m) = (self.levels(), self.min_leaf, Some(self.tried));
        ExtraTreesRegressorParameters { max_depth, min_samples_leaf, m, n_trees: BATCH, seed, ..Default::default() }
    }

    /// smartcore counts the root as a level.
    fn levels(&self) -> Option<u16> {
        self.max_depth.map(|depth| depth + 1)
    }
}

#[derive(Deserialize)]
struct Fitted {
    tree_regressor: Option<FittedTree>,
    #[serde(default)]
    forest_regressor: FittedForest,
}

#[derive(Default, Deserialize)]
struct FittedForest {
    trees: Vec<FittedTree>,
}

/// Children come after their parent.
#[derive(Deserialize)]
struct FittedTree {
    nodes: Vec<FittedNode>,
}

#[derive(Deserialize)]
struct FittedNode {
    output: f64,
    split_feature: usize,
    split_value: Option<f64>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

impl FittedTree {
    fn export(mut self, columns: &[usize]) -> Tree {
        self.merge_equal_leaves();
        export_tree(0, |at| match self.nodes[at] {
            FittedNode {
                split_feature,
                split_value: Some(threshold),
                true_child: Some(left),
                false_child: Some(right),
                ..
            } => Branch::Split { feature: columns[split_feature], threshold, children: [left, right] },
            FittedNode { output, .. } => Branch::Leaf(output),
        })
    }

    /// smartcore goes on splitting nodes that are already pure.
    fn merge_equal_leaves(&mut self) {
        for at in (0..self.nodes.len()).rev() {
            let node = &self.nodes[at];
            let repeats = |child: Option<usize>| {
                child.is_some_and(|child| {
                    self.nodes[child].true_child.is_none() && self.nodes[child].output == node.output
                })
            };
            if repeats(node.true_child) && repeats(node.false_child) {
                self.nodes[at].true_child = None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, wavy};

    #[test]
    fn exported_trees_answer_as_smartcore_does() {
        let ((rows, targets), (unseen, _)) = (wavy(300, 1), wavy(200, 2));
        let columns = &[2, 0];
        let (x, y) = (matrix_of(&rows, columns).unwrap(), widened(&targets));
        let probe = matrix_of(&unseen, columns).unwrap();
        for kind in [Kind::OneTree, Kind::RandomForest { trees: BATCH }, Kind::ExtraTrees { trees: BATCH }] {
            let growth = Growth { kind, columns, tried: 1, min_leaf: 2, max_depth: None };
            let theirs = match kind {
                Kind::OneTree => DecisionTreeRegressor::fit(&x, &y, growth.tree_parameters()).unwrap().predict(&probe),
                Kind::RandomForest { .. } => {
                    RandomForestRegressor::fit(&x, &y, growth.forest_parameters(0)).unwrap().predict(&probe)
                }
                Kind::ExtraTrees { .. } => {
                    ExtraTreesRegressor::fit(&x, &y, growth.extra_trees_parameters(0)).unwrap().predict(&probe)
                }
            };
            let trees = growth.grow(&rows, &targets).unwrap().trees;
            assert_close(unseen.iter().map(|row| trees.mean(row)), theirs.unwrap());
        }
    }

    #[test]
    fn importance_goes_to_the_column_that_matters_and_depth_counts_splits() {
        let (rows, targets) = wavy(300, 1);
        let growth = Growth { kind: Kind::OneTree, columns: &[2, 0], tried: 2, min_leaf: 1, max_depth: Some(2) };
        let grown = growth.grow(&rows, &targets).unwrap();
        assert!(grown.importance[1] > 0.9, "{:?}", grown.importance);
        assert_eq!(grown.trees.0[0].0.len(), 7);
    }
}
