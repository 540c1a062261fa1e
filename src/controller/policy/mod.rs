//! The policy: pure functions from a job and its prediction to what the plugin changes. Every doubt changes nothing.

mod advice;
mod head_start;
mod modify;
mod skip;
#[cfg(test)]
mod tests;

pub use advice::{LIKELY_TIMEOUT, Warnings};
pub use head_start::head_start;
pub use modify::{Update, UpdateDecision, decide_update};
pub use skip::Skip;

use super::admin_comment::{Change, Mark, cpu_minutes};
use super::{Config, Exclusions, Job, JobKind, Mode, Scheduler, Settings, TimeLimit};
use crate::live::ServiceState;
use crate::prediction::{Prediction, RuntimePrediction};
use crate::units::{Minutes, Seconds, Timestamp};

/// The largest site factor that Slurm takes.
const MAX_SITE_FACTOR: i32 = i32::MAX - 2;

/// What a decision rests on, besides the job and its prediction.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub config: &'a Config,
    pub scheduler: Scheduler,
    pub service: ServiceState,
    pub now: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub fill: Result<Fill, Skip>,
    /// For `time_min`.
    pub estimate: Result<Minutes, Skip>,
    pub nudge: Result<Nudge, Skip>,
    /// The user's own `--time-min`, if it is to be cleared.
    pub cleared_time_min: Option<Minutes>,
    pub warnings: Warnings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fill {
    pub limit: Minutes,
    pub original: TimeLimit,
    /// How many completed jobs stand behind it.
    pub history: u32,
    pub guarded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nudge {
    pub head_start: Seconds,
    pub site_factor: Change<i32>,
    pub cpu_minutes: Option<u64>,
}

impl Decision {
    pub(super) fn leave(reason: Skip) -> Self {
        let warnings = Warnings::default();
        Self { fill: Err(reason), estimate: Err(reason), nudge: Err(reason), cleared_time_min: None, warnings }
    }

    /// Every change to the job.
    pub fn mark(&self) -> Mark {
        let estimate = self.estimate.ok().map(|to| Change { to, was: Minutes(0) });
        Mark {
            limit: self.fill.ok().map(|fill| Change { to: fill.limit, was: fill.original }),
            time_min: estimate.or(self.cleared_time_min.map(|was| Change { to: Minutes(0), was })),
            site_factor: self.nudge.ok().map(|nudge| nudge.site_factor),
            nudged_cpu_minutes: self.nudge.ok().and_then(|nudge| nudge.cpu_minutes),
        }
    }
}

pub fn decide(job: &Job, prediction: &Prediction, context: &Context) -> Decision {
    let policy = Policy { job, prediction, context, settings: context.config.settings(job.partition) };
    match policy.acting() {
        Ok(()) => {}
        // Being new must not be a way past limits.
        Err(Skip::UnknownUser) if context.config.exclude == Exclusions::default() => {
            return Decision { cleared_time_min: policy.cleared_time_min(), ..Decision::leave(Skip::UnknownUser) };
        }
        Err(reason) => return Decision::leave(reason),
    }
    let fill = policy.fill();
    let warns = !context.service.back_off.warnings;
    Decision {
        fill,
        estimate: policy.estimate(fill.ok()),
        nudge: policy.nudge(),
        cleared_time_min: policy.cleared_time_min(),
        warnings: if warns { Warnings::of(job, prediction, context) } else { Warnings::default() },
    }
}

/// The time for backfill to plan with, if that is less than `limit`.
pub fn estimate(settings: &Settings, runtime: &RuntimePrediction, limit: Minutes) -> Option<Minutes> {
    let estimate = runtime.plan_at(settings.plan_quantile).ceil_minutes().max(Minutes(1));
    (estimate < limit).then_some(estimate)
}

impl Context<'_> {
    /// Whether the plugin may change any job at all.
    pub fn acting(&self) -> Result<(), Skip> {
        Skip::Off.when(self.service.off)?;
        // A later plugin could move the job or lower its limit, which voids every check made here.
        Skip::NotLastPlugin.unless(self.scheduler.last_plugin)
    }
}

struct Policy<'a> {
    job: &'a Job<'a>,
    prediction: &'a Prediction,
    context: &'a Context<'a>,
    settings: Settings,
}

impl Policy<'_> {
    fn acting(&self) -> Result<(), Skip> {
        let Self { job, context, .. } = self;
        Skip::NotEnabled.when(self.settings.mode == Mode::Watch)?;
        context.acting()?;
        Skip::UnknownUser.when(job.submission.user.is_empty())?;
        Skip::Excluded.when(context.config.exclude.covers(job.submission.user, &job.account, &job.qos))
    }

    fn fill(&self) -> Result<Fill, Skip> {
        let (submission, runtime, service) = (&self.job.submission, &self.prediction.runtime, self.context.service);
        Skip::NotEnabled.unless(self.settings.mode == Mode::Fill)?;
        Skip::OwnLimit.when(submission.time_limit.is_some())?;
        Skip::Interactive.when(submission.kind == JobKind::Interactive)?;
        // The signal fires once, ahead of the first end, however often the guard extends the job.
        Skip::Signalled.when(submission.signalled)?;
        Skip::NoGuard.unless(service.guard_alive || self.context.config.fill_without_guard)?;
        Skip::BackedOff.when(service.back_off.fills)?;
        let original = self.limit_that_clears_everything()?;
        // Slurm lets nobody extend a job that is being preempted, so a filled limit could cut its grace short.
        Skip::GraceTime.when(self.job.bounds().flatten().any(|bounds| bounds.has_grace_time))?;
        Skip::WeakHistory.when(runtime.history < self.settings.fill_min_history)?;
        let limit = runtime.limit.ceil_minutes().max(self.settings.fill_min);
        Skip::NoGain.unless(TimeLimit::from(limit) < original)?;
        Ok(Fill { limit, original, history: runtime.history, guarded: service.guard_alive })
    }

    fn estimate(&self, fill: Option<Fill>) -> Result<Minutes, Skip> {
        Skip::NotEnabled.unless(self.settings.estimates)?;
        self.context.scheduler.soft_limits()?;
        Skip::BackedOff.when(self.context.service.back_off.estimates)?;
        self.limit_that_clears_everything()?;
        Skip::NoReserveQos.when(self.job.bounds().flatten().any(|bounds| bounds.no_reserve))?;
        // Without a limit in the job's record, backfill restores "unset" as its limit, some 8,000 years.
        let recorded = self.job.submission.time_limit.or_else(|| self.job.first_partition()?.default_time);
        let limit = fill.map(|fill| fill.limit).or(recorded.and_then(TimeLimit::minutes)).ok_or(Skip::NoLimit)?;
        estimate(&self.settings, &self.prediction.runtime, limit).ok_or(Skip::NoGain)
    }

    /// Slurm checks a job against the shorter time that we give it. So we check the original limit in its place.
    fn limit_that_clears_everything(&self) -> Result<TimeLimit, Skip> {
        let Self { job, context, .. } = self;
        let submission = &job.submission;
        self.can_be_undone()?;
        Skip::Heterogeneous.when(submission.heterogeneous)?;
        Skip::Deadline.when(submission.deadline.is_some())?;
        Skip::OwnTimeMin.when(submission.time_min.is_some())?;
        Skip::Reservation.when(submission.in_reservation)?;
        Skip::StaleFacts.unless(job.facts.is_fresh(context.now, context.config.facts_max_age_minutes))?;
        // DefaultTime may have changed. Slurm counts whole seconds, so facts of the same second may be the older.
        // A change that seems to lie ahead was made before the clock stepped back, and so before fresh facts.
        let since_facts = job.facts.gathered..=context.now;
        let outdated = submission.partitions_changed.is_some_and(|changed| since_facts.contains(&changed));
        Skip::PartitionsChanged.when(submission.time_limit.is_none() && outdated)?;
        Skip::AmbiguousLimit.when(submission.time_limit.is_none() && job.bounds().nth(1).is_some())?;
        let limit = job.original_limit().ok_or(Skip::UnknownBounds)?;
        for bounds in job.bounds() {
            let bounds = bounds.ok_or(Skip::UnknownBounds)?;
            Skip::OverBound.when(limit > bounds.longest)?;
            Skip::Metered.when(bounds.metered)?;
        }
        // A job may wait for any length of time, and only the service looks at it again.
        let reach = if context.service.guard_alive { limit } else { TimeLimit::Unlimited };
        Skip::Reservation.when(job.facts.reservation_in_reach(job.partition, reach, context.now).is_some())?;
        Ok(limit)
    }

    fn can_be_undone(&self) -> Result<(), Skip> {
        Skip::Cron.when(self.job.submission.kind == JobKind::Cron)?;
        Skip::Federated.when(self.job.facts.federated)
    }

    fn nudge(&self) -> Result<Nudge, Skip> {
        let scheduler = &self.context.scheduler;
        Skip::NotEnabled.when(self.settings.head_start == Seconds(0))?;
        scheduler.age_overtakes(self.settings.head_start)?;
        Skip::BackedOff.when(self.context.service.back_off.estimates)?;
        self.can_be_undone()?;
        let partition_cpus = self.job.first_partition().ok_or(Skip::UnknownBounds)?.cpus;
        let request = self.job.request();
        let head_start = head_start(&self.settings, &request, self.prediction, partition_cpus);
        let was = self.job.submission.site_factor;
        let to = was.saturating_add_unsigned(scheduler.priority_of(head_start)).min(MAX_SITE_FACTOR);
        Skip::NoGain.unless(to > was)?;
        Ok(Nudge {
            head_start,
            site_factor: Change { to, was },
            cpu_minutes: cpu_minutes(request.cpus, request.time_limit.into()),
        })
    }

    /// With soft limits, Slurm checks a user's `--time-min` against its bounds and then grants the full limit.
    fn cleared_time_min(&self) -> Option<Minutes> {
        let Self { job, context, .. } = self;
        let time_min = job.submission.time_min?;
        // Padding its lists must not be a job's way past limits.
        let over_bound = job.has_too_many_pairs()
            || job.original_limit().zip(job.longest_limit()).is_some_and(|(limit, longest)| limit > longest);
        // With a deadline it keeps its old meaning, and Slurm may refuse the job without it.
        let needed = job.submission.deadline.is_some() && !over_bound;
        let allowed = context.config.allow_user_time_min || context.scheduler.soft_limits().is_err();
        (!allowed && !needed).then_some(time_min)
    }
}
