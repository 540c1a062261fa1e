//! The evaluation protocol: each job is predicted at its submission, from events that are old enough to have arrived.

use std::io;

use spredict::memory::DELAY;
use spredict::{JobEvent, JobPart, JobRequest, Model, Prediction, Seconds, Timestamp};
use spredict_history::{History, Job};

use crate::Timeline;

/// Each stretch of a parallel forecast holds its own copy of the memory.
const MOST_STRETCHES: usize = 8;

/// What a method says of one job. What it does not predict is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forecast {
    pub runtime: Option<Seconds>,
    pub plan: Option<Seconds>,
    pub limit: Option<Seconds>,
    pub failure_probability: Option<f32>,
    pub flagged: Option<bool>,
    pub timeout_probability: Option<f32>,
}

impl From<Prediction> for Forecast {
    fn from(Prediction { runtime, failure }: Prediction) -> Self {
        Self {
            runtime: Some(runtime.likely),
            plan: Some(runtime.plan),
            limit: Some(runtime.limit),
            failure_probability: Some(failure.probability),
            flagged: Some(failure.flagged),
            timeout_probability: Some(failure.timeout_probability),
        }
    }
}

pub trait Forecaster {
    fn observe(&mut self, event: &JobEvent);
    fn forecast(&self, request: &JobRequest, now: Timestamp) -> Forecast;
}

impl Forecaster for Model {
    fn observe(&mut self, event: &JobEvent) {
        Model::observe(self, event);
    }

    fn forecast(&self, request: &JobRequest, now: Timestamp) -> Forecast {
        self.predict(request, now).into()
    }
}

/// The jobs submitted at or after `split`.
pub fn jobs_from(history: &History, split: Timestamp) -> &[Job] {
    &history.jobs()[history.jobs().partition_point(|job| job.submitted < split)..]
}

/// A forecast for each of [`jobs_from`]. The forecaster must already have observed the events up to `split - DELAY`.
pub fn forecast_from(history: &History, split: Timestamp, forecaster: &mut impl Forecaster) -> Vec<Forecast> {
    let mut timeline = Timeline::new(history);
    timeline.skip_to(split.minus(DELAY));
    let jobs = jobs_from(history, split);
    let mut forecasts = vec![Forecast::default(); jobs.len()];
    forecast_stretch(history, jobs, timeline, forecaster, &mut forecasts);
    forecasts
}

/// As [`forecast_from`], on several cores. Observing is cheaper than predicting, so this thread runs ahead and leaves
/// a clone of the model behind for each stretch of jobs.
pub(crate) fn forecast_in_parallel(history: &History, split: Timestamp, mut model: Model) -> Vec<Forecast> {
    let mut timeline = Timeline::new(history);
    timeline.skip_to(split.minus(DELAY));
    let mut jobs = jobs_from(history, split);
    let mut forecasts = vec![Forecast::default(); jobs.len()];
    let (share, mut rest) = (jobs.len().div_ceil(rayon::current_num_threads().min(MOST_STRETCHES)), &mut forecasts[..]);
    rayon::scope(|scope| {
        while let Some(first) = jobs.first() {
            timeline.advance_to(first.submitted.minus(DELAY), |event| model.observe(event));
            let last = jobs[share.min(jobs.len()) - 1].submitted;
            let (stretch, places);
            (stretch, jobs) = jobs.split_at(jobs.partition_point(|job| job.submitted <= last));
            (places, rest) = std::mem::take(&mut rest).split_at_mut(stretch.len());
            let (timeline, mut model) = (timeline.clone(), model.clone());
            scope.spawn(move |_| forecast_stretch(history, stretch, timeline, &mut model, places));
        }
    });
    forecasts
}

fn forecast_stretch(
    history: &History,
    jobs: &[Job],
    mut timeline: Timeline,
    forecaster: &mut impl Forecaster,
    forecasts: &mut [Forecast],
) {
    let mut done = 0;
    for tasks in jobs.chunk_by(same_array) {
        let job = &tasks[0];
        timeline.advance_to(job.submitted.minus(DELAY), |event| forecaster.observe(event));
        forecasts[done..][..tasks.len()].fill(forecaster.forecast(&history.request(job), job.submitted));
        done += tasks.len();
    }
}

/// Whether two neighbouring jobs are tasks of one submission, which share a prediction.
pub fn same_array(a: &Job, b: &Job) -> bool {
    matches!(a.id.part, JobPart::ArrayTask(_)) && (a.id.number, a.submitted) == (b.id.number, b.submitted)
}

/// CSV with a row for each job. It holds no text of users', so a spreadsheet can open it safely.
pub fn write_predictions(jobs: &[Job], forecasts: &[Forecast], output: impl io::Write) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(output);
    let header = "job_id,runtime_s,plan_s,limit_s,failure_probability,timeout_probability,flagged,\
                  submit_time,asked_s,elapsed_s,state";
    csv.write_record(header.split(','))?;
    for (job, forecast) in jobs.iter().zip(forecasts) {
        csv.serialize((
            job.id.to_string(),
            (forecast.runtime, forecast.plan, forecast.limit),
            (forecast.failure_probability, forecast.timeout_probability, forecast.flagged.map(u8::from)),
            (job.submitted, job.time_limit.map(|limit| limit.seconds())),
            (job.ran().map(|end| end.runtime), job.end.map(|end| end.outcome.as_str())),
        ))?;
    }
    csv.flush()
}
