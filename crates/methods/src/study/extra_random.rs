//! The E-R paper: its forests and baselines, on a split by time and on the paper's random one.

use spredict::Timestamp;
use spredict::methods::extra_random::{self as served, FEATURES, either};
use spredict::methods::scaling::scaled;
use spredict_history::History;
use spredict_train::figures::FailureFigures;
use spredict_train::{Progress, jobs_from};

use crate::error::{Result, need};
use crate::extra_random::{
    Labelled, MAX_JOBS, encoding, examples, forests, informative_columns, labelled, score, stratified, upsampled,
};
use crate::learners::classifiers::{Binary, logistic_regression, naive_bayes, svm};
use crate::learners::{matrix_of, svr};
use crate::names::JOB_TYPE_SAMPLE;
use crate::past::Past;
use crate::report::{Report, Row};
use crate::sampling::{deal, newest, sample};
use crate::statistics::{scales, z_score};

type Example = Labelled<served::Row>;

/// The features that the paper adds.
const BEHAVIOUR: [&str; 2] = ["JobType", "NSubmission"];
const BASELINES: [(&str, Binary, usize); 3] = [
    ("logistic regression", logistic_regression, usize::MAX),
    ("naive Bayes", naive_bayes, usize::MAX),
    ("SVM", svm, svr::SAMPLE),
];

pub fn extra_random(history: &History, split: Timestamp, progress: Progress) -> Result<Report> {
    let past = Past { history, before: split };
    let (earlier, later) = (labelled(past.ended()), labelled(jobs_from(history, split)));
    need(1, "completed or failed job to test on", later.len())?;
    let earlier = newest(&earlier, MAX_JOBS);
    progress("clustering names into job types");
    let encoding = encoding(past, earlier)?;

    let mut report = Report::default();
    let (learned, test) = (examples(past, &encoding, earlier), examples(past, &encoding, &later));
    let (models, features) = classifiers(&learned, &test, &|model| progress(&format!("split by time: {model}")))?;
    report.table(
        "by_time",
        format!("Split by time: {} jobs to learn from, {} to test on", learned.len(), test.len()),
        models,
    );

    let all = examples(past, &encoding, newest(&labelled(history.jobs()), MAX_JOBS * 10 / 7));
    let (learned, test) = deal(&stratified(&all), 10, |place| place >= 7);
    let (models, _) = classifiers(&learned, &test, &|model| progress(&format!("random split: {model}")))?;
    report.table("random_split", "The paper's stratified random 7:3 split, which lets a model see the future", models);

    report.table("features", "Importance in the forests; the redundancy filter dropped those without", features);
    report.note(format!("The SVM is quadratic: it learns from a sample of {} jobs.", svr::SAMPLE));
    report.note(format!(
        "k-means clusters the {JOB_TYPE_SAMPLE} commonest names; others join the most similar, if any is."
    ));
    Ok(report)
}

/// A row for each model, and one for each feature.
fn classifiers(learned: &[Example], test: &[Example], progress: Progress) -> Result<(Vec<Row>, Vec<Row>)> {
    let votes = |vote: &dyn Fn(&served::Row) -> f32| Vec::from_iter(test.iter().map(|(row, _)| vote(row)));
    let columns = informative_columns(learned);
    progress("E-R");
    let [extra, random] = forests(learned, &columns)?;
    let mut models = vec![
        row("E-R", test, votes(&|row| either(&extra.trees, &random.trees, row))),
        row("extra trees", test, votes(&|row| extra.trees.mean(row))),
        row("random forest", test, votes(&|row| random.trees.mean(row))),
    ];

    let plain: Vec<usize> = columns.iter().copied().filter(|&at| !BEHAVIOUR.contains(&FEATURES[at])).collect();
    if !plain.is_empty() {
        let model = "E-R without JobType and NSubmission";
        progress(model);
        let [extra, random] = forests(learned, &plain)?;
        models.push(row(model, test, votes(&|row| either(&extra.trees, &random.trees, row))));
    }

    let balanced = upsampled(learned);
    let scales = scales(&Vec::from_iter(balanced.iter().map(|&(row, _)| row)), z_score);
    let test_rows = matrix_of(&Vec::from_iter(test.iter().map(|(row, _)| scaled(&scales, row))), &columns)?;
    for (model, classify, max_rows) in BASELINES {
        progress(model);
        let (rows, labels): (Vec<_>, Vec<_>) =
            sample(&balanced, max_rows).map(|(row, failed)| (scaled(&scales, row), *failed)).unzip();
        models.push(row(model, test, classify(&matrix_of(&rows, &columns)?, &labels, &test_rows)?));
    }

    let feature = |(at, name): (usize, &&str)| {
        let share = |importance: &[f64]| columns.iter().position(|&column| column == at).map(|kept| importance[kept]);
        Row::of("feature", *name)
            .and("extra_trees", share(&extra.importance))
            .and("random_forest", share(&random.importance))
    };
    Ok((models, FEATURES.iter().enumerate().map(feature).collect()))
}

fn row(model: &str, test: &[Example], votes: Vec<f32>) -> Row {
    let scored = votes.into_iter().zip(test).map(|(vote, &(_, failed))| score(vote, failed));
    let row = Row::of("model", model);
    let Some(it) = FailureFigures::of(scored.collect()) else { return row };
    let row = row.and("auc", it.auc).and("accuracy", it.accuracy).and("sensitivity", it.sensitivity);
    row.and("specificity", it.specificity).and("s_score", it.s_score)
}
