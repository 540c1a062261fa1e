//! The rows of the page's tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use spredict::forests::Question;
use spredict::model::Importance;
use spredict::{NameCluster, Seconds};
use spredict_history::Text;
use spredict_simulate::{Policy, Spread};

use crate::answer::OverRequest;
use crate::{Findings, wording};

const ROWS: usize = 10;

#[derive(Serialize)]
pub struct PolicyRow<'a> {
    key: Policy,
    name: String,
    #[serde(flatten)]
    figures: &'a Spread,
}

#[derive(Serialize)]
pub struct ClusterRow {
    /// The most used name.
    example: String,
    names: usize,
    jobs: usize,
    /// The 10th, 50th and 90th percentile.
    runtimes: [Seconds; 3],
    failed: f64,
}

#[derive(Serialize)]
pub struct UserRow {
    user: String,
    #[serde(flatten)]
    over_request: OverRequest,
}

#[derive(Default)]
struct Cluster {
    names: BTreeMap<Text, usize>,
    runtimes: Vec<Seconds>,
    failed: usize,
}

impl Findings<'_> {
    pub(crate) fn policy_rows(&self) -> Vec<PolicyRow<'_>> {
        let policies = self.comparison.policies.iter();
        policies.map(|(&key, figures)| PolicyRow { key, name: key.to_string(), figures }).collect()
    }

    pub(crate) fn top_features(&self, question: Question) -> Vec<Importance> {
        self.model.feature_importance(question).into_iter().filter(|it| it.share > 0.0).take(ROWS).collect()
    }

    /// Empty for a history without names.
    pub(crate) fn largest_clusters(&self) -> Vec<ClusterRow> {
        let mut clusters = HashMap::<_, Cluster>::new();
        for (job, end, _) in self.cases().filter(|(job, ..)| job.name != Text::default()) {
            let cluster = clusters.entry(NameCluster::cached(self.history.text(job.name))).or_default();
            *cluster.names.entry(job.name).or_default() += 1;
            cluster.runtimes.push(end.runtime);
            cluster.failed += usize::from(end.outcome.is_failure());
        }
        let mut clusters: Vec<_> = clusters.into_iter().collect();
        clusters.sort_unstable_by_key(|(id, cluster)| (Reverse(cluster.runtimes.len()), id.0));
        let row = |(_, Cluster { names, mut runtimes, failed })| {
            runtimes.sort_unstable();
            let commonest = names.iter().max_by_key(|&(&name, jobs)| (jobs, Reverse(self.history.text(name))));
            ClusterRow {
                example: wording::name(commonest.map_or(&[], |(&name, _)| self.history.text(name))),
                names: names.len(),
                jobs: runtimes.len(),
                runtimes: [1, 5, 9].map(|tenths| runtimes[runtimes.len() * tenths / 10]),
                failed: failed as f64 / runtimes.len() as f64,
            }
        };
        clusters.into_iter().take(ROWS).map(row).collect()
    }

    pub(crate) fn largest_over_requesters(&self) -> Vec<UserRow> {
        let mut users = BTreeMap::<_, OverRequest>::new();
        self.cases().for_each(|(job, end, _)| users.entry(self.history.text(job.user)).or_default().add(job, end));
        let mut users: Vec<_> = users.into_iter().filter(|(_, user)| user.unused_core_hours > 0.0).collect();
        users.sort_by(|a, b| b.1.unused_core_hours.total_cmp(&a.1.unused_core_hours));
        users
            .into_iter()
            .take(ROWS)
            .map(|(user, over_request)| UserRow { user: wording::name(user), over_request })
            .collect()
    }
}
