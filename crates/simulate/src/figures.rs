//! What a replay did to the queue.

use itertools::Itertools;
use serde::Serialize;
use spredict::Seconds;

use crate::scheduler::{Run, Task};
use crate::workload::Workload;

/// A job that is shorter counts as this long in its slowdown.
const SLOWDOWN_BOUND: Seconds = Seconds(10);
/// Each size class holds jobs this many times narrower than the one before; the first holds the wide jobs.
const SIZE_STEP: u64 = 4;
const SIZE_CLASSES: u32 = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct QueueFigures {
    /// The mean of (wait + runtime) / runtime, with runtimes of at least 10 s and a result of at least 1.
    pub bounded_slowdown: f64,
    pub wait_mean_s: f64,
    pub wait_p99_s: f64,
    pub wait_p999_s: f64,
    pub wait_max_s: f64,
    /// The mean wait of the jobs that are more than a quarter as wide as the widest.
    pub wide_wait_mean_s: f64,
    /// The share of CPU time in use, up to the last submission.
    pub utilisation: f64,
    /// Jobs that ended earlier than in the history.
    pub jobs_killed: f64,
    /// The narrowest first.
    pub by_size: Vec<SizeClass>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SizeClass {
    pub min_cpus: u32,
    pub max_cpus: u32,
    pub jobs: usize,
    pub wait_mean_s: f64,
}

impl QueueFigures {
    /// `runs` holds a run for each task of a workload that has at least one to measure.
    pub(crate) fn of(workload: &Workload, cpus: u32, runs: &[Run]) -> Self {
        let measured = || workload.measured().iter().zip(&runs[workload.carried..]);
        let count = workload.measured().len();
        let slowdowns = measured().map(|(task, run)| {
            (f64::from(run.ended().since(task.submitted).0) / f64::from(run.elapsed.max(SLOWDOWN_BOUND).0)).max(1.0)
        });
        let mut waits: Vec<_> = measured().map(|(task, run)| run.started.since(task.submitted).0).collect();
        let by_size = size_classes(workload.measured(), &waits);
        waits.sort_unstable();
        let percentile = |per_mille: usize| f64::from(waits[(count * per_mille).div_ceil(1000) - 1]);
        Self {
            bounded_slowdown: slowdowns.sum::<f64>() / count as f64,
            wait_mean_s: waits.iter().copied().map(f64::from).sum::<f64>() / count as f64,
            wait_p99_s: percentile(990),
            wait_p999_s: percentile(999),
            wait_max_s: percentile(1000),
            wide_wait_mean_s: by_size[by_size.len() - 1].wait_mean_s,
            utilisation: utilisation(workload, cpus, runs),
            jobs_killed: measured().filter(|(task, run)| run.elapsed < task.runtime).count() as f64,
            by_size,
        }
    }

    /// Reduces each figure over some runs of one workload.
    fn reduce(runs: &[Self], with: impl Fn(&mut dyn Iterator<Item = f64>) -> f64) -> Self {
        let over = |figure: &dyn Fn(&Self) -> f64| with(&mut runs.iter().map(figure));
        let size_class = |(index, &class): (usize, &SizeClass)| SizeClass {
            wait_mean_s: over(&|run| run.by_size[index].wait_mean_s),
            ..class
        };
        Self {
            bounded_slowdown: over(&|run| run.bounded_slowdown),
            wait_mean_s: over(&|run| run.wait_mean_s),
            wait_p99_s: over(&|run| run.wait_p99_s),
            wait_p999_s: over(&|run| run.wait_p999_s),
            wait_max_s: over(&|run| run.wait_max_s),
            wide_wait_mean_s: over(&|run| run.wide_wait_mean_s),
            utilisation: over(&|run| run.utilisation),
            jobs_killed: over(&|run| run.jobs_killed),
            by_size: runs[0].by_size.iter().enumerate().map(size_class).collect(),
        }
    }
}

/// Each figure's mean, lowest and highest value over perturbed runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spread {
    #[serde(flatten)]
    pub mean: QueueFigures,
    pub lowest: QueueFigures,
    pub highest: QueueFigures,
}

impl Spread {
    pub(crate) fn of(runs: &[QueueFigures]) -> Self {
        Self {
            mean: QueueFigures::reduce(runs, |values| values.sum::<f64>() / runs.len() as f64),
            lowest: QueueFigures::reduce(runs, |values| values.fold(f64::INFINITY, f64::min)),
            highest: QueueFigures::reduce(runs, |values| values.fold(0.0, f64::max)),
        }
    }
}

fn size_classes(tasks: &[Task], waits: &[u32]) -> Vec<SizeClass> {
    let widest = u64::from(tasks.iter().map(|task| task.cpus).fold(1, u32::max));
    let mut classes = [SizeClass { min_cpus: u32::MAX, max_cpus: 0, jobs: 0, wait_mean_s: 0.0 }; SIZE_CLASSES as usize];
    for (task, &wait) in tasks.iter().zip_eq(waits) {
        let class = &mut classes[(widest / u64::from(task.cpus)).ilog(SIZE_STEP).min(SIZE_CLASSES - 1) as usize];
        class.min_cpus = class.min_cpus.min(task.cpus);
        class.max_cpus = class.max_cpus.max(task.cpus);
        class.jobs += 1;
        class.wait_mean_s += (f64::from(wait) - class.wait_mean_s) / class.jobs as f64;
    }
    classes.into_iter().rev().filter(|class| class.jobs > 0).collect()
}

fn utilisation(workload: &Workload, cpus: u32, runs: &[Run]) -> f64 {
    let until = workload.tasks[workload.tasks.len() - 1].submitted.plus(Seconds(1));
    let from = workload.tasks[0].submitted;
    let busy =
        |(task, run): (&Task, &Run)| f64::from(task.cpus) * f64::from(run.ended().min(until).since(run.started).0);
    workload.tasks.iter().zip(runs).map(busy).sum::<f64>() / (f64::from(cpus) * f64::from(until.since(from).0))
}
