//! The library's evaluator against LightGBM's own predictions.

use lightgbm3::{Booster, Dataset};
use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use spredict::Question;
use spredict::forest::{Forest, ROWS};
use spredict::instructions::InstructionSet;
use spredict_train::lightgbm_text::{from_forest, to_forest};

use crate::{MODEL, seeded};

/// Only even features are missing in training, so the odd ones meet a missing value for the first time when scored.
fn training_value(random: &mut impl Rng, feature: usize) -> f32 {
    match random.random_range(0..10) {
        0 if feature.is_multiple_of(2) => f32::NAN,
        1 => 0.0,
        2..5 => random.random_range(-3..3) as f32,
        _ => random.random_range(-100.0..100.0),
    }
}

/// Values on and just beside the forest's thresholds, missing ones and extremes.
fn awkward_rows(random: &mut impl Rng, forest: &Forest, count: usize) -> Vec<f32> {
    let mut thresholds = vec![vec![0.0]; forest.features()];
    let splits = forest.trees().iter().flat_map(|tree| &tree.splits).filter(|split| split.threshold.abs() > 1e-30);
    splits.for_each(|split| thresholds[usize::from(split.feature)].push(split.threshold.min(1e30)));
    let value = |known: &Vec<f32>| {
        let near = known[random.random_range(0..known.len())];
        let beside = if near == 0.0 { [1e-9, -1e-9] } else { [near.next_up(), near.next_down()] };
        [near, near, beside[0], beside[0], beside[1], f32::NAN, f32::MAX, f32::NEG_INFINITY][random.random_range(0..8)]
    };
    thresholds.iter().cycle().take(count * forest.features()).map(value).collect()
}

fn assert_agree(random: &mut impl Rng, booster: &Booster, forest: &Forest) {
    let width = forest.features();
    let rows = awkward_rows(random, forest, 8 * ROWS);
    let expected = booster.raw_scores(&rows, width as i32, true).unwrap();
    for set in InstructionSet::available() {
        let on_set = forest.clone().using(set);
        for (row, expected) in rows.chunks(width).zip(&expected) {
            let score = on_set.score(row);
            assert!((f64::from(score) - expected).abs() < 1e-4, "{set:?}: {score} is not {expected}");
            assert_eq!(score, forest.score(row));
        }
        let (shared, count) = (random.random_range(0..=width), random.random_range(1..=ROWS));
        let columns: Vec<_> = (shared..width).map(|at| std::array::from_fn(|row| rows[row * width + at])).collect();
        let mut scores = vec![0.0; count];
        on_set.score_rows(&rows[..shared], &columns, &mut scores);
        for (row, score) in rows.chunks(width).zip(scores) {
            assert_eq!(score, forest.score(&[&rows[..shared], &row[shared..]].concat()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_forests_score_as_in_lightgbm(seed: u64, width in 1..=128usize, trees in 1..140, leaves in 2..70) {
        spredict_train::prepare_lightgbm().unwrap();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let rows: Vec<_> = (0..300 * width).map(|at| training_value(&mut random, at % width)).collect();
        let labels: Vec<_> = rows.chunks(width).map(|row| f32::from(row[0].is_nan()) + random.random::<f32>()).collect();
        let settings = json!({"num_iterations": trees, "num_leaves": leaves, "min_data_in_leaf": 2, "verbosity": -1});
        let booster = Booster::train(Dataset::from_slice(&rows, &labels, width as i32, true).unwrap(), &settings).unwrap();
        let forest = to_forest(&booster.save_string().unwrap()).unwrap();
        prop_assert!(forest.trees().iter().any(|tree| !tree.splits.is_empty()));
        assert_agree(&mut random, &booster, &forest);
    }
}

#[test]
fn a_trained_models_forests_score_as_in_lightgbm() {
    for forest in Question::ALL.map(|question| MODEL.forests().get(question)) {
        assert_agree(&mut ChaCha8Rng::seed_from_u64(1), &Booster::from_string(&from_forest(forest)).unwrap(), forest);
    }
}
