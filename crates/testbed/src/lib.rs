//! Drives a throw-away Slurm cluster from tests, through `scripts/cluster`.
//!
//! ```no_run
//! use spredict_testbed::{Cluster, each_release};
//!
//! each_release(|release| {
//!     let cluster = Cluster::of(release).plugin().file("spredict.toml", "mode = 'watch'").start();
//!     let job = cluster.user("alice").sbatch(&["-t", "30", "--wrap", "true"]);
//!     assert_eq!(job.field("TimeLimit"), "00:30:00");
//!     job.wait_for_state("COMPLETED");
//! });
//! ```
//!
//! Everything here panics on failure, since only tests and the demo call it. A cluster that is dropped by a panic prints the ends
//! of its logs.

mod builder;
mod cluster;
mod job;
mod output;
mod paths;
mod process;
mod release;
mod user;
mod wait;

pub use builder::Builder;
pub use cluster::Cluster;
pub use job::Job;
pub use output::{Output, Run};
pub use paths::{build_dir, checkout, library, spredict};
pub use process::Process;
pub use release::{Release, Version, each_release, on_release};
pub use user::User;
pub use wait::{wait_for, wait_until};
