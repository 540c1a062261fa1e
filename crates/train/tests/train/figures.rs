//! Figures against values worked out on paper and by brute force.

use proptest::prelude::*;
use spredict_train::figures::{FailureFigures, RuntimeFigures, Scored};

use crate::seeded;

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() < 1e-9
}

#[test]
fn runtime_figures_of_three_jobs() {
    let it = RuntimeFigures::of(&[(50.0, 100.0), (400.0, 100.0), (400.0, 400.0)]).unwrap();
    assert!(close(it.accuracy, 1.75 / 3.0) && close(it.mae_s, 350.0 / 3.0) && close(it.median_error_s, 50.0));
    assert!(close(it.rmse_s, (92_500.0f64 / 3.0).sqrt()) && close(it.mape, 3.5 / 3.0));
    assert!(close(it.r2.unwrap(), 1.0 - 92_500.0 / 60_000.0) && close(it.underestimated, 1.0 / 3.0));
    assert!(close(it.rmsle, (((51.0f64 / 101.0).ln().powi(2) + (401.0f64 / 101.0).ln().powi(2)) / 3.0).sqrt()));
}

#[test]
fn failure_figures_of_four_jobs() {
    let jobs = [(0.95, true), (0.65, false), (0.35, true), (0.05, false)];
    let scored = jobs.map(|(probability, failed)| Scored { probability, flagged: probability > 0.3, failed });
    let it = FailureFigures::of(scored.into()).unwrap();
    assert_eq!((it.auc, it.sensitivity, it.specificity), (Some(0.75), Some(1.0), Some(0.5)));
    assert!(close(it.average_precision.unwrap(), 5.0 / 6.0) && close(it.precision.unwrap(), 2.0 / 3.0));
    assert!(close(it.s_score.unwrap(), 0.9) && close(it.calibration_error, 1.4 / 4.0));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn auc_is_the_share_of_pairs_in_order(jobs in prop::collection::vec((0..6u8, any::<bool>()), 1..40)) {
        let ranks = |failed| jobs.iter().filter(move |job| job.1 == failed).map(|job| job.0);
        let pairs: Vec<_> = ranks(true).flat_map(|a| ranks(false).map(move |b| f64::from(a.cmp(&b) as i8 + 1) / 2.0)).collect();
        let scored = jobs.iter().map(|&(rank, failed)| Scored { probability: f64::from(rank) / 5.0, flagged: false, failed });
        match FailureFigures::of(scored.collect()).unwrap().auc {
            Some(auc) => prop_assert!(close(auc, pairs.iter().sum::<f64>() / pairs.len() as f64)),
            None => prop_assert!(pairs.is_empty()),
        }
    }
}
