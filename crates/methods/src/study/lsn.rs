//! The LSN paper: each way of clustering names under each learner, and what the name is then worth.

use std::collections::HashMap;

use spredict::methods::lsn::FEATURES;
use spredict::{NameCluster, Timestamp};
use spredict_history::History;
use spredict_train::{MIN_COMPLETED_JOBS, Progress};

use super::{Judge, by_time};
use crate::error::Result;
use crate::learners::svr;
use crate::lsn::{Learner, MAX_JOBS, rows};
use crate::names::Clustering;
use crate::past::{Completed, Past};
use crate::report::{Report, Row};
use crate::sampling::{by_frequency, newest};

const LEARNERS: [(Learner, &str); 3] = [(Learner::Svr, "svr"), (Learner::Tree, "tree"), (Learner::Forest, "forest")];
/// The paper drops users and clusters with fewer jobs.
const COMMON: usize = 100;
const REFITS: usize = 10;

pub fn lsn(history: &History, split: Timestamp, progress: Progress) -> Result<Report> {
    let past = Past { history, before: split };
    let [learned, test] = by_time(past, MAX_JOBS)?;
    let mut report = Report::default();
    let (accuracy, importance) = clusterings(past, &learned, &test, progress)?;
    report.table("accuracy", format!("Accuracy on the {} completed jobs after the split", test.len()), accuracy);
    report.table("importance", "Feature importance in the forest", importance);

    let common = common_jobs(history)?;
    let (learned, later) = common.split_at(common.len() * 3 / 4);
    if learned.len() >= MIN_COMPLETED_JOBS {
        let (accuracy, _) = clusterings(past, newest(learned, MAX_JOBS), later, progress)?;
        let title = format!(
            "The paper's way: the {} jobs of users and clusters with {COMMON} or more, split 3:1",
            common.len()
        );
        report.table("paper_filter", title, accuracy);
    } else {
        report.note(format!("Too few users and clusters have {COMMON} jobs for the paper's filter."));
    }

    report.table(
        "refitted",
        format!("The forest, fitted {REFITS} times along the test period"),
        refitted(history, &test, progress)?,
    );
    report.note(format!("SVR is quadratic: it learns from a sample of {} jobs.", svr::SAMPLE));
    Clustering::ALL.into_iter().filter_map(Clustering::sampling).for_each(|note| report.note(note));
    Ok(report)
}

/// For each clustering, a row of accuracies and a row of importances.
fn clusterings(
    past: Past,
    learned: &[Completed],
    test: &[Completed],
    progress: Progress,
) -> Result<(Vec<Row>, Vec<Row>)> {
    let judge = Judge::of_jobs(test);
    let names = || learned.iter().map(|(job, _)| past.history.text(job.name));
    let study = |clustering: Clustering| {
        progress(&format!("clustering names: {clustering}"));
        let (clusters, mut keys) = (clustering.fit(names()), HashMap::new());
        let mut key = |name| *keys.entry(name).or_insert_with(|| clusters.key(name));
        let (learned_rows, test_rows) = (rows(past, learned, &mut key), rows(past, test, &mut key));
        let mut accuracy = Row::of("names", clustering.name()).and("clusters", by_frequency(names().map(key)).len());
        let mut importance = Row::of("names", clustering.name());
        for (learner, name) in LEARNERS {
            progress(&format!("{name} on {clustering} names"));
            let (regressor, shares) = learner.fit(&learned_rows, learned)?;
            accuracy = accuracy.and(name, judge.accuracy(test_rows.iter().map(|row| regressor.seconds(row))));
            if learner == Learner::Forest {
                importance =
                    FEATURES.iter().zip(shares).fold(importance, |row, (feature, share)| row.and(feature, share));
            }
        }
        Ok((accuracy, importance))
    };
    Clustering::ALL.into_iter().map(study).collect()
}

fn common_jobs(history: &History) -> Result<Vec<Completed<'_>>> {
    let mut jobs = Past::whole(history).completed(usize::MAX)?;
    let cluster = |(job, _): &Completed| NameCluster::of(history.text(job.name));
    let users = HashMap::<_, _>::from_iter(by_frequency(jobs.iter().map(|(job, _)| job.user)));
    let clusters = HashMap::<_, _>::from_iter(by_frequency(jobs.iter().map(cluster)));
    jobs.retain(|job| users[&job.0.user] >= COMMON && clusters[&cluster(job)] >= COMMON);
    Ok(jobs)
}

fn refitted(history: &History, test: &[Completed], progress: Progress) -> Result<Vec<Row>> {
    let mut predicted = Vec::new();
    for (at, stretch) in test.chunks(test.len().div_ceil(REFITS)).enumerate() {
        progress(&format!("refit {} of {REFITS}", at + 1));
        let past = Past { history, before: stretch[0].0.submitted };
        let (learned, key) = (past.completed(MAX_JOBS)?, |name| NameCluster::of(name).0);
        let (forest, _) = Learner::Forest.fit(&rows(past, &learned, key), &learned)?;
        predicted.extend(rows(past, stretch, key).iter().map(|row| forest.seconds(row)));
    }
    let uncapped = Judge::without_limits(test.iter().map(|(_, runtime)| runtime.0 as f32));
    let judges = [("capped at the job's limit, as served", Judge::of_jobs(test)), ("uncapped", uncapped)];
    Ok(judges
        .map(|(answers, judge)| Row::of("answers", answers).and("accuracy", judge.accuracy(predicted.clone())))
        .into())
}
