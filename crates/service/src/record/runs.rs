//! How far the journal has followed each run.

use std::collections::HashMap;

use spredict::{EventKind, JobEvent, JobId, Timestamp};
use spredict_history::Job;

/// Ended runs are forgotten by number and not by age, which a clock step could fake.
const ENDED_RUNS_KEPT: usize = if cfg!(test) { 64 } else { 400_000 };

/// One run of a job: a requeued job gets a new submit time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    pub job: JobId,
    pub submitted: Timestamp,
}

impl From<&JobEvent<'_>> for Run {
    fn from(event: &JobEvent) -> Self {
        Self { job: event.job, submitted: event.submitted }
    }
}

impl From<&Job> for Run {
    fn from(job: &Job) -> Self {
        Self { job: job.id, submitted: job.submitted }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Submitted,
    Started,
    Ended,
}

#[derive(Default)]
pub struct Runs {
    open: HashMap<Run, Stage>,
    ended: HashMap<Run, Timestamp>,
    /// Of a run that is not known, events up to this time may have been recorded and forgotten.
    forgotten: Timestamp,
    newest: Timestamp,
}

impl Runs {
    pub fn stage(&self, run: Run) -> Option<Stage> {
        self.open.get(&run).copied().or_else(|| self.ended.get(&run).map(|_| Stage::Ended))
    }

    pub fn open(&self) -> impl Iterator<Item = Run> {
        self.open.keys().copied()
    }

    /// The time of the newest event that is not in the future; zero if there is none.
    pub fn newest(&self) -> Timestamp {
        self.newest
    }

    /// Notes the event, and returns whether it is new.
    pub(super) fn admit(&mut self, event: &JobEvent) -> bool {
        let run = Run::from(event);
        let stage = match event.kind {
            EventKind::Submitted => Stage::Submitted,
            EventKind::Started => Stage::Started,
            EventKind::Ended { .. } => Stage::Ended,
        };
        if self.stage(run).map_or(event.at <= self.forgotten, |known| stage <= known) {
            return false;
        }
        if event.at > self.newest && event.at <= Timestamp::now() {
            self.newest = event.at;
        }
        if stage == Stage::Ended {
            self.open.remove(&run);
            self.ended.insert(run, event.at);
            self.forget_oldest();
        } else {
            self.open.insert(run, stage);
        }
        true
    }

    pub(super) fn forget_up_to(&mut self, time: Timestamp) {
        self.forgotten = self.forgotten.max(time);
        self.ended.retain(|_, ended| *ended > time);
    }

    fn forget_oldest(&mut self) {
        if self.ended.len() >= 2 * ENDED_RUNS_KEPT {
            let mut ends: Vec<_> = self.ended.values().copied().collect();
            self.forget_up_to(*ends.select_nth_unstable(ENDED_RUNS_KEPT).1);
        }
    }
}
