//! Each method finds a signal that is there, none that is not, and none in the future.

use spredict::Timestamp;
use spredict_history::History;
use spredict_methods::{Method, MethodError, forecast};
use spredict_train::figures::Scores;
use spredict_train::{Forecast, default_split, jobs_from};

use crate::site::site;

const JOBS: u32 = 600;

fn forecasts(method: Method, history: &History) -> Vec<Forecast> {
    forecast(method, history, default_split(history), &|_| {}).unwrap()
}

/// The accuracy or the AUC, whichever applies.
fn quality(history: &History, forecasts: &[Forecast]) -> f64 {
    match Scores::of_jobs(jobs_from(history, default_split(history)), forecasts) {
        Scores { runtime: Some(runtime), failure: None, limit: None, timeout: None } => runtime.accuracy,
        Scores { runtime: None, failure: Some(failure), limit: None, timeout: None } => failure.auc.unwrap(),
        scores => panic!("a method answers one question: {scores:?}"),
    }
}

#[test]
fn each_method_recovers_what_names_tell_and_nothing_without_that() {
    let (telling, silent) = (site(JOBS, JOBS), site(JOBS, 0));
    for method in Method::ALL {
        let [with, without] = [&telling, &silent].map(|history| quality(history, &forecasts(method, history)));
        let (floor, ceiling) = match method {
            Method::ExtraRandom => (0.95, 0.65),
            // Its kernel fades as submit times leave those that it learned from.
            Method::LsnSvr => (0.55, 0.4),
            _ => (0.7, 0.5),
        };
        assert!(with > floor && without < ceiling, "{method}: {with} with the signal, {without} without");
    }
}

#[test]
fn later_outcomes_change_no_earlier_forecast() {
    const CHANGED: usize = 50;
    let (original, changed) = (site(JOBS, JOBS), site(JOBS, JOBS - CHANGED as u32));
    for method in Method::ALL {
        let (original, changed) = (forecasts(method, &original), forecasts(method, &changed));
        let earlier = ..=original.len() - CHANGED;
        assert_eq!(original[earlier], changed[earlier], "{method}");
        assert_eq!(original != changed, method == Method::Lstm, "only the LSTM remembers how jobs ended, not {method}");
    }
}

#[test]
fn too_little_history_says_how_much_is_needed() {
    for method in Method::ALL {
        for history in [site(30, 30), History::default()] {
            let error = forecast(method, &history, default_split(&history), &|_| {}).unwrap_err();
            assert!(
                matches!(error, MethodError::TooLittle { needed, found, .. } if found < needed),
                "{method}: {error}"
            );
        }
        let error = forecast(method, &site(30, 30), Timestamp(i64::MAX), &|_| {}).unwrap_err();
        assert!(error.to_string().contains("nothing to test on"), "{method}: {error}");
    }
}
