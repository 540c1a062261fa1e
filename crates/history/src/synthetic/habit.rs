//! One kind of job that a user submits again and again.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;
use spredict::{Mebibytes, Minutes, Outcome, Seconds};

use super::Draft;
use crate::history::{Job, Text};

const PROGRAMS: [&str; 20] = [
    "md", "relax", "train", "align", "wrf", "scf", "blast", "mesh", "fit", "sweep", "post", "eval", "sim", "mcmc",
    "assemble", "render", "cfd", "dock", "phonon", "test",
];
const ROUND_LIMITS: [u32; 10] = [10, 15, 30, 60, 120, 240, 480, 720, 1440, 2880];
/// The partitions' DefaultTime.
const DEFAULT_LIMIT: Minutes = Minutes(1440);
const CPUS_PER_NODE: u32 = 16;

pub(super) struct Habit {
    request: Job,
    program: &'static str,
    naming: u8,
    /// Two typical runtimes in seconds, such as a trial and the real thing.
    modes: [f64; 2],
    mode: usize,
    spread: f64,
    /// The chance that a working setup breaks before the next submission.
    fragility: f64,
    broken: Option<Outcome>,
    submissions: u32,
    /// 0 unless the habit is an array.
    pub array_tasks: u32,
}

impl Habit {
    pub fn new(draft: &mut Draft, user: &str, owner: Job) -> Self {
        let Draft { rng, texts, .. } = draft;
        let program = pick(rng, &PROGRAMS);
        let array_tasks = if rng.random_bool(0.06) { pick(rng, &[4, 8, 10, 16, 32]) } else { 0 };
        let gpus = if rng.random_bool(0.15) { pick(rng, &[1, 1, 2, 4]) } else { 0 };
        let cpus = match (gpus, array_tasks) {
            (0, 0) => pick(rng, &[1, 1, 1, 2, 4, 4, 8, 16, 16, 32, 64]),
            (0, _) => 1,
            _ => 4 * gpus,
        };
        let usual = log_normal(rng, 900.0, 1.5).clamp(15.0, 60_000.0);
        let time_limit = if rng.random_bool(0.2) {
            DEFAULT_LIMIT
        } else {
            let wanted = usual * log_normal(rng, 3.0, 0.8).max(1.0) / 60.0;
            Minutes(ROUND_LIMITS.into_iter().find(|&limit| f64::from(limit) >= wanted).unwrap_or(2880))
        };
        let request = Job {
            partition: texts.intern(if gpus > 0 { b"gpu" } else { b"main" }),
            work_dir: texts.intern(format!("/home/{user}/{program}").as_bytes()),
            submit_line: texts.intern(format!("sbatch {program}.sh").as_bytes()),
            time_limit: Some(time_limit),
            cpus,
            nodes: cpus.div_ceil(CPUS_PER_NODE),
            memory: Some(Mebibytes(u64::from(cpus) * pick(rng, &[1024, 2048, 2048, 4096, 8192]))),
            gpus,
            ..owner
        };
        Self {
            request,
            program,
            naming: rng.random_range(0..6),
            modes: [usual, (usual * log_normal(rng, 0.15, 0.9)).max(5.0)],
            mode: 0,
            spread: pick(rng, &[0.02, 0.05, 0.1, 0.2, 0.5]),
            fragility: pick(rng, &[0.005, 0.01, 0.03, 0.06, 0.15]),
            broken: None,
            submissions: 0,
            array_tasks,
        }
    }

    /// Moves on to the next submission: the work drifts, changes mode, breaks or gets mended.
    pub fn next_request(&mut self, draft: &mut Draft) -> Job {
        let rng = &mut draft.rng;
        self.submissions += 1;
        if rng.random_bool([0.05, 0.2][self.mode]) {
            self.mode = 1 - self.mode;
        }
        if rng.random_bool(0.02) {
            let ceiling = f64::from(self.limit().0) * 1.05;
            self.modes[self.mode] = log_normal(rng, self.modes[self.mode], 0.3).clamp(5.0, ceiling);
        }
        self.broken = match self.broken {
            Some(fault) => rng.random_bool(0.75).then_some(fault),
            None if rng.random_bool(self.fragility) => {
                Some(if rng.random_bool(0.15) { Outcome::OutOfMemory } else { Outcome::Failed })
            }
            None => None,
        };
        Job { name: self.name(draft), ..self.request }
    }

    fn name(&self, draft: &mut Draft) -> Text {
        let (program, count) = (self.program, self.submissions % 500);
        let name = match self.naming {
            0 => format!("{program}.sh"),
            1 => format!("{program}_{count}"),
            2 => format!("{program}-{}-{count:03}", ["prod", "trial"][self.mode]),
            3 => format!("{program}_T{}_n{}", 250 + count % 12 * 10, self.request.cpus),
            4 => format!("0.{}_{count:03}", 1 + count % 9),
            _ => program.to_owned(),
        };
        draft.texts.intern(name.as_bytes())
    }

    fn limit(&self) -> Seconds {
        self.request.time_limit.unwrap_or(DEFAULT_LIMIT).seconds()
    }

    /// How one job of the current submission ends.
    pub fn fate(&self, rng: &mut impl Rng) -> (Outcome, Seconds) {
        let needed = log_normal(rng, self.modes[self.mode], self.spread);
        let (outcome, runtime) = match (self.broken, rng.random::<f64>()) {
            (Some(Outcome::Failed), ..0.95) => (Outcome::Failed, log_normal(rng, 12.0, 1.0).min(needed)),
            (Some(fault), ..0.95) => (fault, needed * rng.random_range(0.1..0.4)),
            (_, 0.998..) => (Outcome::Interrupted, needed * rng.random::<f64>()),
            (_, 0.99..) => (Outcome::Failed, needed * rng.random::<f64>()),
            (_, 0.96..) => (Outcome::Cancelled, needed * rng.random::<f64>()),
            _ => (Outcome::Completed, needed),
        };
        match Seconds(runtime.ceil() as u32) {
            runtime if runtime < self.limit() => (outcome, runtime),
            // Slurm checks limits every 30 s.
            _ => (Outcome::Timeout, Seconds(self.limit().0 + rng.random_range(0..30))),
        }
    }
}

fn pick<T: Copy, const N: usize>(rng: &mut impl Rng, choices: &[T; N]) -> T {
    *choices.choose(rng).expect("there are choices")
}

pub(super) fn log_normal(rng: &mut impl Rng, median: f64, spread: f64) -> f64 {
    median * (spread * rng.sample::<f64, _>(StandardNormal)).exp()
}
