//! The LSTM paper: the search for the width, and three baselines.

use std::collections::HashMap;

use spredict::Timestamp;
use spredict::methods::lstm::{PastRuns, Run, Sequence};
use spredict_history::History;
use spredict_train::{MIN_COMPLETED_JOBS, Progress};

use super::{Judge, by_time};
use crate::datasets::SparkRuns;
use crate::error::{Result, need};
use crate::learners::svr::SAMPLE;
use crate::lstm::baselines::{arima, perceptron, svr};
use crate::lstm::{Example, MAX_JOBS, examples, train};
use crate::past::Past;
use crate::report::{Report, Row};
use crate::sampling::{deal, shuffled};

pub fn lstm(history: &History, split: Timestamp, progress: Progress) -> Result<Report> {
    let past = Past { history, before: split };
    let [learned, test] = by_time(past, MAX_JOBS)?;
    study(&examples(past, &learned), &examples(past, &test), &Judge::of_jobs(&test), "Split by time", progress)
}

/// Runs repeat, so a fifth of the configurations is held out whole. The runs have no order of their own: they come
/// in a random one, and each one's past is the training runs of its job type that came just before.
pub fn lstm_on_spark(runs: &SparkRuns, progress: Progress) -> Result<Report> {
    need(MIN_COMPLETED_JOBS, "runs", runs.by_configuration.iter().map(Vec::len).sum())?;
    need(10, "configurations", runs.by_configuration.len())?;
    let (learned, test) = deal(&shuffled(&runs.by_configuration), 5, |place| place == 0);
    let sides = [learned, test].into_iter().enumerate();
    let arrivals = shuffled(sides.flat_map(|(side, runs)| runs.into_iter().flatten().map(move |&run| (side, run))));

    let (mut past, mut examples) = (HashMap::<u64, PastRuns>::new(), [Vec::new(), Vec::new()]);
    for (side, run) in arrivals {
        let past = past.entry(run.job_type).or_default();
        let sequence = Sequence { past: *past, next: Run { seconds: 0, ..run } };
        examples[side].push(Example { sequence, seconds: run.seconds });
        if side == 0 {
            past.push(run);
        }
    }
    let [learned, test] = examples;
    let judge = Judge::without_limits(test.iter().map(|example| example.seconds as f32));
    study(&learned, &test, &judge, "Split by configuration", progress)
}

fn study(learned: &[Example], test: &[Example], judge: &Judge, split: &str, progress: Progress) -> Result<Report> {
    let (lstm, tried) = train(learned, progress)?;
    let mut models = vec![judge.row("LSTM", test.iter().map(|example| lstm.seconds(&example.sequence)))];
    let forgetful = |it: &Example| Example { sequence: Sequence { past: PastRuns::default(), ..it.sequence }, ..*it };
    let model = "LSTM without past runs";
    let (plain, _) =
        train(&Vec::from_iter(learned.iter().map(forgetful)), &|stage| progress(&format!("{model}: {stage}")))?;
    models.push(judge.row(model, test.iter().map(|example| plain.seconds(&forgetful(example).sequence))));
    for (model, baseline) in ["perceptron", "ARIMA(3,1,1)", "SVR"].into_iter().zip([perceptron, arima, svr]) {
        progress(model);
        models.push(judge.row(model, baseline(learned, test)?));
    }
    let mut report = Report::default();
    report.table("models", format!("{split}: {} to learn from, {} to test on", learned.len(), test.len()), models);
    let widths = tried.into_iter().map(|(units, loss)| Row::of("units", units).and("held_out_rmse", loss.sqrt()));
    report.table(
        "widths",
        format!("The golden-section search, which chose {} units", lstm.layers[0].units()),
        widths.collect(),
    );
    report.note(format!("SVR is quadratic: it learns from a sample of at most {SAMPLE}."));
    Ok(report)
}
