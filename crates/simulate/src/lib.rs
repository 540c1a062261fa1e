//! Replays a history through a backfill scheduler, to show what predictions would have done to the queue.

pub mod closed_loop;
mod compare;
mod figures;
mod plugin;
mod policy;
mod recommendation;
pub mod scheduler;
mod setup;
pub mod site;
mod tune;
pub mod workload;

pub use compare::{Comparison, TestPeriod};
pub use figures::{QueueFigures, SizeClass, Spread};
pub use policy::Policy;
pub use recommendation::Recommendation;
pub use setup::{Planner, Setup};
pub use tune::{Choice, TAIL_BUDGET, Trial, Tuning, tune};
pub use workload::LeftOut;

#[derive(Debug, thiserror::Error)]
pub enum SimulateError {
    #[error(
        "no job to replay in the period: {} are wider than the cluster, and {} have no known runtime",
        .0.too_wide,
        .0.without_runtime
    )]
    NothingToReplay(LeftOut),
    #[error("tuning trains a model on the first half of the training period")]
    TuningModel(#[source] spredict_train::TrainError),
}
