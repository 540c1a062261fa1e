//! Ranks every method and the default on one history.

use std::hint::black_box;
use std::time::{Duration, Instant};

use spredict::{Model, Timestamp};
use spredict_history::History;
use spredict_train::figures::Scores;
use spredict_train::{Forecaster, Options, Progress, forecast_from, jobs_from};

use crate::error::{MethodError, Result};
use crate::learners::svr;
use crate::method::{Alone, Method, need_test_jobs};
use crate::report::{Report, Row};
use crate::{elm, extra_random, lsn, lstm, mdff, names, sampling};

/// Latency is the median over this many test jobs.
const TIMED_JOBS: usize = 2000;

struct Entry {
    method: &'static str,
    scores: Scores,
    training: Duration,
    latency: Duration,
    bytes: usize,
}

pub fn compare(history: &History, split: Timestamp, options: &Options, progress: Progress) -> Result<Report> {
    need_test_jobs(history, split)?;
    let step = |step: usize, stage: &str| progress(&format!("{step} of {}, {stage}", Method::ALL.len() + 1));
    let mut report = Report::default();

    let started = Instant::now();
    let default = spredict_train::fit(history, split, options, &|stage| step(1, &format!("default: {stage}")))?;
    let (training, default_bytes) = (started.elapsed(), file_size(&default));
    let (scores, latency) = test(history, split, default.clone());
    let mut entries = vec![Entry { method: "default", scores, training, latency, bytes: default_bytes }];

    for (at, method) in Method::ALL.into_iter().enumerate() {
        let started = Instant::now();
        match method.fit(history, split, &|stage| step(at + 2, stage)) {
            Ok(published) => {
                let training = started.elapsed();
                let bytes = file_size(&default.clone().with_published(published.clone())) - default_bytes;
                let (scores, latency) = test(history, split, Alone(published));
                entries.push(Entry { method: method.name(), scores, training, latency, bytes });
            }
            Err(error @ MethodError::TooLittle { .. }) => report.note(format!("{method} is left out: {error}.")),
            Err(error) => return Err(error),
        }
    }

    let runtime = ranked(&entries, |row, scores| {
        let it = scores.runtime.as_ref()?;
        Some((it.accuracy, row.and("accuracy", it.accuracy).and("mae_s", it.mae_s).and("rmsle", it.rmsle)))
    });
    report.table("runtime", "Runtime of completed jobs, best first", runtime);
    let failure = ranked(&entries, |row, scores| {
        let it = scores.failure.as_ref()?;
        Some((it.auc?, row.and("auc", it.auc).and("precision", it.precision).and("sensitivity", it.sensitivity)))
    });
    report.table("failure", "Failure against completion, best first", failure);
    report.note(format!("Tested on the last {} of {} jobs.", jobs_from(history, split).len(), history.jobs().len()));
    explain_costs(&mut report);
    Ok(report)
}

fn test(history: &History, split: Timestamp, mut forecaster: impl Forecaster) -> (Scores, Duration) {
    let jobs = jobs_from(history, split);
    let time = |job| {
        let (request, started) = (history.request(job), Instant::now());
        black_box(forecaster.forecast(black_box(&request), job.submitted));
        started.elapsed()
    };
    let mut times: Vec<Duration> = sampling::sample(jobs, TIMED_JOBS).map(time).collect();
    times.sort_unstable();
    (Scores::of_jobs(jobs, &forecast_from(history, split, &mut forecaster)), times[times.len() / 2])
}

fn file_size(model: &Model) -> usize {
    let mut file = Vec::new();
    model.write(&mut file).expect("a model can be written to memory");
    file.len()
}

/// `quality` gives the figure to rank by, and adds its columns to the row.
fn ranked(entries: &[Entry], quality: impl Fn(Row, &Scores) -> Option<(f64, Row)>) -> Vec<Row> {
    let row = |entry: &Entry| {
        let (figure, row) = quality(Row::of("method", entry.method), &entry.scores)?;
        let row = row.and("training_s", entry.training.as_secs_f64());
        Some((figure, row.and("latency_us", entry.latency.as_secs_f64() * 1e6).and("model_bytes", entry.bytes)))
    };
    let mut rows: Vec<_> = entries.iter().filter_map(row).collect();
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    rows.into_iter().map(|(_, row)| row).collect()
}

fn explain_costs(report: &mut Report) {
    report.note("The default's costs cover all its answers. A method that is served adds its own to those.");
    report.note(format!(
        "Quadratic methods are sampled: lsn-svr learns from {} jobs, and extra-random clusters the {} commonest names.",
        svr::SAMPLE,
        names::JOB_TYPE_SAMPLE
    ));
    report.note(format!(
        "Methods learn from the newest jobs only: lsn {}, extra-random {}, mdff {}, lstm {}, elm {}.",
        lsn::MAX_JOBS,
        extra_random::MAX_JOBS,
        mdff::MAX_JOBS,
        lstm::MAX_JOBS,
        elm::MAX_ARRAYS
    ));
}
