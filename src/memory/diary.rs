//! One user's latest jobs in detail, so that each can be weighed by how near it is to a new request.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{DELAY, Moment};
use crate::event::Outcome;
use crate::request::JobRequest;

const ENDED_JOBS: usize = 40;
const UNFINISHED_JOBS: usize = 8;
pub const DIARY_JOBS: usize = ENDED_JOBS + UNFINISHED_JOBS;

/// A submission: what it asked for, and what its user had been doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    pub submitted: Moment,
    /// In seconds; the highest value if there is none.
    pub limit: u32,
    pub cpus: u32,
    /// One bit for each pair of neighbouring characters in the name.
    pub name: [u32; 2],
    /// The seconds since the previous submission and since the last end; 0 if there was none.
    pub submit_gap: u32,
    pub end_gap: u32,
    pub last_elapsed: u32,
    /// Digests of everything that this and the previous submission asked for.
    pub asked: u16,
    pub asked_before: u16,
    pub unfinished: u8,
}

impl Sketch {
    /// The share of their character pairs that two names have in common.
    pub fn name_likeness(&self, other: &Self) -> f32 {
        let [a, b] = [self.name, other.name].map(|[low, high]| u64::from(high) << 32 | u64::from(low));
        (a & b).count_ones() as f32 / (a | b).count_ones() as f32
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EndedJob {
    pub sketch: Sketch,
    pub ended: Moment,
    pub elapsed: u32,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct UnfinishedJob {
    pub sketch: Sketch,
    /// Zero while it waits.
    pub started: Moment,
    pub run: u32,
}

/// Both lists are oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Diary {
    pub ended: ArrayVec<EndedJob, ENDED_JOBS>,
    pub unfinished: ArrayVec<UnfinishedJob, UNFINISHED_JOBS>,
    /// The last few distinct times of submission, each with what was asked for.
    submissions: ArrayVec<(Moment, u16), 8>,
}

impl Diary {
    /// Leaves out what is too recent to have been known at `submitted`, so that a job is sketched the same way when
    /// it is predicted and when its submission arrives.
    pub fn sketch(&self, request: &JobRequest, asked: u16, submitted: Moment) -> Sketch {
        let known = submitted.saturating_sub(DELAY.0);
        let previous = self.submissions.iter().rfind(|submission| submission.0 <= known);
        let last_end = self.ended.iter().rfind(|job| job.ended <= known);
        let (mut name, mut before) = ([1, 0], 0);
        for byte in super::scope::accounted_bytes(request.name).map(u32::from) {
            let bit = (before << 8 | byte).wrapping_mul(0x9e37_79b1) >> 26;
            name[bit as usize / 32] |= 1 << (bit % 32);
            before = byte;
        }
        Sketch {
            submitted,
            limit: request.time_limit.map_or(u32::MAX, |limit| limit.seconds().0),
            cpus: request.cpus.max(1),
            name,
            submit_gap: previous.map_or(0, |previous| submitted - previous.0),
            end_gap: last_end.map_or(0, |job| submitted - job.ended),
            last_elapsed: last_end.map_or(0, |job| job.elapsed),
            asked,
            asked_before: previous.map_or(0, |previous| previous.1),
            unfinished: self.unfinished.iter().filter(|job| job.sketch.submitted <= known).count() as u8,
        }
    }

    pub fn submit(&mut self, job: UnfinishedJob) {
        // A burst must not push out the last submission before it, so times this close share a place.
        let now = job.sketch.submitted;
        if self.submissions.iter().rev().nth(1).is_some_and(|earlier| now.saturating_sub(earlier.0) < DELAY.0 / 3) {
            self.submissions.pop();
        }
        push_out_oldest(&mut self.submissions, (now, job.sketch.asked));
        self.follow(job);
    }

    /// Waiting jobs say less than running ones, so they make room first.
    pub fn follow(&mut self, job: UnfinishedJob) {
        self.forget(job.run);
        if self.unfinished.is_full() {
            let drop_running = self.unfinished.iter().filter(|job| job.started > 0).count() > UNFINISHED_JOBS - 2;
            self.unfinished
                .remove(self.unfinished.iter().position(|job| (job.started > 0) == drop_running).unwrap_or(0));
        }
        self.unfinished.push(job);
    }

    pub fn forget(&mut self, run: u32) {
        self.unfinished.retain(|job| job.run != run);
    }

    pub fn record(&mut self, job: EndedJob) {
        push_out_oldest(&mut self.ended, job);
    }
}

fn push_out_oldest<T, const N: usize>(list: &mut ArrayVec<T, N>, item: T) {
    if list.is_full() {
        list.remove(0);
    }
    list.push(item);
}
