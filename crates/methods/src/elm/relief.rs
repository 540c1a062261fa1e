//! Multi-RELIEF: how well each feature tells a row from its nearest neighbour in another class.

use rand::seq::IndexedRandom;
use spredict::methods::elm::CLASSES;
use spredict::methods::scaling::scaled;

use crate::sampling::rng;
use crate::statistics::{min_max, scales};

/// Each round runs RELIEF on this many rows from each of two classes.
const ROUNDS: usize = 1000;
const DRAWN: usize = 10;

/// The weights sum to 1, or are all zero if no feature tells classes apart.
pub fn weights<const N: usize>(rows: &[[f32; N]], classes: &[usize]) -> [f32; N] {
    let scales = scales(rows, min_max);
    let mut by_class = vec![Vec::new(); CLASSES];
    rows.iter().zip(classes).for_each(|(row, &class)| by_class[class].push(scaled(&scales, row)));
    by_class.retain(|rows| rows.len() > 1);

    let (mut weights, mut rng) = ([0.0; N], rng());
    for _ in 0..ROUNDS {
        let pair: Vec<_> = by_class.choose_multiple(&mut rng, 2).collect();
        let drawn = pair.into_iter().map(|rows| Vec::from_iter(rows.choose_multiple(&mut rng, DRAWN)));
        if let [first, second] = &Vec::from_iter(drawn)[..] {
            add_relief(first, second, &mut weights);
            add_relief(second, first, &mut weights);
        }
    }
    let weights = weights.map(|weight| weight.max(0.0));
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    weights.map(|weight| weight / total)
}

fn add_relief<const N: usize>(own: &[&[f32; N]], other: &[&[f32; N]], weights: &mut [f32; N]) {
    for (at, row) in own.iter().enumerate() {
        let hit = gaps_to_nearest(row, own[..at].iter().chain(&own[at + 1..]).copied());
        let miss = gaps_to_nearest(row, other.iter().copied());
        (0..N).for_each(|feature| weights[feature] += miss[feature] - hit[feature]);
    }
}

fn gaps_to_nearest<'a, const N: usize>(row: &[f32; N], others: impl Iterator<Item = &'a [f32; N]>) -> [f32; N] {
    let gaps = others.map(|other| std::array::from_fn(|feature| (row[feature] - other[feature]).abs()));
    gaps.min_by(|a: &[f32; N], b| a.iter().sum::<f32>().total_cmp(&b.iter().sum())).unwrap_or([0.0; N])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::wavy;

    #[test]
    fn the_weight_goes_to_the_feature_that_sets_the_class() {
        let (rows, _) = wavy(500, 1);
        let classes: Vec<usize> = rows.iter().map(|row| (row[1] + 2.0) as usize).collect();
        let [first, second, third] = weights(&rows, &classes);
        assert!(second > 0.98 && first < 0.01 && third < 0.01, "{first} {second} {third}");
        assert_eq!(weights(&rows, &vec![0; 500]), [0.0; 3]);
    }
}
