//! One period of a history, as tasks for a scheduler.

use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;
use spredict::{JobRequest, Seconds, Timestamp};
use spredict_history::{History, Job, Text};
use spredict_train::{DELAY, Timeline};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::SimulateError;
use crate::scheduler::{Association, Task};
use crate::site::Site;

/// The most by which a perturbed run delays a user's submissions.
const PERTURBATION: Seconds = Seconds(600);

/// Jobs of the period that cannot be replayed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    /// They never started, or had not ended, so their runtime is unknown.
    pub without_runtime: usize,
    /// They ask for more CPUs than the cluster or their partition has.
    pub too_wide: usize,
}

#[derive(Clone)]
pub struct Workload<'a> {
    pub history: &'a History,
    pub start: Timestamp,
    /// First what remains of the jobs that were running at the start, then the jobs that were submitted in the period.
    pub tasks: Vec<Task>,
    /// By task: an index into the history.
    pub jobs: Vec<usize>,
    /// How many tasks were running at the start. They hold CPUs, but are neither predicted nor measured.
    pub carried: usize,
    pub associations: Vec<Association>,
    pub left_out: LeftOut,
    /// The recorded events that have not reached the predictor at the start.
    pub timeline: Timeline<'a>,
}

impl<'a> Workload<'a> {
    /// Uses nothing that happened from `period.end` on. Has at least one task to measure.
    pub fn new(history: &'a History, site: &Site, period: Range<Timestamp>) -> Result<Self, SimulateError> {
        let partitions: HashMap<_, _> =
            site.partitions.iter().map(|partition| partition.name.as_bytes()).zip(0..).collect();
        let mut associations = Associations::default();
        let (mut tasks, mut jobs, mut carried, mut left_out) = (Vec::new(), Vec::new(), 0, LeftOut::default());
        for (index, job) in history.jobs().iter().enumerate().take_while(|(_, job)| job.submitted < period.end) {
            let in_period = job.submitted >= period.start;
            let Some((started, end)) = job.started.zip(job.end.filter(|end| end.at < period.end)) else {
                left_out.without_runtime += usize::from(in_period);
                continue;
            };
            let mut task = Task {
                submitted: job.submitted,
                cpus: job.cpus.max(1),
                runtime: end.runtime,
                limit: job.time_limit.map(|limit| limit.seconds()),
                partition: partitions.get(history.text(job.partition)).copied(),
                group: associations.index_of(job),
            };
            if !in_period {
                associations.charge(&task, started..end.at.min(period.start), period.start, site.priority.half_life);
                if started >= period.start || end.at <= period.start {
                    continue;
                }
                task.submitted = period.start.minus(Seconds(1));
                task.runtime = end.at.since(task.submitted);
                task.limit = task.limit.map(|limit| started.plus(limit).since(task.submitted));
            }
            if task.cpus > task.partition.map_or(site.cpus, |index| site.partitions[index].cpus) {
                left_out.too_wide += usize::from(in_period);
                continue;
            }
            carried += usize::from(!in_period);
            tasks.push(task);
            jobs.push(index);
        }
        if tasks.len() == carried {
            return Err(SimulateError::NothingToReplay(left_out));
        }
        let mut timeline = Timeline::new(history);
        timeline.skip_to(period.start.minus(DELAY));
        let associations = associations.list;
        Ok(Self { history, start: period.start, tasks, jobs, carried, associations, left_out, timeline })
    }

    pub fn job(&self, task: usize) -> &'a Job {
        &self.history.jobs()[self.jobs[task]]
    }

    pub fn request(&self, task: usize) -> JobRequest<'a> {
        self.history.request(self.job(task))
    }

    /// The tasks that were submitted in the period.
    pub fn measured(&self) -> &[Task] {
        &self.tasks[self.carried..]
    }

    /// Run 0 is the workload as recorded. In any other, each user submits everything a few minutes later, which keeps
    /// that user's order and gaps but changes who meets whom in the queue.
    pub fn perturbed(&self, run: u32) -> Self {
        let mut shaken = self.clone();
        if run > 0 {
            let delayed = (self.carried..self.tasks.len()).map(|index| {
                let (task, user) = (self.tasks[index], self.history.text(self.job(index).user));
                let delay = xxh3_64_with_seed(user, run.into()) % u64::from(PERTURBATION.0);
                (Task { submitted: task.submitted.plus(Seconds(delay as u32)), ..task }, self.jobs[index])
            });
            let mut delayed: Vec<_> = delayed.collect();
            delayed.sort_by_key(|(task, _)| task.submitted);
            for (index, (task, job)) in (self.carried..).zip(delayed) {
                (shaken.tasks[index], shaken.jobs[index]) = (task, job);
            }
        }
        shaken
    }
}

#[derive(Default)]
struct Associations {
    list: Vec<Association>,
    indices: HashMap<(Text, Text), usize>,
    accounts: HashMap<Text, usize>,
}

impl Associations {
    fn index_of(&mut self, job: &Job) -> usize {
        *self.indices.entry((job.account, job.user)).or_insert_with(|| {
            let unseen = self.accounts.len();
            self.list.push(Association { account: *self.accounts.entry(job.account).or_insert(unseen), usage: 0.0 });
            self.list.len() - 1
        })
    }

    fn charge(&mut self, task: &Task, ran: Range<Timestamp>, as_of: Timestamp, half_life: Seconds) {
        let mut of_task = Association::default();
        of_task.accrue(task.cpus, ran.end.since(ran.start), half_life);
        of_task.accrue(0, as_of.since(ran.end), half_life);
        self.list[task.group].usage += of_task.usage;
    }
}
