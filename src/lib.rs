//! Predicts the runtime and the failure of Slurm jobs. Everything in this crate may run inside slurmctld.

pub mod controller;
pub mod event;
pub mod live;
pub mod lsn;
pub mod prediction;
pub mod private_file;
pub mod request;
pub mod snapshot;
pub mod units;

pub use event::{EventKind, JobEvent, JobId, JobPart, Outcome};
pub use lsn::NameCluster;
pub use prediction::{FailurePrediction, PastJob, Prediction, RuntimePrediction};
pub use request::JobRequest;
pub use units::{Mebibytes, Minutes, Seconds, Timestamp};
