//! What to do about one job: a pure function of the job, its entry and the cluster.

use spredict::controller::admin_comment::{self, Change, Mark};
use spredict::controller::{Config, Facts, Mode, TimeLimit};
use spredict::{Minutes, Timestamp};

use super::ledger::Entry;
use super::update::Update;
use crate::queue::{Phase, Queue, QueuedJob};

/// Slurm prints no limit longer than a year, so the steps end before that.
const LONGEST_STEP: Minutes = Minutes(300 * 24 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Guarding,
    /// The service is stopping, so nothing may be left that depends on it.
    Leaving,
    /// Everything is undone.
    Off,
}

pub(super) struct Situation<'a> {
    pub queue: &'a Queue,
    /// `None` if the controller gave the queue but not these. Limits are extended all the same.
    pub facts: Option<&'a Facts>,
    pub config: &'a Config,
    pub stance: Stance,
}

impl Situation<'_> {
    pub fn plan(&self, job: &QueuedJob, entry: &Entry) -> Option<Update> {
        if matches!(job.phase, Phase::Leaving | Phase::Ended) {
            return None;
        }
        let (waits, off) = (job.phase == Phase::Pending, self.stance == Stance::Off);
        let mut left = entry.mark;
        let original = left.limit.map_or(job.limit(), |fill| fill.was);
        let all_goes = off || self.meets_reservation(job, original) || (waits && self.is_disowned(job));
        let limit = left.limit.and_then(|fill| {
            let wanted = match job.phase {
                _ if all_goes || self.stance == Stance::Leaving || self.has_grace_time(job) => entry.ceiling,
                Phase::Running { end: Some(end) } => {
                    next_step(fill.to, end, self.queue.at, self.config.service.extend_ahead)?.min(entry.ceiling)
                }
                _ => return None,
            };
            (wanted > fill.to.into()).then_some(wanted)
        });
        if let Some(limit) = limit {
            left.limit = limit.minutes().filter(|_| limit < original).map(|to| Change { to, was: original });
        }
        let estimate_goes = || all_goes || limit.is_some() || self.cuts_limits() || self.exceeds_bounds(job, original);
        // Slurm ignores a new `time_min` unless the job waits.
        let time_min = left.time_min.take_if(|_| waits && (off || entry.mark.estimate().is_some() && estimate_goes()));
        let nudge_goes = || self.is_disowned(job) || entry.mark.outgrew_nudge(job.job.cpus, original);
        let site_factor = left.site_factor.take_if(|_| off || waits && nudge_goes());
        (left != entry.mark).then(|| Update {
            limit,
            time_min: time_min.map(|change| change.was).filter(|&was| limit.unwrap_or(job.limit()) >= was.into()),
            site_factor: site_factor.map(|change| change.was),
            admin_comment: comment_with(job, &left),
            left,
        })
    }

    /// Whether backfill would now take an estimate for the job's real limit.
    pub fn cuts_limits(&self) -> bool {
        self.facts.is_some_and(|facts| facts.scheduler.soft_limits().is_err())
    }

    fn exceeds_bounds(&self, job: &QueuedJob, limit: TimeLimit) -> bool {
        self.longest_limit(job).is_some_and(|longest| limit > longest)
    }

    pub fn meets_reservation(&self, job: &QueuedJob, limit: TimeLimit) -> bool {
        // Once the service has left, nobody looks again, however long the job waits.
        let reach = if self.stance == Stance::Leaving { TimeLimit::Unlimited } else { limit };
        let (partitions, from) = (self.queue.name(job.partitions), job.job.started.unwrap_or(self.queue.at));
        job.in_reservation || self.facts.and_then(|facts| facts.reservation_in_reach(partitions, reach, from)).is_some()
    }

    /// Whether the configuration has since taken the job out of spredict's hands.
    fn is_disowned(&self, job: &QueuedJob) -> bool {
        let name = |text| self.queue.name(text);
        self.config.settings(name(job.partitions)).mode == Mode::Watch
            || self.config.exclude.covers(name(job.job.user), name(job.job.account), name(job.job.qos))
    }
}

/// The limit for a job that would be killed at `end`, if that is within `ahead`: twice as much, and at least enough
/// to leave it twice `ahead`.
fn next_step(limit: Minutes, end: Timestamp, now: Timestamp, ahead: Minutes) -> Option<TimeLimit> {
    if end.since(now) > ahead.seconds() {
        return None;
    }
    let missing = now.plus(ahead.seconds()).plus(ahead.seconds()).since(end).ceil_minutes();
    let step = Minutes(limit.0.saturating_add(limit.max(missing).0));
    Some((step <= LONGEST_STEP).then_some(step).into())
}

/// `None` if another tool's bytes could not be handed back unchanged.
fn comment_with(job: &QueuedJob, mark: &Mark) -> Option<String> {
    str::from_utf8(&job.admin_comment).ok().map(|comment| admin_comment::replace(comment, mark))
}
