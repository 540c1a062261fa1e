//! Predicts the runtime and the failure of Slurm jobs. Everything in this crate may run inside slurmctld.

pub mod about;
mod calibration;
pub mod controller;
pub mod event;
pub mod features;
pub mod ffi;
pub mod forest;
pub mod forests;
pub mod instructions;
mod key_hasher;
pub mod live;
pub mod lsn;
pub mod math;
pub mod memory;
pub mod methods;
pub mod model;
pub mod model_file;
pub mod network;
pub mod prediction;
pub mod private_file;
pub mod request;
pub mod snapshot;
pub mod units;

pub use about::About;
pub use event::{EventKind, JobEvent, JobId, JobPart, Outcome};
pub use forests::Question;
pub use lsn::NameCluster;
pub use model::Model;
pub use model_file::ModelFileError;
pub use prediction::{FailurePrediction, PastJob, Prediction, RuntimePrediction};
pub use request::JobRequest;
pub use units::{Mebibytes, Minutes, Seconds, Timestamp};
