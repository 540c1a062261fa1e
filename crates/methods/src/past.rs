//! The part of a history that a method may learn from.

use spredict::{JobEvent, Outcome, Seconds, Timestamp};
use spredict_history::{History, Job};
use spredict_train::{DELAY, MIN_COMPLETED_JOBS, Timeline, jobs_from};

use crate::error::{Result, need};
use crate::sampling::newest;

pub type Completed<'a> = (&'a Job, Seconds);

#[derive(Clone, Copy)]
pub struct Past<'a> {
    pub history: &'a History,
    pub before: Timestamp,
}

impl<'a> Past<'a> {
    pub fn whole(history: &'a History) -> Self {
        Self { history, before: Timestamp(i64::MAX) }
    }

    pub fn first_submit(self) -> Timestamp {
        self.history.jobs().first().map_or(self.before, |job| job.submitted)
    }

    /// The jobs that ran and had ended by then, in order of submission.
    pub fn ended(self) -> impl Iterator<Item = &'a Job> {
        self.history.jobs().iter().filter(move |job| job.ran().is_some_and(|end| end.at < self.before))
    }

    /// The newest `count` jobs that had completed, in order of submission.
    pub fn completed(self, count: usize) -> Result<Vec<Completed<'a>>> {
        let completed = completed(self.ended());
        need(MIN_COMPLETED_JOBS, "completed jobs", completed.len())?;
        Ok(newest(&completed, count).to_vec())
    }

    /// The later jobs that completed, on which a runtime is tested.
    pub fn completed_later(self) -> Result<Vec<Completed<'a>>> {
        let completed = completed(jobs_from(self.history, self.before));
        need(1, "completed job to test on", completed.len())?;
        Ok(completed)
    }
}

fn completed<'a>(jobs: impl IntoIterator<Item = &'a Job>) -> Vec<Completed<'a>> {
    let runtime = |job: &Job| job.ran().filter(|end| end.outcome == Outcome::Completed).map(|end| end.runtime);
    jobs.into_iter().filter_map(|job| Some((job, runtime(job)?))).collect()
}

/// A method's memory, fed with the same delay as in production.
pub struct Replay<'a, M> {
    timeline: Timeline<'a>,
    memory: M,
    observe: fn(&mut M, &JobEvent),
}

impl<'a, M: Default> Replay<'a, M> {
    pub fn new(history: &'a History, observe: fn(&mut M, &JobEvent)) -> Self {
        Self { timeline: Timeline::new(history), memory: M::default(), observe }
    }

    /// The memory at the submission of `job`. Jobs come in order of submission.
    pub fn at(&mut self, job: &Job) -> &M {
        self.timeline.advance_to(job.submitted.minus(DELAY), |event| (self.observe)(&mut self.memory, event));
        &self.memory
    }
}
