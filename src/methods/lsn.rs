//! The LSN paper's runtime models.

use serde::{Deserialize, Serialize};

use super::keys::{Vocabulary, as_feature, text_key};
use super::scaling::{Scale, scaled};
use super::trees::Trees;
use crate::{JobRequest, NameCluster, Timestamp};

pub const FEATURES: [&str; 4] = ["user", "submit", "cpus", "name"];

pub type Row = [f32; FEATURES.len()];

/// `name` is the key of the job name's cluster.
pub fn row(request: &JobRequest, name: u64, first_submit: Timestamp, now: Timestamp) -> Row {
    [as_feature(text_key(request.user)), now.since(first_submit).0 as f32, request.cpus as f32, as_feature(name)]
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LsnModel {
    pub first_submit: Timestamp,
    pub regressor: Regressor,
}

impl LsnModel {
    pub fn seconds(&self, request: &JobRequest, now: Timestamp) -> f32 {
        self.regressor.seconds(&row(request, NameCluster::of(request.name).0, self.first_submit, now))
    }

    pub(super) fn is_sound(&self) -> bool {
        match &self.regressor {
            Regressor::Svr(_) => true,
            Regressor::Trees(trees) => trees.is_sound(FEATURES.len()),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Regressor {
    Svr(Svr),
    /// One tree or a forest.
    Trees(Trees),
}

impl Regressor {
    pub fn seconds(&self, row: &Row) -> f32 {
        let log_runtime = match self {
            Self::Svr(svr) => svr.log_runtime.undo(svr.kernel.at(&scaled(&svr.inputs, &svr.ids.ordered(row)))),
            Self::Trees(trees) => trees.mean(row),
        };
        log_runtime.exp_m1()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Svr {
    pub ids: OrderedIds,
    pub inputs: [Scale; FEATURES.len()],
    pub kernel: KernelSum,
    pub log_runtime: Scale,
}

/// A kernel takes near numbers to be alike, so it gets users and clusters as their typical log runtimes.
#[derive(Debug, Serialize, Deserialize)]
pub struct OrderedIds(pub [Vocabulary<f32>; OrderedIds::COLUMNS.len()]);

impl OrderedIds {
    pub const COLUMNS: [usize; 2] = [0, 3];

    pub fn key(row: &Row, column: usize) -> u64 {
        row[column].to_bits().into()
    }

    pub fn ordered(&self, row: &Row) -> Row {
        let mut ordered = *row;
        for (column, typical) in Self::COLUMNS.into_iter().zip(&self.0) {
            ordered[column] = *typical.get(Self::key(row, column));
        }
        ordered
    }
}

/// A weighted sum of Gaussians, one on each support vector.
#[derive(Debug, Serialize, Deserialize)]
pub struct KernelSum {
    pub gamma: f32,
    pub bias: f32,
    pub weights: Vec<f32>,
    /// The support vectors, end to end.
    pub vectors: Vec<f32>,
}

impl KernelSum {
    pub fn at(&self, row: &[f32]) -> f32 {
        let distance = |vector: &[f32]| vector.iter().zip(row).map(|(a, b)| (a - b) * (a - b)).sum::<f32>();
        let kernels = self.vectors.chunks_exact(row.len()).map(|vector| (-self.gamma * distance(vector)).exp());
        self.bias + kernels.zip(&self.weights).map(|(kernel, weight)| kernel * weight).sum::<f32>()
    }
}
