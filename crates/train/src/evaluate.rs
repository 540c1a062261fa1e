//! Tests a model on the jobs after a split, beside the baselines, and trains the one for production.

use serde::Serialize;
use spredict::about::TestFigures;
use spredict::memory::DELAY;
use spredict::{Model, Seconds, Timestamp};
use spredict_history::History;

use crate::baselines::{RecentJobs, UserLimit};
use crate::figures::Scores;
use crate::forecast::forecast_in_parallel;
use crate::{Figures, Forecast, Forecaster, Options, Progress, Timeline, TrainError, fit, forecast_from, jobs_from};

/// The most jobs that the figures in a model file are measured on.
const STORED_TEST_JOBS: usize = 50_000;

#[derive(Clone, Debug, Serialize)]
pub struct Evaluation {
    pub split: Timestamp,
    pub earlier_jobs: usize,
    pub test_jobs: usize,
    pub spredict: Figures,
    pub user_limit: Figures,
    /// The last-two mean for runtime, and the user's recent failure rate for failure.
    pub recent_jobs: Figures,
    /// For each test job, in order.
    #[serde(skip)]
    pub forecasts: Vec<Forecast>,
}

/// When the last quarter of the jobs begins.
pub fn default_split(history: &History) -> Timestamp {
    let jobs = history.jobs();
    jobs.get(jobs.len() * 3 / 4).map_or(Timestamp(0), |job| job.submitted)
}

pub fn evaluate(
    history: &History,
    split: Timestamp,
    options: &Options,
    progress: Progress,
) -> Result<Evaluation, TrainError> {
    if jobs_from(history, split).is_empty() && !history.jobs().is_empty() {
        return Err(TrainError::NothingToTest);
    }
    let model = fit(history, split, options, progress)?;
    progress("predicting the test period");
    Ok(Evaluation::of(history, split, forecast_in_parallel(history, split, model)))
}

impl Evaluation {
    /// Scores any method's `forecasts`, one for each job from `split` on.
    pub fn of(history: &History, split: Timestamp, forecasts: Vec<Forecast>) -> Self {
        let figures = |forecasts: &[Forecast]| Figures::of(history, split, forecasts);
        let recent_jobs = || {
            let mut recent = RecentJobs::default();
            Timeline::new(history).advance_to(split.minus(DELAY), |event| recent.observe(event));
            figures(&forecast_from(history, split, &mut recent))
        };
        let user_limit = || figures(&forecast_from(history, split, &mut UserLimit));
        let (recent_jobs, (spredict, user_limit)) = rayon::join(recent_jobs, || (figures(&forecasts), user_limit()));
        let test_jobs = forecasts.len();
        Self {
            split,
            earlier_jobs: history.jobs().len() - test_jobs,
            test_jobs,
            spredict,
            user_limit,
            recent_jobs,
            forecasts,
        }
    }
}

/// A model for production: it learns from the whole history and remembers it to its end. Its test figures come from
/// a second model that did not see the last jobs, if the earlier ones are enough to train one.
pub fn train(history: &History, options: &Options, progress: Progress) -> Result<Model, TrainError> {
    let jobs = history.jobs();
    let last_events = jobs.iter().map(|job| job.end.map(|end| end.at).or(job.started).unwrap_or(job.submitted));
    let after_all = last_events.max().unwrap_or_default().plus(DELAY).plus(Seconds(1));
    let mut model = fit(history, after_all, options, progress)?;

    let split = default_split(history).max(jobs[jobs.len().saturating_sub(STORED_TEST_JOBS)].submitted);
    model.about_mut().test = match fit(history, split, options, &|stage| progress(&format!("testing: {stage}"))) {
        Ok(trial) => Some(test_figures(history, split, &forecast_in_parallel(history, split, trial))),
        Err(TrainError::TooLittleHistory { .. }) => None,
        Err(error) => return Err(error),
    };
    Ok(model)
}

/// The figures that a model file keeps.
pub fn test_figures(history: &History, split: Timestamp, forecasts: &[Forecast]) -> TestFigures {
    let jobs = jobs_from(history, split);
    let ours = Scores::of_jobs(jobs, forecasts);
    let limits = jobs.iter().map(|job| UserLimit.forecast(&history.request(job), job.submitted));
    TestFigures {
        split,
        jobs: jobs.len() as u64,
        accuracy: ours.runtime.map(|runtime| runtime.accuracy),
        accuracy_of_user_limits: Scores::of_jobs(jobs, &Vec::from_iter(limits)).runtime.map(|runtime| runtime.accuracy),
        outrun_share: ours.limit.map(|limit| limit.outrun),
        auc: ours.failure.as_ref().and_then(|failure| failure.auc),
        flag_precision: ours.failure.and_then(|failure| failure.precision),
    }
}
