//! The LSN paper's three runtime models.

use std::sync::Arc;

use spredict::NameCluster;
use spredict::methods::Published;
use spredict::methods::lsn::{FEATURES, LsnModel, OrderedIds, Regressor, Row, Svr, row};
use spredict::methods::scaling::{log_of, scaled};

use crate::error::Result;
use crate::learners::forests::{Growth, Kind};
use crate::learners::{all_columns, svr};
use crate::past::{Completed, Past};
use crate::statistics::{scales, typical_values, z_score};

pub const MAX_JOBS: usize = 30_000;
const TREES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Learner {
    Svr,
    Tree,
    Forest,
}

pub fn fit(past: Past, learner: Learner) -> Result<Published> {
    let jobs = past.completed(MAX_JOBS)?;
    let (regressor, _) = learner.fit(&rows(past, &jobs, |name| NameCluster::of(name).0), &jobs)?;
    Ok(Published::Lsn(Arc::new(LsnModel { first_submit: past.first_submit(), regressor })))
}

pub fn rows<'a>(past: Past<'a>, jobs: &[Completed], mut cluster: impl FnMut(&'a [u8]) -> u64) -> Vec<Row> {
    let requests = jobs.iter().map(|(job, _)| (past.history.request(job), job.submitted));
    requests.map(|(request, now)| row(&request, cluster(request.name), past.first_submit(), now)).collect()
}

impl Learner {
    /// Trees also give each feature's importance.
    pub fn fit(self, rows: &[Row], jobs: &[Completed]) -> Result<(Regressor, Vec<f64>)> {
        let logs: Vec<f32> = jobs.iter().map(|(_, runtime)| log_of(runtime.0)).collect();
        let kind = match self {
            Self::Svr => return Ok((Regressor::Svr(fit_svr(rows, &logs)?), Vec::new())),
            Self::Tree => Kind::OneTree,
            Self::Forest => Kind::RandomForest { trees: TREES },
        };
        let growth = Growth { kind, columns: &all_columns(rows), tried: FEATURES.len(), min_leaf: 1, max_depth: None };
        let grown = growth.grow(rows, &logs)?;
        Ok((Regressor::Trees(grown.trees), grown.importance))
    }
}

fn fit_svr(rows: &[Row], logs: &[f32]) -> Result<Svr> {
    let typical = |column| typical_values(rows.iter().zip(logs).map(|(row, &log)| (OrderedIds::key(row, column), log)));
    let ids = OrderedIds(OrderedIds::COLUMNS.map(typical));
    let rows: Vec<Row> = rows.iter().map(|row| ids.ordered(row)).collect();
    let (inputs, log_runtime) = (scales(&rows, z_score), z_score(logs));
    let rows: Vec<Row> = rows.iter().map(|row| scaled(&inputs, row)).collect();
    let targets: Vec<f32> = logs.iter().map(|&log| log_runtime.apply(log)).collect();
    Ok(Svr { ids, inputs, kernel: svr::fit(&rows, &targets)?, log_runtime })
}
