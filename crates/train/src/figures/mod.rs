//! Scores forecasts against what happened.

mod failure;
mod runtime;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use spredict::memory::DELAY;
use spredict::{NameCluster, Outcome, Timestamp};
use spredict_history::{End, History, Job};

use crate::{Forecast, jobs_from};
pub use failure::{CalibrationBin, FailureFigures, PrecisionRecall, Scored};
use runtime::LimitCase;
pub use runtime::{LimitFigures, RuntimeFigures, accuracy};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    #[serde(flatten)]
    pub overall: Scores,
    /// Jobs whose user had no ended job yet.
    pub new_users: Scores,
    /// Jobs whose user had no ended job in their name cluster yet.
    pub new_names: Scores,
    /// The mean of each user's own figures.
    pub per_user: Scores,
}

/// A part is `None` if the method does not predict it, or no job applies.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Scores {
    /// Over completed jobs.
    pub runtime: Option<RuntimeFigures>,
    /// Over completed jobs.
    pub limit: Option<LimitFigures>,
    /// FAILED and OUT_OF_MEMORY against COMPLETED.
    pub failure: Option<FailureFigures>,
    /// TIMEOUT against every other end, for jobs with a limit. "Flagged" means more likely than not.
    pub timeout: Option<FailureFigures>,
}

type Case<'a> = (&'a Job, End, &'a Forecast);

impl Figures {
    /// `forecasts` are for [`jobs_from`] `split`.
    pub fn of(history: &History, split: Timestamp, forecasts: &[Forecast]) -> Self {
        let cases =
            || jobs_from(history, split).iter().zip(forecasts).filter_map(|(job, it)| Some((job, job.ran()?, it)));
        let mut by_user: BTreeMap<_, Vec<Case>> = BTreeMap::new();
        cases().for_each(|case| by_user.entry(history.text(case.0.user)).or_default().push(case));
        let users: Vec<_> = by_user.into_values().map(|cases| Scores::of(&cases)).collect();
        let first_timers = |group: &dyn Fn(&Job) -> NameCluster| {
            let mut first_ends = HashMap::new();
            for (job, end) in history.jobs().iter().filter_map(|job| Some((job, job.ran()?))) {
                let first = first_ends.entry((job.user, group(job))).or_insert(end.at);
                *first = end.at.min(*first);
            }
            let is_first = |(job, ..): &Case| first_ends[&(job.user, group(job))] > job.submitted.minus(DELAY);
            Scores::of(&cases().filter(is_first).collect::<Vec<_>>())
        };
        Self {
            overall: Scores::of(&cases().collect::<Vec<_>>()),
            new_users: first_timers(&|_| NameCluster::default()),
            new_names: first_timers(&|job| NameCluster::cached(history.text(job.name))),
            per_user: Scores {
                runtime: RuntimeFigures::averaged(&Vec::from_iter(users.iter().flat_map(|user| &user.runtime))),
                failure: FailureFigures::averaged(&Vec::from_iter(users.iter().flat_map(|user| &user.failure))),
                ..Scores::default()
            },
        }
    }
}

impl Scores {
    /// The figures of any jobs, each beside its forecast.
    pub fn of_jobs(jobs: &[Job], forecasts: &[Forecast]) -> Self {
        Self::of(&Vec::from_iter(jobs.iter().zip(forecasts).filter_map(|(job, it)| Some((job, job.ran()?, it)))))
    }

    fn of(cases: &[Case]) -> Self {
        let completed = || cases.iter().filter(|case| case.1.outcome == Outcome::Completed);
        let runtime = |(_, end, forecast): &Case| Some((forecast.runtime?.0.into(), end.runtime.0.into()));
        let limit = |(job, end, forecast): &Case| {
            let asked = job.time_limit.map(|limit| limit.seconds());
            Some(LimitCase { plan: forecast.plan?, limit: forecast.limit?, asked, real: end.runtime })
        };
        let failure = |(_, end, forecast): &Case| {
            let (probability, failed) = (forecast.failure_probability?.into(), end.outcome.is_failure());
            (failed || end.outcome == Outcome::Completed).then_some(Scored {
                probability,
                flagged: forecast.flagged?,
                failed,
            })
        };
        let timeout = |(job, end, forecast): &Case| {
            let probability = job.time_limit.and(forecast.timeout_probability)?.into();
            Some(Scored { probability, flagged: probability > 0.5, failed: end.outcome == Outcome::Timeout })
        };
        Self {
            runtime: RuntimeFigures::of(&Vec::from_iter(completed().filter_map(runtime))),
            limit: LimitFigures::of(&Vec::from_iter(completed().filter_map(limit))),
            failure: FailureFigures::of(cases.iter().filter_map(failure).collect()),
            timeout: FailureFigures::of(cases.iter().filter_map(timeout).collect()),
        }
    }
}

pub fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}
