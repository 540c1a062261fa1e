//! Small workloads, and what must hold of any schedule of them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spredict::{Seconds, Timestamp};
use spredict_simulate::scheduler::{Advice, Run, Task};

pub const CPUS: u32 = 8;

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Times in minutes.
pub fn task(submitted: u32, cpus: u32, runtime: u32, limit: u32) -> Task {
    let (runtime, limit) = (Seconds(60 * runtime), Some(Seconds(60 * limit)));
    Task { submitted: Timestamp(60 * i64::from(submitted)), cpus, runtime, limit, ..Task::default() }
}

pub fn start_minutes(runs: &[Run]) -> Vec<i64> {
    runs.iter().map(|run| run.started.0 / 60).collect()
}

/// Tasks of three groups, with advice. Some have no limit, and some outrun their limit or their estimate.
pub fn advised_tasks() -> impl Strategy<Value = (Vec<Task>, Vec<Advice>)> {
    let time = || (1..40u32).prop_map(|half_minutes| Seconds(30 * half_minutes));
    let maybe = || proptest::option::weighted(0.8, time());
    let one = (0..4i64, 1..=CPUS, time(), maybe(), maybe(), time(), 0..3usize);
    proptest::collection::vec(one, 1..60).prop_map(|drawn| {
        let mut submitted = Timestamp(0);
        let advised = drawn.into_iter().map(|(gap, cpus, runtime, limit, estimate, head_start, group)| {
            submitted.0 += 30 * gap;
            let task = Task { submitted, cpus, runtime, limit, partition: None, group };
            (task, Advice { estimate, limit: None, head_start })
        });
        advised.unzip()
    })
}

/// The most CPUs that the tasks for which `counts` holds use at once.
pub fn peak(tasks: &[Task], runs: &[Run], counts: impl Fn(&Task) -> bool) -> u32 {
    let in_use = |now| {
        let running =
            tasks.iter().zip(runs).filter(|(task, run)| counts(task) && run.started <= now && now < run.ended());
        running.map(|(task, _)| task.cpus).sum()
    };
    runs.iter().map(|run| in_use(run.started)).max().unwrap_or(0)
}
