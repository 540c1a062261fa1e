//! What is remembered of the jobs in one scope.

use serde::{Deserialize, Serialize};

use crate::event::{JobId, Outcome};
use crate::units::{Minutes, Seconds};

const RUNTIMES: usize = 16;
/// How many users a track needs before it answers for anyone else.
const CROWD: usize = 3;

/// Unix time in 32 bits, which last until 2106. Zero is never.
pub type Moment = u32;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub job: JobId,
    pub ended: Moment,
    pub runtime: Seconds,
    pub outcome: Outcome,
}

/// A share in which older cases fade.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Rate {
    hits: f32,
    cases: f32,
}

impl Rate {
    fn add(&mut self, hit: bool, weight: f32, fading: f32) {
        let kept = 1.0 - fading * weight;
        *self = Self { hits: self.hits * kept + f32::from(hit) * weight, cases: self.cases * kept + weight };
    }

    /// The share, as if `weight` further cases had the share `prior`.
    pub fn towards(self, prior: f32, weight: f32) -> f32 {
        (self.hits + prior * weight) / (self.cases + weight)
    }
}

/// Arrays and bit sets are newest first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Track {
    /// Of completed jobs only: a job that was cut short says nothing of how long it needed.
    runtimes: [u32; RUNTIMES],
    latest: [Run; 4],
    pub completed: u32,
    pub ended: u32,
    pub failed_bits: u32,
    pub out_of_memory_bits: u32,
    pub timeout_bits: u32,
    pub cancelled_bits: u32,
    /// Failed among the jobs that completed or failed, over the last few hundred.
    pub failures: Rate,
    /// The same, with jobs that end close together counting as one.
    pub failed_sittings: Rate,
    pub longest: Seconds,
    pub last_timeout: Seconds,
    pub last_failure: Seconds,
    /// The share of its limit that the last completed job used; 0 if it had none.
    pub last_share: f32,
    pub last_completed: Moment,
    pub last_submitted: Moment,
    pub waiting: u32,
    pub running: u32,
    /// The starts of a few running jobs. Earlier starts keep their places, so the oldest is among them or near it.
    running_since: [Moment; 4],
    /// Digests of the first few users whose jobs ended here; 0 is a free place.
    users: [u16; CROWD],
}

impl Track {
    pub fn runtimes(&self) -> &[u32] {
        &self.runtimes[..RUNTIMES.min(self.completed as usize)]
    }

    pub fn latest(&self) -> &[Run] {
        &self.latest[..self.latest.len().min(self.ended as usize)]
    }

    pub fn oldest_start(&self) -> Option<Moment> {
        self.running_since.into_iter().filter(|&since| since > 0).min()
    }

    pub fn note_user(&mut self, user: u16) {
        if let Some(place) = self.users.iter_mut().find(|known| [0, user].contains(known)) {
            *place = user;
        }
    }

    /// Whether it holds only this user's jobs, or those of a crowd.
    pub fn may_answer(&self, user: u16) -> bool {
        !self.users.contains(&0) || self.users.iter().all(|known| [0, user].contains(known))
    }

    pub fn enqueue(&mut self, now: Moment) {
        self.waiting = self.waiting.saturating_add(1);
        self.last_submitted = self.last_submitted.max(now);
    }

    pub fn start(&mut self, now: Moment) {
        self.running = self.running.saturating_add(1);
        if let Some(free) = self.running_since.iter_mut().find(|since| **since == 0) {
            *free = now;
        }
    }

    /// Takes a job out of the waiting ones or, if it `started`, out of the running ones.
    pub fn leave(&mut self, started: Option<Moment>) {
        let Some(started) = started else {
            self.waiting = self.waiting.saturating_sub(1);
            return;
        };
        self.running = self.running.saturating_sub(1);
        if let Some(place) = self.running_since.iter_mut().find(|since| **since == started) {
            *place = 0;
        }
    }

    pub fn record(&mut self, run: Run, limit: Option<Minutes>) {
        if run.outcome == Outcome::Completed || run.outcome.is_failure() {
            let pause = run.ended.saturating_sub(self.latest[0].ended) as f32;
            self.failures.add(run.outcome.is_failure(), 1.0, 0.004);
            self.failed_sittings.add(run.outcome.is_failure(), (pause + 30.0) / (pause + 1800.0), 0.03);
        }
        self.latest.rotate_right(1);
        self.latest[0] = run;
        self.ended = self.ended.saturating_add(1);
        let push = |bits: &mut u32, set: bool| *bits = *bits << 1 | u32::from(set);
        push(&mut self.failed_bits, run.outcome.is_failure());
        push(&mut self.out_of_memory_bits, run.outcome == Outcome::OutOfMemory);
        push(&mut self.timeout_bits, run.outcome == Outcome::Timeout);
        push(&mut self.cancelled_bits, run.outcome == Outcome::Cancelled);
        let runtime = run.runtime.max(Seconds(1));
        self.longest = self.longest.max(runtime);
        match run.outcome {
            Outcome::Completed => {
                self.runtimes.copy_within(..RUNTIMES - 1, 1);
                self.runtimes[0] = runtime.0;
                self.completed = self.completed.saturating_add(1);
                self.last_completed = run.ended;
                self.last_share = limit.map_or(0.0, |limit| runtime.0 as f32 / limit.seconds().0.max(1) as f32);
            }
            Outcome::Failed | Outcome::OutOfMemory => {
                self.last_failure = runtime;
            }
            Outcome::Timeout => self.last_timeout = runtime,
            Outcome::Cancelled | Outcome::Interrupted => {}
        }
    }
}
