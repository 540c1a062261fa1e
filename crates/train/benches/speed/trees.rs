//! The model's forests, one row at a time, beside LightGBM on the same trees and rows.

use std::hint::black_box;
use std::time::{Duration, Instant};

use spredict::features::{Candidates, Horizons, Mixture, Neighbours, Rows, describe_outcome};
use spredict::instructions::InstructionSet;
use spredict::prediction::SurvivalCurve;
use spredict::{Model, Question, Timestamp};
use spredict_history::History;
use spredict_train::{DELAY, Timeline, jobs_from};

use crate::JOBS;
use crate::lightgbm::FastPath;

const ROUNDS: usize = 5;

/// For each of [`Question::ALL`], the rows that predicting the timed jobs scores.
pub struct RealRows {
    jobs: u32,
    rows: [Vec<Vec<f32>>; Question::ALL.len()],
}

pub struct Timing {
    pub speed_up: f64,
    pub lightgbm_per_job: Duration,
}

/// Leaves `model` with the whole history in its memory.
pub fn rows_of_test_jobs(history: &History, split: Timestamp, model: &mut Model) -> RealRows {
    let (mut real, mut timeline) = (RealRows { jobs: 0, rows: Default::default() }, Timeline::new(history));
    timeline.skip_to(split.minus(DELAY));
    let jobs = jobs_from(history, split);
    for job in jobs.iter().step_by(jobs.len().div_ceil(JOBS)) {
        timeline.advance_to(job.submitted.minus(DELAY), |event| model.observe(event));
        let recall = model.memory().recall(&history.request(job), job.submitted);
        let mut keep = |question: Question, count: usize, describe: &dyn Fn(&mut Rows)| {
            let mut rows = Rows::default();
            describe(&mut rows);
            real.rows[question as usize].extend((0..count).map(|index| rows.row(index).collect()));
        };
        let near = Neighbours::of(&recall);
        for question in [Question::Failure, Question::Timeout, Question::Brevity] {
            keep(question, 1, &|rows| _ = describe_outcome(&recall, &near, rows));
        }
        let mixture = Mixture::of(&recall, &near, &model.forests().network);
        let (candidates, horizons) = (Candidates::of(&recall, &mixture), Horizons::of(&recall));
        let count = candidates.seconds().len();
        keep(Question::Runtime, count, &|rows| _ = candidates.describe(&recall, &near, &mixture, rows));
        keep(Question::Survival, SurvivalCurve::POINTS, &|rows| _ = horizons.describe(&recall, &mixture, rows));
        real.jobs += 1;
    }
    real
}

pub fn compare(model: &Model, real: &RealRows) -> Timing {
    let sets: Vec<_> = InstructionSet::available().collect();
    let names: String = sets.iter().map(|set| format!("{:>10}", set.name())).collect();
    println!(
        "{:12}{:>6}{:>10}{names}   (ns a row, best of {ROUNDS} interleaved rounds)",
        "forest", "trees", "LightGBM"
    );
    let mut totals = vec![Duration::ZERO; 1 + sets.len()];
    for (question, rows) in Question::ALL.into_iter().zip(&real.rows) {
        let forest = model.forests().get(question);
        let peer = FastPath::new(forest);
        assert!(rows.iter().all(|row| (peer.score(row) - f64::from(forest.score(row))).abs() < 1e-4));
        let ours: Vec<_> = sets.iter().map(|&set| forest.clone().using(set)).collect();
        let mut best = vec![Duration::MAX; totals.len()];
        for _ in 0..ROUNDS {
            best[0] = best[0].min(time(rows, |row| peer.score(row)));
            best[1..].iter_mut().zip(&ours).for_each(|(best, it)| *best = time(rows, |row| it.score(row)).min(*best));
        }
        let cells: String = best.iter().map(|time| format!("{:>10}", time.as_nanos() / rows.len() as u128)).collect();
        println!("{:12}{:>6}{cells}", format!("{question:?}"), forest.trees().len());
        totals.iter_mut().zip(best).for_each(|(total, best)| *total += best);
    }
    let speed_ups: Vec<_> = totals.iter().map(|total| totals[0].div_duration_f64(*total)).collect();
    println!("{:18}{}", "speed-up, all rows", String::from_iter(speed_ups.iter().map(|it| format!("{it:>10.1}"))));
    Timing { speed_up: speed_ups[1], lightgbm_per_job: totals[0] / real.jobs }
}

fn time<T>(rows: &[Vec<f32>], score: impl Fn(&[f32]) -> T) -> Duration {
    let started = Instant::now();
    rows.iter().for_each(|row| _ = black_box(score(black_box(row))));
    started.elapsed()
}
