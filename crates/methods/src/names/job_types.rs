//! E-R's job types: k-means on the matrix of LCS similarities between names.

use smartcore::cluster::kmeans::{KMeans, KMeansParameters};
use spredict::methods::extra_random::{JobTypes, Letters, TYPE_SIMILARITY};
use spredict::methods::keys::text_key;
use spredict::methods::subsequence::Pattern;

use crate::error::Result;
use crate::learners::matrix;
use crate::sampling::by_frequency;

/// k-means takes cubic time here, so it clusters only this many names, the most frequent.
pub const SAMPLE: usize = 250;

pub fn job_types<'a>(names: impl IntoIterator<Item = &'a [u8]>) -> Result<JobTypes> {
    let reduced = by_frequency(names.into_iter().map(|name| Letters::of(name).as_bytes().to_vec()));
    let names: Vec<Vec<u8>> = reduced.into_iter().take(SAMPLE).map(|(name, _)| name).collect();
    let similarities: Vec<Vec<f32>> = names
        .iter()
        .map(|name| Pattern::new(name))
        .map(|pattern| names.iter().map(|other| pattern.similarity(other)).collect())
        .collect();
    let clusters = fewest_tight_clusters(&similarities)?;
    let key = |cluster| text_key(&names[clusters.iter().position(|other| other == cluster).unwrap_or(0)]);
    Ok(JobTypes(names.iter().cloned().zip(clusters.iter().map(key)).collect()))
}

/// Bisects for the least k at which all names within each cluster are similar. One cluster each always is.
fn fewest_tight_clusters(similarities: &[Vec<f32>]) -> Result<Vec<usize>> {
    let count = similarities.len();
    let is_tight = |clusters: &[usize]| {
        (0..count).all(|a| (0..a).all(|b| clusters[a] != clusters[b] || similarities[a][b] > TYPE_SIMILARITY))
    };
    let points = matrix(similarities)?;
    let (mut too_few, mut enough, mut best) = (0, count, (0..count).collect());
    while enough - too_few > 1 {
        let k = too_few.midpoint(enough);
        let clusters: Vec<usize> = match k {
            1 => vec![0; count],
            _ => KMeans::fit(&points, KMeansParameters { k, max_iter: 20, seed: Some(0) })?.predict(&points)?,
        };
        if is_tight(&clusters) {
            (enough, best) = (k, clusters);
        } else {
            too_few = k;
        }
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similar_names_share_a_type_and_others_do_not() {
        let names = ["Simulation_1a", "simulation-b", "SIMULATIONc", "postprocess", "postprocessX", "mesh", "42"];
        let types = job_types(names.map(str::as_bytes)).unwrap();
        let keys = names.map(|name| types.of(name.as_bytes()));
        assert_eq!(by_frequency(keys).iter().map(|&(_, names)| names).collect::<Vec<_>>(), [3, 2, 1, 1]);
        assert_eq!(types.of(b"simulation9z"), keys[0]);
        assert!(!keys.contains(&types.of(b"unheard")));
    }
}
