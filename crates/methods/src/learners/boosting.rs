//! Boosted trees, by LightGBM. Rows lie end to end in one slice, with one label each.

use lightgbm3::{Booster, Dataset};
use serde_json::{Value, json};
use spredict::methods::trees::Trees;
use spredict_train::lightgbm_text::{TextTree, parse_trees};
use spredict_train::prepare_lightgbm;

use super::{Branch, export_tree};
use crate::error::Result;

/// Boosting stops once this many trees have not helped on the held-out rows.
const PATIENCE: usize = 30;

#[derive(Clone, Copy, Debug)]
pub struct Boosting {
    pub trees: usize,
    pub leaves: usize,
    pub depth: usize,
    pub rate: f64,
    pub column_share: f64,
}

impl Boosting {
    pub fn regress(&self, rows: &[f32], targets: &[f32]) -> Result<Trees> {
        export(&Booster::train(dataset(rows, targets, None)?, &self.parameters())?)
    }

    /// Learns from the first `learned` rows for as long as it helps on the others, and gives its squared error on those.
    pub fn regress_while_it_helps(&self, rows: &[f32], targets: &[f32], learned: usize) -> Result<(Trees, f64)> {
        let width = rows.len() / targets.len();
        let ((rows, held_rows), (targets, held_targets)) = (rows.split_at(learned * width), targets.split_at(learned));
        let training = dataset(rows, targets, None)?;
        let held_out = dataset(held_rows, held_targets, Some(&training))?;
        let mut parameters = self.parameters();
        (parameters["metric"], parameters["early_stopping_rounds"]) = ("l2".into(), PATIENCE.into());
        let trees = export(&Booster::train_with_valid(training, Some(held_out), &parameters)?)?;
        let errors = held_rows.chunks(width).zip(held_targets).map(|(row, target)| f64::from(trees.sum(row) - target));
        let loss = errors.map(|error| error * error).sum::<f64>() / held_targets.len() as f64;
        Ok((trees, loss))
    }

    /// The most likely of `count` classes for each test row.
    pub fn classify(&self, rows: &[f32], classes: &[usize], count: usize, test: &[f32]) -> Result<Vec<usize>> {
        let labels: Vec<f32> = classes.iter().map(|&class| class as f32).collect();
        let mut parameters = self.parameters();
        (parameters["objective"], parameters["num_class"]) = ("multiclass".into(), count.into());
        parameters["min_data_in_leaf"] = 3.into();
        let booster = Booster::train(dataset(rows, &labels, None)?, &parameters)?;
        let chances = booster.predict(test, booster.num_features(), true)?;
        let likeliest = |chances: &[f64]| (0..count).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0);
        Ok(chances.chunks(count).map(likeliest).collect())
    }

    fn parameters(&self) -> Value {
        json!({
            "objective": "regression",
            "metric": "None",
            "num_iterations": self.trees,
            "num_leaves": self.leaves,
            "max_depth": self.depth,
            "learning_rate": self.rate,
            "feature_fraction": self.column_share,
            "force_col_wise": true,
            "seed": 1,
            "verbosity": -1,
        })
    }
}

fn dataset(rows: &[f32], labels: &[f32], bins_of: Option<&Dataset>) -> Result<Dataset> {
    prepare_lightgbm()?;
    Ok(Dataset::from_slice_with_reference(rows, labels, (rows.len() / labels.len()) as i32, true, bins_of)?)
}

fn export(booster: &Booster) -> Result<Trees> {
    let export = |tree: &TextTree| {
        let root = if tree.left_child.is_empty() { !0 } else { 0 };
        export_tree(root, |child: i32| match usize::try_from(child) {
            Ok(at) => Branch::Split {
                feature: tree.split_feature[at],
                threshold: tree.threshold[at],
                children: [tree.left_child[at], tree.right_child[at]],
            },
            Err(_) => Branch::Leaf(tree.leaf_value[!child as usize]),
        })
    };
    Ok(Trees(parse_trees(&booster.save_string()?)?.iter().map(export).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::shuffled;
    use crate::testing::{assert_close, wavy};

    const SMALL: Boosting = Boosting { trees: 200, leaves: 8, depth: 4, rate: 0.2, column_share: 0.7 };

    #[test]
    fn exported_trees_answer_as_lightgbm_does() {
        let ((rows, targets), (unseen, _)) = (wavy(400, 1), wavy(100, 2));
        let booster =
            Booster::train(dataset(rows.as_flattened(), &targets, None).unwrap(), &SMALL.parameters()).unwrap();
        let trees = SMALL.regress(rows.as_flattened(), &targets).unwrap();
        assert_close(unseen.iter().map(|row| trees.sum(row)), booster.predict(unseen.as_flattened(), 3, true).unwrap());
    }

    #[test]
    fn boosting_stops_early_on_noise() {
        let (rows, targets) = wavy(600, 1);
        let fit = |targets: &[f32]| SMALL.regress_while_it_helps(rows.as_flattened(), targets, 500).unwrap();
        let ((_, signal_loss), (noise_trees, noise_loss)) = (fit(&targets), fit(&shuffled(targets.clone())));
        assert!(signal_loss < 0.01 && noise_loss > 0.4 && noise_trees.0.len() < 30, "{signal_loss} {noise_loss}");
    }
}
