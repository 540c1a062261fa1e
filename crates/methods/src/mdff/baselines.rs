//! Two of the methods that the MDFF paper compares with. Each gives the log runtime of every test row.

use crate::error::Result;
use crate::learners::all_columns;
use crate::learners::boosting::Boosting;
use crate::learners::forests::{Growth, Kind};
use crate::learners::linear::LeastSquares;

/// A random forest, then a linear regression on the inputs and the forest's answer.
pub fn two_stage_forest(rows: &[Vec<f32>], targets: &[f32], test: &[Vec<f32>]) -> Result<Vec<f32>> {
    let (kind, columns) = (Kind::RandomForest { trees: 200 }, &all_columns(rows));
    let growth = Growth { kind, columns, tried: columns.len(), min_leaf: 1, max_depth: Some(7) };
    let forest = growth.grow(rows, targets)?.trees;
    regress_on(|row| row.iter().map(|value| value.ln_1p()).chain([forest.mean(row)]).collect(), rows, targets, test)
}

/// A linear regression on the leaves of boosted trees, one-hot encoded.
pub fn gbdt_lr(rows: &[Vec<f32>], targets: &[f32], test: &[Vec<f32>]) -> Result<Vec<f32>> {
    let boosting = Boosting { trees: 150, leaves: 8, depth: 3, rate: 0.1, column_share: 1.0 };
    let trees = boosting.regress(&rows.concat(), targets)?;
    let one_hot = |row: &[f32]| {
        let reached = trees.0.iter().map(|tree| (tree, tree.leaf(row).0));
        reached.flat_map(|(tree, reached)| tree.leaves().map(move |leaf| f32::from(leaf == reached))).collect()
    };
    regress_on(one_hot, rows, targets, test)
}

fn regress_on(
    features: impl Fn(&[f32]) -> Vec<f32>,
    rows: &[Vec<f32>],
    targets: &[f32],
    test: &[Vec<f32>],
) -> Result<Vec<f32>> {
    let mut squares = LeastSquares::new(features(&rows[0]).len(), 1);
    rows.iter().zip(targets).for_each(|(row, &target)| squares.add(&features(row), &[target]));
    let line = squares.solve(1.0)?;
    Ok(test.iter().map(|row| line.apply::<1>(&features(row))[0]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_needs_the_signal, wavy};

    #[test]
    fn both_recover_a_curve_and_fail_without_one() {
        let shifted =
            |rows: Vec<[f32; 3]>| Vec::from_iter(rows.iter().map(|row| row.map(|value| value + 2.0).to_vec()));
        let ((rows, targets), (test, truth)) = (wavy(300, 1), wavy(100, 2));
        let (rows, test) = (shifted(rows), shifted(test));
        for baseline in [two_stage_forest, gbdt_lr] {
            assert_needs_the_signal(&targets, &truth, |targets| baseline(&rows, targets, &test).unwrap());
        }
    }
}
