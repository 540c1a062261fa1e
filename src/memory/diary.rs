//! One user's latest and most varied jobs in detail, so that each can be weighed by how near it is to a new request.

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{DELAY, Moment};
use crate::event::Outcome;
use crate::math::likeness;
use crate::request::JobRequest;

const ENDED_JOBS: usize = 52;
const UNFINISHED_JOBS: usize = 8;
pub const DIARY_JOBS: usize = ENDED_JOBS + UNFINISHED_JOBS;
/// So many of the last ended jobs stay, however alike they are.
const ALWAYS_KEPT: usize = 12;
/// How much any later job covers an earlier one, where an exact repeat covers 1 more.
const AGEING: f32 = 0.1;

/// A submission: what it asked for, and what its user had been doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    pub submitted: Moment,
    /// In seconds; the highest value if there is none.
    pub limit: u32,
    pub cpus: u32,
    /// One bit for each pair of neighbouring characters in the name.
    pub name: [u32; 2],
    /// The seconds since the previous submission, the last end and the start of the youngest running job; 0 for none.
    pub submit_gap: u32,
    pub end_gap: u32,
    pub running_for: u32,
    pub last_elapsed: u32,
    /// Digests of everything that this and the previous submission asked for.
    pub asked: u16,
    pub asked_before: u16,
}

impl Sketch {
    /// The share of their character pairs that two names have in common.
    pub fn name_likeness(&self, other: &Self) -> f32 {
        let [a, b] = [self.name, other.name].map(|[low, high]| u64::from(high) << 32 | u64::from(low));
        (a & b).count_ones() as f32 / (a | b).count_ones() as f32
    }

    /// 1 for the same request, and far less for each of name, limit and CPUs that differs.
    #[inline(always)]
    pub fn likeness(&self, other: &Self) -> f32 {
        let near = |a: u32, b: u32| if a == b { 1.0 } else { 0.1 + 0.3 * likeness(a as f32, b as f32) };
        let rest = if self.asked == other.asked { 1.0 } else { 0.7 };
        let name = 0.05 + 0.95 * self.name_likeness(other).powi(4);
        rest * near(self.limit, other.limit) * near(self.cpus, other.cpus) * name
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EndedJob {
    pub sketch: Sketch,
    pub ended: Moment,
    pub elapsed: u32,
    pub outcome: Outcome,
    /// Grows with each later end, most with one that repeats this job's request and time.
    pub covered: f32,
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
    /// Leaves out what is too recent to have been known at `submitted`, so that a job is sketched alike when
    /// it is predicted and when its submission arrives.
    pub fn sketch(&self, request: &JobRequest, asked: u16, submitted: Moment) -> Sketch {
        let known = submitted.saturating_sub(DELAY.0);
        let previous = self.submissions.iter().rfind(|submission| submission.0 <= known);
        let last_end = self.ended.iter().rfind(|job| job.ended <= known);
        let just_ended = self.ended.iter().rev().take_while(|job| job.ended > known);
        let starts = just_ended.map(|job| job.ended.saturating_sub(job.elapsed));
        let starts = starts.chain(self.unfinished.iter().map(|job| job.started));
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
            running_for: starts.filter(|start| (1..=known).contains(start)).max().map_or(0, |start| submitted - start),
            last_elapsed: last_end.map_or(0, |job| job.elapsed),
            asked,
            asked_before: previous.map_or(0, |previous| previous.1),
        }
    }

    pub fn submit(&mut self, job: UnfinishedJob) {
        // A burst must not push out the last submission before it, so times this close share a place.
        let now = job.sketch.submitted;
        if self.submissions.iter().rev().nth(1).is_some_and(|earlier| now.saturating_sub(earlier.0) < DELAY.0 / 3) {
            self.submissions.pop();
        }
        if self.submissions.is_full() {
            self.submissions.remove(0);
        }
        self.submissions.push((now, job.sketch.asked));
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

    /// The job that later ones have covered most makes room, so that a burst does not push out a user's other habits.
    pub fn record(&mut self, job: EndedJob) {
        for old in &mut self.ended {
            let says_less = old.outcome == Outcome::Completed && job.outcome != Outcome::Completed;
            let repeats = old.sketch.likeness(&job.sketch) * likeness(old.elapsed as f32, job.elapsed as f32);
            old.covered += AGEING + repeats * if says_less { 0.3 } else { 1.0 };
        }
        if self.ended.is_full() {
            let most = (0..ENDED_JOBS - ALWAYS_KEPT).max_by_key(|&at| self.ended[at].covered.to_bits());
            self.ended.remove(most.unwrap_or(0));
        }
        self.ended.push(job);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_does_not_push_out_an_older_habit() {
        let mut diary = Diary::default();
        let runs = [(&b"fold"[..], 7000)].into_iter().chain([(&b"scan"[..], 20); 200]);
        for ((name, elapsed), ended) in runs.zip(1..) {
            let sketch = diary.sketch(&JobRequest { name, ..Default::default() }, name[0].into(), ended);
            diary.record(EndedJob { sketch, ended, elapsed, outcome: Outcome::Completed, covered: 0.0 });
        }
        assert!(diary.ended.is_full());
        assert_eq!([diary.ended[0].elapsed, diary.ended[ENDED_JOBS - 1].ended], [7000, 201]);
    }
}
