//! From a history to a model.

use std::collections::HashSet;

use spredict::forest::{Forest, ForestError};
use spredict::forests::{Forests, probability};
use spredict::memory::{DELAY, Fields, Memory};
use spredict::{About, Model, Outcome, Timestamp};
use spredict_history::{End, History, Job};

use crate::boosting::{Examples, Goal, Recipe, boost};
use crate::examples::{OutcomeExamples, add_candidates, add_horizons};
use crate::sample::{burst_weights, sample};
use crate::{Progress, Timeline};

pub const MIN_COMPLETED_JOBS: usize = 200;

/// How many jobs each kind of forest learns from at most.
const RUNTIME_JOBS: usize = 40_000;
const SURVIVAL_JOBS: usize = 40_000;
const OUTCOME_JOBS: usize = 150_000;
/// How many of the last jobs the finished model sees again, to settle its calibration.
const CALIBRATION_JOBS: usize = 20_000;

const RUNTIME: Recipe = Recipe {
    goal: Goal::BestOfGroup,
    trees: 192,
    leaves: 31,
    learning_rate: 0.07,
    rows_per_leaf: 200,
    feature_share: 0.4,
    l2: 10.0,
    random_thresholds: false,
};
const SURVIVAL: Recipe = Recipe { goal: Goal::Chance, trees: 64, learning_rate: 0.15, ..RUNTIME };
const FAILURE: Recipe = Recipe { trees: 256, learning_rate: 0.03, rows_per_leaf: 40, feature_share: 0.3, ..SURVIVAL };
const SIDE_QUESTION: Recipe = Recipe { trees: 64, learning_rate: 0.12, ..FAILURE };

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The share of completed jobs that may outrun their safe limit.
    pub overrun_budget: f32,
    /// The share of flagged jobs that should fail.
    pub flag_precision: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self { overrun_budget: 0.01, flag_precision: 0.7 }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    #[error(
        "too little history: training needs at least {MIN_COMPLETED_JOBS} completed jobs, and there are {completed}"
    )]
    TooLittleHistory { completed: usize },
    #[error("no job was submitted at or after the split, so there is nothing to test on")]
    NothingToTest,
    #[error("LightGBM failed: {0}")]
    LightGbm(#[from] lightgbm3::Error),
    #[error("LightGBM's model has no readable `{0}`")]
    UnknownLightGbmText(&'static str),
    #[error("LightGBM's model cannot be served: {0}")]
    Forest(#[from] ForestError),
}

/// Learns from the jobs that ended before `before`. The model's memory holds the events that had arrived by then.
pub fn fit(history: &History, before: Timestamp, options: &Options, progress: Progress) -> Result<Model, TrainError> {
    let jobs = &history.jobs()[..history.jobs().partition_point(|job| job.submitted < before)];
    let known_end = |job: &Job| job.ran().filter(|end| end.at < before && end.outcome != Outcome::Interrupted);
    let completed = jobs.iter().filter_map(known_end).filter(|end| end.outcome == Outcome::Completed).count();
    if completed < MIN_COMPLETED_JOBS {
        return Err(TrainError::TooLittleHistory { completed });
    }

    progress("replaying the history");
    let weights = burst_weights(jobs);
    let pick = |wanted: fn(End) -> bool, most| {
        sample(&weights, |index| known_end(&jobs[index]).is_some_and(wanted), most).into_iter().peekable()
    };
    let mut picks = [
        pick(|end| end.outcome == Outcome::Completed, RUNTIME_JOBS),
        pick(|end| matches!(end.outcome, Outcome::Completed | Outcome::Timeout), SURVIVAL_JOBS),
        pick(|_| true, OUTCOME_JOBS),
    ];
    let (mut runtime, mut survival, mut outcome) =
        (Examples::default(), Examples::default(), OutcomeExamples::default());
    let mut memory = Memory::new(Fields::found_in(jobs.iter().map(|job| history.request(job))));
    let mut timeline = Timeline::new(history);
    let mut rewound = (memory.clone(), timeline.clone());
    for (index, job) in jobs.iter().enumerate() {
        timeline.advance_to(job.submitted.minus(DELAY), |event| _ = memory.observe(event, None));
        if index + CALIBRATION_JOBS.min(jobs.len() / 4) == jobs.len() {
            rewound = (memory.clone(), timeline.clone());
        }
        let picked = picks.each_mut().map(|picks| picks.next_if(|pick| pick.0 == index).map(|pick| pick.1));
        let Some(end) = job.end.filter(|_| picked.iter().any(Option::is_some)) else { continue };
        let recall = memory.recall(&history.request(job), job.submitted);
        picked[0].inspect(|&weight| add_candidates(&mut runtime, &recall, end, weight));
        picked[1].inspect(|&weight| add_horizons(&mut survival, &recall, end, weight));
        picked[2].inspect(|&weight| outcome.add(&recall, end, weight));
    }
    drop(memory);

    let learn = |what: &str, examples, recipe| {
        progress(&format!("learning {what}"));
        boost(examples, recipe)
    };
    let earlier = outcome.failure.first(outcome.failure.len() * 4 / 5);
    let held_out = earlier.len();
    let flag_threshold =
        flag_threshold(&learn("when to flag", earlier, &SIDE_QUESTION)?, &outcome.failure, held_out, options);
    let forests = Forests {
        runtime: learn("runtimes", runtime, &RUNTIME)?,
        survival: learn("safe limits", survival, &SURVIVAL)?,
        failure: learn("failures", outcome.failure, &FAILURE)?,
        timeout: learn("timeouts", outcome.timeout, &SIDE_QUESTION)?,
        brevity: learn("early exits", outcome.brevity, &SIDE_QUESTION)?,
    };

    progress("calibrating");
    let about = About {
        spredict_version: env!("CARGO_PKG_VERSION").into(),
        jobs: jobs.iter().filter_map(known_end).count() as u64,
        users: jobs.iter().map(|job| job.user).collect::<HashSet<_>>().len() as u64,
        first_submit: jobs[0].submitted,
        trained_until: before,
        overrun_budget: options.overrun_budget,
        flag_precision: options.flag_precision,
        flag_threshold,
        test: None,
    };
    let (memory, mut timeline) = rewound;
    let mut model = Model::new(about, forests, memory);
    timeline.advance_to(before.minus(DELAY), |event| model.observe(event));
    Ok(model)
}

/// The lowest probability from which flags reach the wanted precision on the rows that `forest` has not seen.
/// Sure failures could carry unlikely ones along, so a job that will probably complete is not flagged.
fn flag_threshold(forest: &Forest, examples: &Examples, seen: usize, options: &Options) -> f32 {
    let unseen = examples.rows().skip(seen);
    let mut scored: Vec<_> =
        unseen.map(|(row, label, weight)| (probability(forest.score(row)), label, weight)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut failed, mut flagged, mut lowest) = (0.0, 0.0, None);
    for ties in scored.chunk_by(|a, b| a.0 == b.0).take_while(|ties| ties[0].0 >= options.flag_precision.min(0.5)) {
        failed += ties.iter().map(|&(_, label, weight)| label * weight).sum::<f32>();
        flagged += ties.iter().map(|&(_, _, weight)| weight).sum::<f32>();
        if failed >= options.flag_precision * flagged {
            lowest = Some(ties[0].0);
        }
    }
    // A job that is itself as likely to fail as the precision asks is always flagged, unless no threshold held.
    lowest.map_or((1.0 + options.flag_precision) / 2.0, |lowest| lowest.min(options.flag_precision))
}
