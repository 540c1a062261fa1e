//! What a history's name clusters hold.

use std::collections::{HashMap, HashSet};

use spredict::{Outcome, Seconds};
use spredict_history::{History, Job, Text};

use super::Clusters;
use crate::sampling::by_frequency;
use crate::statistics::quantile;

const EXAMPLES: usize = 3;

pub struct ClusterSummary<'a> {
    pub key: u64,
    pub jobs: usize,
    pub names: usize,
    pub users: usize,
    /// Its most frequent names.
    pub examples: Vec<&'a [u8]>,
    /// The 10th, 50th and 90th percentile of its completed jobs' runtimes, if any completed.
    pub runtimes: Option<[Seconds; 3]>,
}

/// The largest first.
pub fn summarise<'a>(history: &'a History, clusters: &Clusters) -> Vec<ClusterSummary<'a>> {
    let (mut keys, mut members) = (HashMap::<Text, u64>::new(), HashMap::<u64, Vec<&Job>>::new());
    for job in history.jobs() {
        let key = *keys.entry(job.name).or_insert_with(|| clusters.key(history.text(job.name)));
        members.entry(key).or_default().push(job);
    }
    let mut summaries: Vec<_> = members.into_iter().map(|(key, jobs)| summary(history, key, &jobs)).collect();
    summaries.sort_unstable_by_key(|summary| (std::cmp::Reverse(summary.jobs), summary.key));
    summaries
}

fn summary<'a>(history: &'a History, key: u64, jobs: &[&Job]) -> ClusterSummary<'a> {
    let names = by_frequency(jobs.iter().map(|job| history.text(job.name)));
    let completed = jobs.iter().filter_map(|job| job.ran()).filter(|end| end.outcome == Outcome::Completed);
    let mut runtimes: Vec<Seconds> = completed.map(|end| end.runtime).collect();
    runtimes.sort_unstable();
    ClusterSummary {
        key,
        jobs: jobs.len(),
        names: names.len(),
        users: jobs.iter().map(|job| job.user).collect::<HashSet<_>>().len(),
        examples: names.iter().take(EXAMPLES).map(|&(name, _)| name).collect(),
        runtimes: (!runtimes.is_empty()).then(|| [0.1, 0.5, 0.9].map(|share| quantile(&runtimes, share))),
    }
}
