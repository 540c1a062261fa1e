//! What spredict does with a submission: the configuration, the cluster's facts, and the policy that reads them.

pub mod admin_comment;
mod backlog;
mod c_job;
mod config;
pub mod facts;
pub mod ffi;
mod hook;
mod job;
mod log_line;
mod past_modes;
pub mod policy;
mod scheduler;
mod submission;
mod time_limit;

pub use config::{Config, ConfigError, Exclusions, Mode, Overrides, Settings};
pub use facts::{Facts, FactsError};
pub use job::Job;
pub use policy::{Context, Decision, Skip, decide};
pub use scheduler::{SOFT_LIMIT_FLAG, Scheduler, SlurmVersion};
pub use submission::{GpuRequest, JobKind, Memory, Submission};
pub use time_limit::{TimeLimit, TimeLimitError};
