//! Ways to group job names: LSN, and those that the papers use or compare it with.

mod affinity;
mod job_types;
mod summary;

use std::fmt;
use std::str::FromStr;

use rapidfuzz::distance::levenshtein;
use spredict::NameCluster;
use spredict::methods::keys::text_key;
use spredict::methods::subsequence::Pattern;

pub(crate) use self::job_types::{SAMPLE as JOB_TYPE_SAMPLE, job_types};
pub use self::summary::{ClusterSummary, summarise};
use crate::sampling::by_frequency;

/// The LCS grouping joins names that share more than this of both.
const COMMON_SHARE: f32 = 0.75;
/// It compares each name with the first names of this many groups at most.
const MAX_LEADERS: usize = 5000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clustering {
    Raw,
    #[default]
    Lsn,
    Affinity,
    Lcs,
}

impl Clustering {
    pub const ALL: [Self; 4] = [Self::Raw, Self::Lsn, Self::Affinity, Self::Lcs];

    pub fn name(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Lsn => "lsn",
            Self::Affinity => "affinity",
            Self::Lcs => "lcs",
        }
    }

    /// What a clustering that takes quadratic time does about that.
    pub fn sampling(self) -> Option<String> {
        match self {
            Self::Raw | Self::Lsn => None,
            Self::Affinity => Some(format!(
                "Affinity propagation is quadratic: it samples {} names, and the others join the nearest exemplar.",
                affinity::SAMPLE
            )),
            Self::Lcs => Some(format!("LCS grouping is quadratic: it forms at most {MAX_LEADERS} groups.")),
        }
    }

    pub fn fit<'a>(self, names: impl IntoIterator<Item = &'a [u8]>) -> Clusters<'a> {
        let distinct = || by_frequency(names).into_iter().map(|(name, _)| name).collect::<Vec<_>>();
        let representatives = match self {
            Self::Raw | Self::Lsn => Vec::new(),
            Self::Affinity => affinity::exemplars(&distinct()),
            Self::Lcs => leaders(&distinct()),
        };
        Clusters { clustering: self, representatives }
    }
}

impl fmt::Display for Clustering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Clustering {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        crate::method::named(name, &Self::ALL, Self::name)
    }
}

pub struct Clusters<'a> {
    clustering: Clustering,
    representatives: Vec<&'a [u8]>,
}

impl Clusters<'_> {
    /// The key of the cluster of any name, seen or not.
    pub fn key(&self, name: &[u8]) -> u64 {
        let representative = match self.clustering {
            Clustering::Lsn => return NameCluster::of(name).0,
            Clustering::Raw => None,
            Clustering::Affinity => {
                let distance = levenshtein::BatchComparator::new(affinity::compared(name));
                self.representatives.iter().copied().min_by_key(|other| distance.distance(affinity::compared(other)))
            }
            Clustering::Lcs => leader_of(name, &self.representatives),
        };
        text_key(representative.unwrap_or(name))
    }
}

fn leaders<'a>(names: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let mut leaders = Vec::new();
    for &name in names {
        if leaders.len() < MAX_LEADERS && leader_of(name, &leaders).is_none() {
            leaders.push(name);
        }
    }
    leaders
}

fn leader_of<'a>(name: &[u8], leaders: &[&'a [u8]]) -> Option<&'a [u8]> {
    let pattern = Pattern::new(name);
    leaders.iter().copied().find(|leader| pattern.similarity(leader) > COMMON_SHARE)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_clustering_finds_families_of_names_and_places_new_members() {
        let families = ["relaxation_", "wrf-forecast-", "bt.training."];
        let names: Vec<String> = families.iter().flat_map(|stem| (1..10).map(move |n| format!("{stem}{n}"))).collect();
        for clustering in Clustering::ALL {
            let clusters = clustering.fit(names.iter().map(|name| name.as_bytes()));
            let keys = by_frequency(names.iter().map(|name| clusters.key(name.as_bytes())));
            let joins = clusters.key(b"relaxation_77") == clusters.key(b"relaxation_1");
            let expected = if clustering == Clustering::Raw { (27, false) } else { (3, true) };
            assert_eq!((keys.len(), joins), expected, "{clustering}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_served_lcs_agrees_with_rapidfuzz(a in "[abc]{0,64}", b in "[abc]{0,64}") {
            let theirs = rapidfuzz::distance::lcs_seq::normalized_similarity(a.bytes(), b.bytes());
            prop_assert!((f64::from(Pattern::new(a.as_bytes()).similarity(b.as_bytes())) - theirs).abs() < 1e-6);
        }
    }
}
