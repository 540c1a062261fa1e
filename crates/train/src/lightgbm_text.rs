//! LightGBM's text form of a model, to and from the library's forests.

use std::fmt::{Display, Write};
use std::str::FromStr;

use spredict::forest::{Forest, Split, Tree};

use crate::TrainError;

const MISSING_GOES_LEFT: u8 = 2;
const MISSING_KIND: u8 = 12;
const NAN_IS_MISSING: u8 = 8;

/// A tree in LightGBM's own arrays. A negative child `c` is the leaf `!c`.
#[derive(Clone, Debug, Default)]
pub struct TextTree {
    pub split_feature: Vec<usize>,
    pub threshold: Vec<f64>,
    pub decision_type: Vec<u8>,
    pub left_child: Vec<i32>,
    pub right_child: Vec<i32>,
    pub leaf_value: Vec<f64>,
}

pub fn parse_trees(model: &str) -> Result<Vec<TextTree>, TrainError> {
    let parse = |text| {
        Ok(TextTree {
            split_feature: list(text, "split_feature")?,
            threshold: list(text, "threshold")?,
            decision_type: list(text, "decision_type")?,
            left_child: list(text, "left_child")?,
            right_child: list(text, "right_child")?,
            leaf_value: list(text, "leaf_value")?,
        })
    };
    model.split("\nTree=").skip(1).map(parse).collect()
}

fn list<T: FromStr>(text: &str, key: &'static str) -> Result<Vec<T>, TrainError> {
    let line = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
    line.and_then(|line| line.split_whitespace().map(|item| item.parse().ok()).collect())
        .ok_or(TrainError::UnknownLightGbmText(key))
}

pub fn to_forest(model: &str) -> Result<Forest, TrainError> {
    let features = list::<usize>(model, "max_feature_idx")?.first().map_or(0, |last| last + 1);
    let flatten = |text: &TextTree| {
        let mut tree = Tree::default();
        text.append(if text.left_child.is_empty() { !0 } else { 0 }, &mut tree);
        tree
    };
    Ok(Forest::new(features, parse_trees(model)?.iter().map(flatten).collect())?)
}

impl TextTree {
    /// Where NaN goes at a split. If training saw none there, LightGBM reads it as zero.
    pub fn missing_goes_left(&self, node: usize) -> bool {
        match self.decision_type[node] {
            kind if kind & MISSING_KIND == NAN_IS_MISSING => kind & MISSING_GOES_LEFT != 0,
            _ => 0.0 <= self.threshold[node],
        }
    }

    fn append(&self, child: i32, tree: &mut Tree) {
        let Ok(node) = usize::try_from(child) else {
            return tree.leaves.push(self.leaf_value[!child as usize] as f32);
        };
        let place = tree.splits.len();
        tree.splits.push(Split {
            feature: self.split_feature[node] as u8,
            threshold: narrowed(self.threshold[node]),
            missing_goes_left: self.missing_goes_left(node),
            first_leaf: tree.leaves.len() as u8,
            right_leaf: 0,
        });
        self.append(self.left_child[node], tree);
        tree.splits[place].right_leaf = tree.leaves.len() as u8;
        self.append(self.right_child[node], tree);
    }
}

/// The largest f32 that is not above `threshold`, which divides all f32 values as the threshold does.
pub fn narrowed(threshold: f64) -> f32 {
    let nearest = threshold as f32;
    if f64::from(nearest) > threshold { nearest.next_down() } else { nearest }
}

/// The same trees as a regression model for LightGBM, so that both can be run on what a model file ships.
pub fn from_forest(forest: &Forest) -> String {
    let features = forest.features();
    let names = joined((0..features).map(|feature| format!("f{feature}")));
    let mut text = format!(
        "tree\nversion=v4\nnum_class=1\nnum_tree_per_iteration=1\nlabel_index=0\nmax_feature_idx={}\n\
         objective=regression\nfeature_names={names}\nfeature_infos={}\n\n",
        features - 1,
        joined((0..features).map(|_| "none")),
    );
    for (index, Tree { splits, leaves }) in forest.trees().iter().enumerate() {
        // The first later split that begins at a leaf is the top of the subtree there.
        let child = |parent: usize, leaf: u8| {
            (parent + 1..splits.len())
                .find(|&at| splits[at].first_leaf == leaf)
                .map_or(!i32::from(leaf), |at| at as i32)
        };
        let decision = |split: &Split| NAN_IS_MISSING | (MISSING_GOES_LEFT * u8::from(split.missing_goes_left));
        let lines = [
            ("split_feature", joined(splits.iter().map(|split| split.feature))),
            ("threshold", joined(splits.iter().map(|split| format!("{:e}", f64::from(split.threshold).min(1e300))))),
            ("decision_type", joined(splits.iter().map(decision))),
            ("left_child", joined(splits.iter().enumerate().map(|(at, split)| child(at, split.first_leaf)))),
            ("right_child", joined(splits.iter().enumerate().map(|(at, split)| child(at, split.right_leaf)))),
            ("leaf_value", joined(leaves.iter().map(|&leaf| format!("{:e}", f64::from(leaf))))),
        ];
        let _ = writeln!(text, "Tree={index}\nnum_leaves={}\nnum_cat=0", leaves.len());
        text.extend(lines.map(|(key, values)| format!("{key}={values}\n")));
        text.push_str("shrinkage=1\n\n\n");
    }
    text + "end of trees\n"
}

fn joined(items: impl Iterator<Item = impl Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
