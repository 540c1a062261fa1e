//! The MDFF paper: the method with each part switched off in turn, and two baselines.

use spredict::Timestamp;
use spredict::methods::mdff::Extracted;
use spredict::methods::scaling::log_of;
use spredict_history::History;
use spredict_train::{MIN_COMPLETED_JOBS, Progress};

use super::{Judge, by_time};
use crate::datasets::AlibabaTasks;
use crate::error::{Result, need};
use crate::mdff::baselines::{gbdt_lr, two_stage_forest};
use crate::mdff::{Example, Extraction, MAX_JOBS, Parts, examples, raw_row};
use crate::past::Past;
use crate::report::Report;
use crate::sampling::{deal, shuffled};

const VARIANTS: [(&str, Parts); 6] = [
    ("MDFF", Parts::ALL),
    ("without SARR", Parts { sarr: false, ..Parts::ALL }),
    ("without leaf encoding", Parts { leaves: false, ..Parts::ALL }),
    ("without selection", Parts { selection: false, ..Parts::ALL }),
    ("without grid search", Parts { grid_search: false, ..Parts::ALL }),
    ("LightGBM alone", Parts { sarr: false, leaves: false, selection: false, grid_search: false }),
];

pub fn mdff(history: &History, split: Timestamp, progress: Progress) -> Result<Report> {
    let past = Past { history, before: split };
    let [learned, test] = by_time(past, MAX_JOBS)?;
    study(&examples(past, &learned), &examples(past, &test), &Judge::of_jobs(&test), "Split by time", progress)
}

/// As the paper does: a random 80:20 split of a sample.
pub fn mdff_on_alibaba(tasks: &AlibabaTasks, progress: Progress) -> Result<Report> {
    need(MIN_COMPLETED_JOBS, "tasks", tasks.0.len())?;
    let drawn = Vec::from_iter(shuffled(&tasks.0).into_iter().take(MAX_JOBS * 5 / 4).copied());
    let (learned, test) = deal(&drawn, 5, |place| place == 0);
    let judge = Judge::without_limits(test.iter().map(|example| example.seconds));
    study(&learned, &test, &judge, "The paper's random 80:20 split", progress)
}

fn study(learned: &[Example], test: &[Example], judge: &Judge, split: &str, progress: Progress) -> Result<Report> {
    let extraction = Extraction::new(learned, progress)?;
    let extract = |examples: &[Example]| -> Vec<Extracted> {
        examples.iter().map(|example| extraction.extractors.extract(&example.inputs)).collect()
    };
    let extracted = extract(test);
    let mut models = Vec::new();
    for (model, parts) in VARIANTS {
        progress(model);
        let fusion = extraction.fuse(parts)?;
        let row = judge.row(model, extracted.iter().map(|row| fusion.seconds(row)));
        models.push(row.and("features", fusion.selected.len()));
    }

    let [rows, test_rows] = [&extract(learned), &extracted].map(|rows| Vec::from_iter(rows.iter().map(raw_row)));
    let targets: Vec<f32> = learned.iter().map(|example| log_of(example.seconds)).collect();
    for (model, baseline) in ["two-stage forest", "GBDT+LR"].into_iter().zip([two_stage_forest, gbdt_lr]) {
        progress(model);
        let seconds = baseline(&rows, &targets, &test_rows)?.into_iter().map(f32::exp_m1);
        models.push(judge.row(model, seconds).and("features", rows[0].len()));
    }
    let mut report = Report::default();
    report.table("models", format!("{split}: {} to learn from, {} to test on", learned.len(), test.len()), models);
    Ok(report)
}
