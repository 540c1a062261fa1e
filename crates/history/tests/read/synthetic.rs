//! The synthetic history, and pseudonyms.

use std::collections::HashSet;

use spredict::{NameCluster, Outcome, Seconds};
use spredict_history::{History, Job, Pseudonyms, Synthetic, SyntheticSite, synthetic, write_sacct};

use crate::{assert_same_jobs, load};

fn exported(history: &History) -> String {
    let mut text = Vec::new();
    write_sacct(history, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn has_the_jobs_asked_for_and_reads_back() {
    for jobs in [0, 1, 49, 3000] {
        let history = synthetic(jobs, 5);
        assert_eq!(history.jobs().iter().map(|job| job.id).collect::<HashSet<_>>().len(), jobs);
        assert_same_jobs(&load(exported(&history)).0, &history);
    }
    assert_eq!(exported(&synthetic(500, 5)), exported(&synthetic(500, 5)));
    assert_ne!(exported(&synthetic(500, 5)), exported(&synthetic(500, 6)));
}

#[test]
fn jobs_queue_on_the_stated_machine() {
    let SyntheticSite { history, cpus } = Synthetic::new(5000, 2).generate();
    let changes =
        |job: &Job| [job.started.map(|at| (at, job.cpus.into())), job.end.map(|end| (end.at, -i64::from(job.cpus)))];
    let mut changes: Vec<_> = history.jobs().iter().flat_map(changes).flatten().collect();
    changes.sort_unstable();
    let busy = changes.iter().scan(0, |busy, (_, change)| {
        *busy += change;
        Some(*busy)
    });
    assert!((i64::from(cpus) - 3..=cpus.into()).contains(&busy.max().unwrap()));
    assert!(history.jobs().iter().filter(|job| job.started > Some(job.submitted)).count() > 500);
}

#[test]
fn the_characters_keep_to_type_up_to_the_end() {
    let history = synthetic(5000, 9);
    let ends = |name: &str| -> Vec<_> {
        let jobs = history
            .jobs()
            .iter()
            .filter(|job| NameCluster::of(history.text(job.name)) == NameCluster::of(name.as_bytes()));
        jobs.map(|job| job.ran().unwrap()).collect()
    };
    let [steady, crash, overrun] = ["steady_1", "crash_1", "overrun_1"].map(ends);
    assert!(steady.iter().all(|end| end.outcome == Outcome::Completed && (38..=42).contains(&end.runtime.0)));
    assert_eq!(crash.iter().filter(|end| end.outcome == Outcome::Failed).count(), 98);
    assert!(overrun.iter().all(|end| end.outcome == Outcome::Timeout));
    assert!([steady, crash, overrun].iter().all(|ends| Synthetic::DEFAULT_END.since(ends[99].at) < Seconds(600)));
}

#[test]
fn pseudonyms_keep_names_and_clusters_apart_and_together() {
    let original = synthetic(3000, 4);
    let hidden = Pseudonyms::random().apply(original.clone());
    let traits: [fn(&History, &Job) -> Vec<u8>; 3] = [
        |history, job| NameCluster::of(history.text(job.name)).0.to_le_bytes().into(),
        |history, job| history.text(job.name).into(),
        |history, job| history.text(job.user).into(),
    ];
    for of in traits {
        let pairs: HashSet<_> =
            original.jobs().iter().zip(hidden.jobs()).map(|(a, b)| (of(&original, a), of(&hidden, b))).collect();
        let (before, after): (HashSet<_>, HashSet<_>) = pairs.iter().cloned().unzip();
        assert!(pairs.len() > 10 && [before.len(), after.len()] == [pairs.len(); 2] && before.is_disjoint(&after));
    }
    let text = exported(&hidden);
    assert!(["|demo|", "steady", "/home", "sbatch", "project", "|main|"].iter().all(|word| !text.contains(word)));
}

#[test]
fn pseudonyms_repeat_only_with_the_same_secret() {
    let with = |pseudonyms: Pseudonyms| exported(&pseudonyms.apply(synthetic(50, 4)));
    assert_eq!(with(Pseudonyms::from_secret(b"one")), with(Pseudonyms::from_secret(b"one")));
    assert_ne!(with(Pseudonyms::from_secret(b"one")), with(Pseudonyms::from_secret(b"two")));
    assert_ne!(with(Pseudonyms::random()), with(Pseudonyms::random()));
}
