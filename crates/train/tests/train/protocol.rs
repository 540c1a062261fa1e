//! Nothing is predicted from the future.

use spredict::{Outcome, Seconds};
use spredict_history::{End, Job};
use spredict_train::{DELAY, Options, default_split, evaluate, forecast_from, jobs_from};

use crate::{HISTORY, MODEL, changed, fit_at_split};

#[test]
fn changing_later_outcomes_changes_no_earlier_prediction() {
    let split = default_split(&HISTORY);
    let expected = forecast_from(&HISTORY, split, &mut MODEL.clone());
    let jobs = jobs_from(&HISTORY, split);
    for now in [jobs[20].submitted, jobs[jobs.len() / 2].submitted] {
        let unknown = |time| time > now.minus(DELAY) && time >= split;
        let rewrite = |job: &mut Job| {
            job.started = job.started.map(|start| if unknown(start) { start.plus(Seconds(60)) } else { start });
            if let Some(end) = job.end.filter(|end| unknown(end.at)) {
                let outcome = if end.outcome == Outcome::Completed { Outcome::Failed } else { Outcome::Completed };
                job.end = Some(End { at: end.at.plus(Seconds(999)), outcome, runtime: Seconds(end.runtime.0 + 939) });
            }
        };
        let other = changed(&HISTORY, rewrite);
        let forecasts = forecast_from(&other, split, &mut fit_at_split(&other));
        let earlier = jobs.partition_point(|job| job.submitted <= now);
        assert_eq!(forecasts[..earlier], expected[..earlier]);
        assert_ne!(forecasts[earlier..], expected[earlier..]);
    }
}

#[test]
fn evaluating_on_many_cores_changes_no_prediction() {
    let split = default_split(&HISTORY);
    let expected = forecast_from(&HISTORY, split, &mut MODEL.clone());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert_eq!(pool.install(|| evaluate(&HISTORY, split, &Options::default(), &|_| {})).unwrap().forecasts, expected);
}

#[test]
fn the_tasks_of_an_array_share_a_prediction() {
    let split = default_split(&HISTORY);
    let forecasts = forecast_from(&HISTORY, split, &mut MODEL.clone());
    let jobs: Vec<_> = jobs_from(&HISTORY, split).iter().zip(forecasts).collect();
    let arrays: Vec<_> = jobs.chunk_by(|a, b| a.0.id.number == b.0.id.number).filter(|tasks| tasks.len() > 1).collect();
    assert!(!arrays.is_empty());
    assert!(arrays.iter().all(|tasks| tasks.iter().all(|task| task.1 == tasks[0].1)));
}
