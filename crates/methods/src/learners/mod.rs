//! The learner crates, each behind one module that exports what it fits to the plain forms of `spredict::methods`.

pub mod boosting;
pub mod classifiers;
pub mod forests;
pub mod linear;
pub mod network;
pub mod svr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smartcore::linalg::basic::matrix::DenseMatrix;
use spredict::methods::trees::{Node, Tree};
use spredict_train::lightgbm_text::narrowed;

use crate::error::Result;

pub type Matrix = DenseMatrix<f64>;

/// These columns of the rows, for smartcore.
pub fn matrix_of(rows: &[impl AsRef<[f32]>], columns: &[usize]) -> Result<Matrix> {
    let values = columns.iter().flat_map(|&column| rows.iter().map(move |row| f64::from(row.as_ref()[column])));
    Ok(Matrix::new(rows.len(), columns.len(), values.collect(), true)?)
}

pub fn matrix(rows: &[impl AsRef<[f32]>]) -> Result<Matrix> {
    matrix_of(rows, &all_columns(rows))
}

pub fn all_columns(rows: &[impl AsRef<[f32]>]) -> Vec<usize> {
    (0..rows.first().map_or(0, |row| row.as_ref().len())).collect()
}

fn widened(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

/// smartcore shows what it fitted only to serde.
fn fields_of<T: DeserializeOwned>(fitted: &impl Serialize) -> Result<T> {
    Ok(serde_json::from_slice(&serde_json::to_vec(fitted)?)?)
}

/// A node of a learner's tree, which names its children by ids of its own.
enum Branch<Id> {
    Split { feature: usize, threshold: f64, children: [Id; 2] },
    Leaf(f64),
}

fn export_tree<Id>(root: Id, branch: impl Fn(Id) -> Branch<Id>) -> Tree {
    let mut nodes = Vec::new();
    // Each entry may carry the position of the split whose right child it is.
    let mut pending = vec![(root, None::<usize>)];
    while let Some((id, right_of)) = pending.pop() {
        let at = nodes.len();
        if let Some(Node::Split { right, .. }) = right_of.map(|split| &mut nodes[split]) {
            *right = at as u32;
        }
        nodes.push(match branch(id) {
            Branch::Leaf(value) => Node::Leaf(value as f32),
            Branch::Split { feature, threshold, children: [left, right] } => {
                pending.extend([(right, Some(at)), (left, None)]);
                Node::Split { feature: feature as u16, threshold: narrowed(threshold), right: 0 }
            }
        });
    }
    Tree(nodes)
}
