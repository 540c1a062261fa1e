//! What the cluster allows a job where it now is.

use spredict::Seconds;
use spredict::controller::facts::Partition;
use spredict::controller::{Job, Submission, TimeLimit};

use super::Situation;
use crate::queue::QueuedJob;

/// A job that is first seen later than this was missed through an outage or a lost ledger.
const FIRST_POLL: Seconds = Seconds(60);

impl Situation<'_> {
    /// Everything that the job's bounds depend on.
    pub fn place(&self, job: &QueuedJob) -> String {
        [job.partitions, job.job.qos, job.job.account].map(|text| self.queue.name(text)).join(" ")
    }

    pub fn longest_limit(&self, job: &QueuedJob) -> Option<TimeLimit> {
        self.without_limit(job)?.longest_limit()
    }

    /// The limit that the job would get here if it had none.
    pub fn default_limit(&self, job: &QueuedJob) -> Option<TimeLimit> {
        self.without_limit(job)?.original_limit()
    }

    /// Whether `original` was a MaxTime. Slurm leaves such a limit unset, and settles it where and when the job starts.
    pub fn was_unset(&self, job: &QueuedJob, original: TimeLimit) -> bool {
        let gives = |partition: &Partition| partition.default_time.is_none() && partition.max_time == original;
        let is_set_here = self.default_limit(job) == Some(original) && !self.partitions(job).any(gives);
        !is_set_here && self.facts.is_some_and(|facts| facts.partitions.values().any(gives))
    }

    /// Whether a job that is seen for the first time came with `original` from another partition.
    pub fn has_just_moved(&self, job: &QueuedJob, original: TimeLimit) -> bool {
        let gives = |partition: &Partition| partition.default_time.unwrap_or(partition.max_time) == original;
        self.queue.at.since(job.job.submitted) <= FIRST_POLL
            && !self.partitions(job).any(gives)
            && self.facts.is_some_and(|facts| facts.partitions.values().any(gives))
    }

    /// Slurm lets nobody extend a job during its GraceTime.
    pub fn has_grace_time(&self, job: &QueuedJob) -> bool {
        let of_partitions = self.partitions(job).filter_map(|partition| partition.qos.as_deref());
        let known = |name| self.facts?.accounting.as_ref()?.qos.get(name);
        let mut qos = self.queue.name(job.job.qos).split(',').chain(of_partitions).filter_map(known);
        self.partitions(job).any(|partition| partition.has_grace_time) || qos.any(|qos| qos.has_grace_time)
    }

    fn partitions(&self, job: &QueuedJob) -> impl Iterator<Item = &Partition> {
        self.queue.name(job.partitions).split(',').filter_map(|name| self.facts?.partitions.get(name))
    }

    fn without_limit(&self, job: &QueuedJob) -> Option<Job<'_>> {
        let name = |text| self.queue.name(text);
        let submission = Submission {
            user: name(job.job.user),
            account: name(job.job.account),
            qos: name(job.job.qos),
            partition: name(job.partitions),
            ..Submission::default()
        };
        Some(Job::new(submission, self.facts?))
    }
}
