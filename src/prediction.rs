//! The answers.

use std::fmt;

use serde::Serialize;

use crate::event::{JobId, Outcome};
use crate::units::{Seconds, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction {
    pub runtime: RuntimePrediction,
    pub failure: FailurePrediction,
}

/// Three points of one distribution, with `likely <= limit`, `plan <= limit` and none above the job's own limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RuntimePrediction {
    /// The most likely runtime, if the job completes.
    #[serde(rename = "runtime_s")]
    pub likely: Seconds,
    /// The time for backfill to plan with, at the default quantile. See [`Self::plan_at`].
    #[serde(rename = "plan_s")]
    pub plan: Seconds,
    /// A limit that is safe to kill at, within the model's overrun budget.
    #[serde(rename = "limit_s")]
    pub limit: Seconds,
    /// How many of this user's remembered jobs with a similar name completed.
    pub history: u32,
    #[serde(skip)]
    pub curve: SurvivalCurve,
}

impl RuntimePrediction {
    pub const DEFAULT_PLAN_QUANTILE: f32 = 0.8;

    /// The time that the job stays within with probability `quantile`.
    pub fn plan_at(&self, quantile: f32) -> Seconds {
        self.curve.quantile(quantile).min(self.limit)
    }
}

/// The chance that a job is still running after each of some rising times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurvivalCurve {
    pub seconds: [f32; Self::POINTS],
    pub still_running: [f32; Self::POINTS],
}

impl SurvivalCurve {
    pub const POINTS: usize = 12;

    /// The curve of a job that is known to run for exactly `runtime`.
    pub fn certain(runtime: Seconds) -> Self {
        Self { seconds: [runtime.0 as f32; Self::POINTS], still_running: [0.0; Self::POINTS] }
    }

    /// The last point: the job's own limit, or a far time if it has none.
    pub fn end(&self) -> Seconds {
        Seconds(self.seconds[Self::POINTS - 1] as u32)
    }

    pub fn quantile(&self, quantile: f32) -> Seconds {
        let rest = 1.0 - quantile;
        let seconds = match self.still_running.iter().position(|&chance| chance <= rest) {
            None => self.seconds[Self::POINTS - 1],
            Some(0) => self.seconds[0],
            Some(after) => {
                let (low, high) = (self.seconds[after - 1], self.seconds[after]);
                let (above, below) = (self.still_running[after - 1], self.still_running[after]);
                low * (high / low).powf((above - rest) / (above - below))
            }
        };
        Seconds((seconds.ceil() as u32).max(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FailurePrediction {
    /// The chance of FAILED or OUT_OF_MEMORY rather than COMPLETED.
    #[serde(rename = "failure_probability")]
    pub probability: f32,
    /// Whether `probability` reaches the threshold that training picked for its stated precision.
    pub flagged: bool,
    /// The chance that the job is killed at its own limit.
    pub timeout_probability: f32,
    pub reason: Reason,
    /// How long this user's similar failed jobs ran, if there are any.
    #[serde(rename = "fails_after_s")]
    pub fails_after: Option<Seconds>,
    /// How soon the job gives its CPUs back, however it ends: the harmonic mean of its elapsed time, counted as at
    /// least [`Self::BRIEF`]. Bounded slowdown weighs a job's wait by the inverse of this.
    #[serde(rename = "leaves_after_s")]
    pub leaves_after: Seconds,
}

impl FailurePrediction {
    pub const BRIEF: Seconds = Seconds(10);
}

/// What a failure probability rests on. It cites only the submitting user's own jobs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Reason {
    pub basis: Basis,
    /// How many recent jobs were looked at, and how they ended. `failed` includes `out_of_memory`.
    pub ended: u8,
    pub failed: u8,
    pub out_of_memory: u8,
    pub timed_out: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[default]
    NoHistory,
    SimilarJobs,
    AllJobsOfUser,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let similar = match self.basis {
            Basis::NoHistory => return f.write_str("no earlier jobs of this user are known"),
            Basis::SimilarJobs => "similar ",
            Basis::AllJobsOfUser => "",
        };
        let plural = if self.ended == 1 { "" } else { "s" };
        write!(f, "{} of the last {} {similar}job{plural} failed", self.failed, self.ended)?;
        if self.out_of_memory > 0 {
            write!(f, " ({} out of memory)", self.out_of_memory)?;
        }
        if self.timed_out > 0 {
            write!(f, ", {} hit the time limit", self.timed_out)?;
        }
        Ok(())
    }
}

/// One of the user's own ended jobs that stands behind a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PastJob {
    pub job: JobId,
    pub ended: Timestamp,
    #[serde(rename = "runtime_s")]
    pub runtime: Seconds,
    pub outcome: Outcome,
}
