//! Schedulers over plain tasks. They know nothing of histories or models: an [`Advisor`] brings those in.

mod easy;
mod engine;
mod ordered;
mod running;
mod slurm;

use spredict::{Seconds, Timestamp};

pub use easy::replay_easy;
pub use ordered::{Order, replay_in_order};
pub use slurm::{Association, replay_slurm};

/// What Slurm plans with for a job that has no limit.
const NO_LIMIT: Seconds = Seconds(365 * 86_400);

/// A job as a scheduler sees it. Every replay takes tasks in order of submission, and panics on one that is wider than
/// the CPUs that it may use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Task {
    pub submitted: Timestamp,
    pub cpus: u32,
    /// Hidden from the scheduler until the task ends.
    pub runtime: Seconds,
    pub limit: Option<Seconds>,
    /// An index into the site's partitions.
    pub partition: Option<usize>,
    /// Tasks that rise and fall in the queue together: those of one association, or of one array.
    pub group: usize,
}

/// What a task is given at its submission. The default leaves it as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Advice {
    /// A time to plan with, which the task may outrun.
    pub estimate: Option<Seconds>,
    /// A new limit, at which the task is killed.
    pub limit: Option<Seconds>,
    /// The task queues as if it had already waited this long.
    pub head_start: Seconds,
}

/// Advises on each task, and hears what becomes of it. Calls come in order of time; `task` is an index.
pub trait Advisor {
    fn advise(&mut self, task: usize, now: Timestamp) -> Advice;
    fn started(&mut self, _task: usize, _now: Timestamp) {}
    fn ended(&mut self, _task: usize, _run: Run) {}
}

impl<F: FnMut(usize) -> Advice> Advisor for F {
    fn advise(&mut self, task: usize, _now: Timestamp) -> Advice {
        self(task)
    }
}

/// When a task ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub started: Timestamp,
    /// Less than the task's runtime if it was killed.
    pub elapsed: Seconds,
}

impl Run {
    pub fn ended(self) -> Timestamp {
        self.started.plus(self.elapsed)
    }
}

/// How a scheduler uses estimates. The default is what Slurm does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub correction: Correction,
    /// Backfill tries the shortest task first, instead of the one with the highest priority.
    pub shortest_first: bool,
}

/// What is expected of a task that has outrun its estimate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Correction {
    /// It will use half of what remains to its limit.
    #[default]
    HalfWay,
    /// It will overrun by 1 minute, then 5, 15, 30 and so on, up to its limit.
    Steps,
}

/// A task's request once advice has been applied.
#[derive(Clone, Copy, Debug, Default)]
struct Booking {
    cpus: u32,
    estimate: Seconds,
    limit: Seconds,
    head_start: Seconds,
}

impl Booking {
    fn new(task: &Task, advice: Advice) -> Self {
        let limit = advice.limit.or(task.limit).unwrap_or(NO_LIMIT);
        let estimate = advice.estimate.map_or(limit, |estimate| estimate.min(limit)).max(Seconds(1));
        Self { cpus: task.cpus, estimate, limit, head_start: advice.head_start }
    }
}
