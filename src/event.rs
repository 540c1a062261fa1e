//! What happens to jobs: the input of the predictor's memory.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::request::JobRequest;
use crate::units::{Seconds, Timestamp};

/// A job's id as sacct prints it: `123`, `123_7` or `24+1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId {
    pub number: u32,
    pub part: JobPart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum JobPart {
    #[default]
    Whole,
    ArrayTask(u32),
    Component(u32),
}

impl JobId {
    pub fn whole(number: u32) -> Self {
        Self { number, part: JobPart::Whole }
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            JobPart::Whole => write!(f, "{}", self.number),
            JobPart::ArrayTask(task) => write!(f, "{}_{task}", self.number),
            JobPart::Component(offset) => write!(f, "{}+{offset}", self.number),
        }
    }
}

/// How one run of a job ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Outcome {
    #[default]
    Completed,
    Failed,
    OutOfMemory,
    /// Killed at its limit, so its elapsed time is only a lower bound on its runtime.
    Timeout,
    Cancelled,
    /// Ended through no fault of its own: node failure, boot failure, preemption, requeue or deadline.
    Interrupted,
}

impl Outcome {
    /// The outcomes that `predict_failure` predicts.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::OutOfMemory)
    }

    /// Slurm's word for the state.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Completed => "COMPLETED",
            Self::Failed => "FAILED",
            Self::OutOfMemory => "OUT_OF_MEMORY",
            Self::Timeout => "TIMEOUT",
            Self::Cancelled => "CANCELLED",
            Self::Interrupted => "INTERRUPTED",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    Submitted,
    Started,
    /// `runtime` is sacct's Elapsed, and `None` for a job that never started.
    Ended {
        outcome: Outcome,
        runtime: Option<Seconds>,
    },
}

/// One event of one run. A run is known by `job` and `submitted`: Slurm gives a requeued job a new submit time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JobEvent<'a> {
    pub job: JobId,
    pub submitted: Timestamp,
    pub at: Timestamp,
    pub kind: EventKind,
    pub request: JobRequest<'a>,
}
