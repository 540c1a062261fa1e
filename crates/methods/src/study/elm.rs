//! The ELM paper: how well and how early arrays are classed, and what that does to a queue.

use rayon::prelude::*;
use spredict::Timestamp;
use spredict::methods::elm::{CLASSES, FEATURES};
use spredict_history::History;
use spredict_train::Progress;

use crate::datasets::Coflows;
use crate::elm::queue::{Policy, Ranking};
use crate::elm::{
    AT_EVERY_TENTH, AT_HALF, AT_SUBMISSION, Array, Classes, MAX_ARRAYS, MIN_ARRAYS, Stages, TENTHS, machine, selection,
};
use crate::error::{Result, need};
use crate::learners::boosting::Boosting;
use crate::learners::classifiers::cart;
use crate::learners::matrix;
use crate::report::{Report, Row};
use crate::sampling::{deal, newest, shuffled};
use crate::statistics::mean;

const FOLDS: usize = 10;
/// Cross-validation takes the newest arrays only.
const MAX_VALIDATED: usize = 1000;
const DEPTH: u16 = 6;
const BOOSTED: Boosting = Boosting { trees: 100, leaves: 64, depth: DEPTH as usize, rate: 0.3, column_share: 1.0 };
const MODELS: [&str; 3] = ["ELM", "CART", "boosted trees"];

/// Each array's true class, and then what each of [`MODELS`] gave it.
type Verdicts = Vec<(usize, [usize; MODELS.len()])>;

pub fn elm(history: &History, split: Timestamp, cpus: u32, progress: Progress) -> Result<Report> {
    study(&Vec::from_iter(Array::all_of(history)), split, cpus, progress)
}

pub fn elm_on_coflows(coflows: &Coflows, progress: Progress) -> Result<Report> {
    let split = coflows.arrays.get(coflows.arrays.len() * 3 / 4).map_or(Timestamp(0), |array| array.submitted);
    let mut report = study(&coflows.arrays, split, coflows.ports, progress)?;
    report.note("A flow is a task, a port is a CPU, and a second is the time in which a port sends a megabyte.");
    Ok(report)
}

fn study(arrays: &[Array], split: Timestamp, cpus: u32, progress: Progress) -> Result<Report> {
    let wide: Vec<&Array> = arrays.iter().filter(|array| array.group.width > 1).collect();
    need(2 * MIN_ARRAYS, "ended arrays of two or more tasks", wide.len())?;
    let wide = shuffled(newest(&wide, MAX_VALIDATED).iter().copied());
    let mut report = Report::default();

    let classes = Classes::of(&wide)?;
    let (rows, labels) = classes.examples(&wide, AT_HALF);
    let weights = FEATURES.into_iter().zip(selection(&rows, &labels));
    let weights =
        weights.map(|(feature, (weight, kept))| Row::of("feature", feature).and("weight", weight).and("kept", kept));
    report.table("features", "Multi-RELIEF weights, with half of the tasks seen", weights.collect());

    progress("cross-validating");
    let (from_request, from_halves) = (cross_validate(&wide, AT_SUBMISSION)?, cross_validate(&wide, AT_HALF)?);
    let stages = [("the request", &from_request[0]), ("half of the tasks", &from_halves[TENTHS / 2])];
    let scores = stages.into_iter().flat_map(|(seen, verdicts)| {
        MODELS.iter().enumerate().map(move |(model, &name)| {
            let row = Row::of("seen", seen).and("model", name);
            row.and("macro_f1", macro_f1(verdicts, model)).and("micro_f1", accuracy(verdicts, model))
        })
    });
    report.table("f1", format!("{} arrays in {CLASSES} classes, {FOLDS}-fold", wide.len()), scores.collect());
    report.table("sensitivity", "Sensitivity: accuracy when trained on halves, as in the paper", curve(&from_halves));
    let from_any_share = cross_validate(&wide, AT_EVERY_TENTH)?;
    report.table("sensitivity_every_share", "The same when trained on every share", curve(&from_any_share));

    progress("replaying the queue");
    replay(arrays, split, cpus, &mut report)?;
    Ok(report)
}

/// The verdicts for each number of tenths seen, from none to all.
fn cross_validate(arrays: &[&Array], trained: Stages) -> Result<Vec<Verdicts>> {
    let fold = |fold: usize| -> Result<Verdicts> {
        let (learned, held_out) = deal(arrays, FOLDS, |place| place == fold);
        let classes = Classes::of(&learned)?;
        let (rows, labels) = classes.examples(&learned, trained.clone());
        let (test, truth) = classes.examples(&held_out, 0..=TENTHS);
        let elm = machine(&rows, &labels)?;
        let tree = cart(&matrix(&rows)?, &labels, DEPTH, &matrix(&test)?)?;
        let boosted = BOOSTED.classify(rows.as_flattened(), &labels, CLASSES, test.as_flattened())?;
        Ok((0..test.len()).map(|at| (truth[at], [elm.class(&test[at]), tree[at], boosted[at]])).collect())
    };
    let mut by_tenth = vec![Vec::new(); TENTHS + 1];
    for verdicts in (0..FOLDS).into_par_iter().map(fold).collect::<Result<Vec<_>>>()? {
        let held_out = verdicts.len() / by_tenth.len();
        by_tenth.iter_mut().zip(verdicts.chunks(held_out)).for_each(|(all, more)| all.extend_from_slice(more));
    }
    Ok(by_tenth)
}

fn curve(by_tenth: &[Verdicts]) -> Vec<Row> {
    let point = |tenths: usize| {
        let row = Row::of("share_seen", tenths as f64 / TENTHS as f64);
        MODELS.iter().enumerate().fold(row, |row, (model, name)| row.and(name, accuracy(&by_tenth[tenths], model)))
    };
    AT_EVERY_TENTH.map(point).collect()
}

/// With one class for each array, this is also the micro F1.
fn accuracy(verdicts: &Verdicts, model: usize) -> f32 {
    mean(&Vec::from_iter(verdicts.iter().map(|(real, given)| f32::from(given[model] == *real))))
}

fn macro_f1(verdicts: &Verdicts, model: usize) -> f32 {
    let (mut hits, mut mentions) = ([0.0f32; CLASSES], [0.0f32; CLASSES]);
    for &(real, given) in verdicts {
        hits[real] += f32::from(given[model] == real);
        mentions[real] += 1.0;
        mentions[given[model]] += 1.0;
    }
    let present = hits.into_iter().zip(mentions).filter(|&(_, mentions)| mentions > 0.0);
    mean(&Vec::from_iter(present.map(|(hits, mentions)| 2.0 * hits / mentions)))
}

fn replay(arrays: &[Array], split: Timestamp, cpus: u32, report: &mut Report) -> Result<()> {
    let earlier: Vec<&Array> = arrays.iter().filter(|array| array.ended < split).collect();
    let ranking = Ranking::learn(newest(&earlier, MAX_ARRAYS))?;
    let (later, too_wide): (Vec<&Array>, Vec<_>) =
        arrays.iter().filter(|array| array.submitted >= split).partition(|array| array.group.cpus <= cpus);
    let is_array = |array: &&&Array| array.group.width > 1;
    need(1, "array to replay that fits the CPUs", later.iter().filter(is_array).count())?;

    let means = |(policy, _): &(Policy, &str)| {
        let times = ranking.completion_times(*policy, &later, cpus);
        let of_arrays = times.iter().zip(&later).filter(|(_, array)| is_array(array)).map(|(&time, _)| time);
        (mean(&Vec::from_iter(of_arrays)), mean(&times))
    };
    let means: Vec<(f32, f32)> = Policy::ALL.par_iter().map(means).collect();
    let rows = Policy::ALL.iter().zip(&means).map(|(&(_, policy), &(arrays, all))| {
        Row::of("policy", policy).and("mean_s", all).and("of_fifo", all / means[0].1).and("two_or_more_tasks_s", arrays)
    });
    let title = format!(
        "Mean completion time of the last {} arrays on {cpus} CPUs; a plain job is an array of one",
        later.len()
    );
    report.table("queue", title, rows.collect());
    if !too_wide.is_empty() {
        report.note(format!(
            "{} more were left out of the queue, since they need more than {cpus} CPUs.",
            too_wide.len()
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macro_f1_weighs_a_rare_class_like_a_common_one() {
        let verdicts = vec![(0, [0; 3]), (0, [0; 3]), (0, [0; 3]), (5, [0, 5, 0])];
        assert_eq!((accuracy(&verdicts, 0), macro_f1(&verdicts, 0)), (0.75, 3.0 / 7.0));
        assert_eq!((accuracy(&verdicts, 1), macro_f1(&verdicts, 1)), (1.0, 1.0));
    }
}
