//! Times the schedulers on deep queues, and the replay of a test period beside training.
//!
//! `SPREDICT_TRACES` may name a folder of real histories. Then EASY is also checked against another simulator's waits.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use spredict::{Seconds, Timestamp};
use spredict_history::{History, ReadOptions, Synthetic, Zone, read_files};
use spredict_simulate::scheduler::{Advice, Association, Rules, Task, replay_easy, replay_slurm};
use spredict_simulate::site::Site;
use spredict_simulate::workload::Workload;
use spredict_simulate::{Planner, Policy, Setup, TestPeriod, tune};
use spredict_train::{Options, default_split, fit};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const CURIE_CPUS: u32 = 80_640;
const KTH_CPUS: u32 = 100;

fn main() -> Result<()> {
    [10_000, 100_000, 1_000_000].into_iter().for_each(deep_queue);
    let Some(folder) = std::env::var_os("SPREDICT_TRACES") else {
        let site = Synthetic::new(100_000, 1).generate();
        return test_period("synthetic", &site.history, site.cpus);
    };
    let read =
        |name| read_files(&[Path::new(&folder).join(name)], &ReadOptions { zone: Zone::UTC, ..Default::default() });
    check_against(&read("kth-easy-reference.swf.gz")?.0)?;
    test_period("curie", &read("curie.sacct.gz")?.0, CURIE_CPUS)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

/// Every task is submitted at once, by one of 100 users.
fn deep_queue(depth: u32) {
    let task = |index: u32| {
        let draw = |seed, below: u64| (xxh3_64_with_seed(&index.to_le_bytes(), seed) % below) as u32;
        let runtime = 10 + draw(0, 600);
        let limit = Some(Seconds(runtime * (1 + draw(1, 10))));
        Task {
            cpus: 1 << draw(2, 9),
            runtime: Seconds(runtime),
            limit,
            group: draw(3, 100) as usize,
            ..Task::default()
        }
    };
    let tasks: Vec<_> = (0..depth).map(task).collect();
    let mut site = Site::of(16_384);
    site.priority.fair_share_weight = site.priority.age_weight;
    let (users, mut unadvised) = ([Association::default(); 100], |_| Advice::default());
    let (_, easy) = timed(|| replay_easy(&tasks, site.cpus, Rules::default(), &mut unadvised));
    let (_, slurm) = timed(|| replay_slurm(&tasks, &site, &users, Rules::default(), &mut unadvised));
    let [easy, slurm] = [easy, slurm].map(|seconds| 1e6 * seconds / f64::from(depth));
    println!("queue of {depth:>7}: EASY {easy:.1} us a job, Slurm-like {slurm:.1} us a job");
}

fn check_against(reference: &History) -> Result<()> {
    let workload = Workload::new(reference, &Site::of(KTH_CPUS), reference.jobs()[0].submitted..Timestamp(i64::MAX))?;
    let runs = replay_easy(&workload.tasks, KTH_CPUS, Rules::default(), &mut |_| Advice::default());
    let (mut equal, mut ours, mut theirs) = (0.0, 0.0, 0.0);
    for (task, run) in runs.iter().enumerate() {
        let job = workload.job(task);
        equal += f64::from(job.started == Some(run.started));
        ours += f64::from(run.started.since(job.submitted).0);
        theirs += f64::from(job.started.unwrap_or_default().since(job.submitted).0);
    }
    let (equal, gap) = (100.0 * equal / reference.jobs().len() as f64, 100.0 * (ours / theirs - 1.0));
    println!("EASY against pyss on KTH: {equal:.1}% of the waits are equal, and the mean differs by {gap:.2}%");
    ensure!(equal >= 95.0 && gap.abs() <= 1.0, "EASY does not match the reference");
    Ok(())
}

fn test_period(name: &str, history: &History, cpus: u32) -> Result<()> {
    let (split, setup) = (default_split(history), Setup::new(Planner::Easy, Site::of(cpus), true, 3));
    let (model, training) = timed(|| fit(history, split, &Options::default(), &|_| {}));
    let (tuned, tuning) = timed(|| tune(history, split, &setup, &|_| {}));
    let (model, config) = (model?, tuned?.chosen.choice.config());
    let period = TestPeriod::new(history, split, &setup)?;
    let (comparison, replays) = timed(|| period.compare(&Policy::ALL, &config, Some(&model), &|_| {}));
    println!("{name}: training {training:.1} s, tuning {tuning:.1} s");
    println!("{name}: {} runs of all policies over {} jobs {replays:.1} s", setup.runs, comparison.jobs);
    Ok(())
}
