//! One user's latest jobs in detail, so that they can be weighed by how near they are to a new request.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::Moment;
use crate::event::Outcome;
use crate::request::JobRequest;
use crate::units::Seconds;

pub const ENDED_JOBS: usize = 32;
const UNFINISHED_JOBS: usize = 8;

/// The parts of a request that can be more or less alike.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// In seconds; the highest value if there is none.
    pub limit: u32,
    pub cpus: u32,
    /// One bit for each pair of neighbouring characters in the name.
    pub name: u64,
}

impl Sketch {
    pub fn of(request: &JobRequest) -> Self {
        let (mut name, mut previous) = (1, 0);
        for byte in super::scope::accounted_bytes(request.name) {
            name |= 1 << ((previous << 8 | u32::from(byte)).wrapping_mul(0x9e37_79b1) >> 26);
            previous = byte.into();
        }
        Self { limit: request.time_limit.map_or(u32::MAX, |limit| limit.seconds().0), cpus: request.cpus.max(1), name }
    }

    /// The share of their character pairs that two names have in common.
    pub fn name_likeness(&self, other: &Self) -> f32 {
        (self.name & other.name).count_ones() as f32 / (self.name | other.name).count_ones() as f32
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EndedJob {
    pub sketch: Sketch,
    pub submitted: Moment,
    pub ended: Moment,
    pub runtime: Seconds,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct UnfinishedJob {
    pub sketch: Sketch,
    pub submitted: Moment,
    /// Zero while it waits.
    pub started: Moment,
    pub run: u64,
}

/// Both lists are oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diary {
    pub ended: ArrayVec<EndedJob, ENDED_JOBS>,
    pub unfinished: ArrayVec<UnfinishedJob, UNFINISHED_JOBS>,
}

impl Diary {
    /// Notes a submission or a start. Waiting jobs say less than running ones, so they make room first.
    pub fn follow(&mut self, job: UnfinishedJob) {
        self.forget(job.run);
        if self.unfinished.is_full() {
            let running = self.unfinished.iter().filter(|job| job.started > 0).count();
            let drop_running = running > UNFINISHED_JOBS - 2;
            self.unfinished.remove(self.unfinished.iter().position(|job| (job.started > 0) == drop_running).unwrap_or(0));
        }
        self.unfinished.push(job);
    }

    pub fn forget(&mut self, run: u64) {
        self.unfinished.retain(|job| job.run != run);
    }

    pub fn record(&mut self, job: EndedJob) {
        if self.ended.is_full() {
            self.ended.remove(0);
        }
        self.ended.push(job);
    }
}
