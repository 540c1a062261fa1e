//! A made-up site, for tests, benchmarks and the demo.
//!
//! Beside users with random habits there is one, `demo` by default, with three kinds of job that never change. Each is
//! in partition `main`, asks for 1 CPU, 64,000 MiB and 1 hour, starts at once, and last ended near the end:
//!
//! | Names | What happens |
//! |---|---|
//! | `steady_N` | Always completes, in 38 to 42 s |
//! | `crash_N` | Fails within 10 s, 49 times in 50 |
//! | `overrun_N` | Always hits its limit |

mod characters;
mod habit;
mod machine;
mod user;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, LogNormal};
use spredict::{JobPart, Seconds, Timestamp};

use crate::history::{History, Job, Texts};

/// The recipe for a synthetic history. Equal recipes give equal histories.
#[derive(Clone, Debug)]
pub struct Synthetic {
    pub jobs: usize,
    pub seed: u64,
    /// When the history ends. Jobs that would start or end later are left pending or running.
    pub until: Timestamp,
    /// Who submits the `steady`, `crash` and `overrun` jobs.
    pub user: String,
}

pub struct SyntheticSite {
    pub history: History,
    /// The size of the machine on which the jobs queued.
    pub cpus: u32,
}

/// A synthetic history of exactly `jobs` jobs that ends at [`Synthetic::DEFAULT_END`].
pub fn synthetic(jobs: usize, seed: u64) -> History {
    Synthetic::new(jobs, seed).generate().history
}

impl Synthetic {
    /// 2025-01-01T00:00:00Z.
    pub const DEFAULT_END: Timestamp = Timestamp(1_735_689_600);
    pub const DEFAULT_USER: &str = "demo";

    pub fn new(jobs: usize, seed: u64) -> Self {
        Self { jobs, seed, until: Self::DEFAULT_END, user: Self::DEFAULT_USER.to_owned() }
    }

    pub fn generate(&self) -> SyntheticSite {
        // From a week for a small history to a year for ten million jobs.
        let days = (365.0 * (self.jobs as f64 / 1e7).powf(0.35)).clamp(7.0, 365.0) as u32;
        let mut draft = Draft {
            rng: ChaCha8Rng::seed_from_u64(self.seed),
            jobs: Vec::with_capacity(self.jobs),
            texts: Texts::default(),
            since: self.until.minus(Seconds(days * 86_400)),
            span: Seconds(days * 86_400),
        };
        characters::add(&mut draft, self.user.as_bytes(), self.jobs / 50);
        let users = (self.jobs / 1000).max(self.jobs.isqrt() / 3).max(1);
        let activity = LogNormal::new(0.0, 1.0).expect("the spread is positive");
        let activities: Vec<f64> = activity.sample_iter(&mut draft.rng).take(users).collect();
        let mut activity_left: f64 = activities.iter().sum();
        for (index, activity) in activities.into_iter().enumerate() {
            let left = self.jobs - draft.jobs.len();
            let share = if index + 1 == users { 1.0 } else { (activity / activity_left).min(1.0) };
            user::add(&mut draft, index, (left as f64 * share) as usize);
            activity_left -= activity;
        }
        let Draft { mut jobs, texts, span, .. } = draft;
        number_in_order(&mut jobs);
        let cpus = machine::run(&mut jobs, span, self.until);
        SyntheticSite { history: History::new(jobs, texts), cpus }
    }
}

/// Jobs before they are queued: `end` holds the runtime and outcome to come.
struct Draft {
    rng: ChaCha8Rng,
    jobs: Vec<Job>,
    texts: Texts,
    since: Timestamp,
    span: Seconds,
}

impl Draft {
    /// An id that sorts the tasks of an array together, until the jobs are numbered.
    fn provisional_number(&self) -> u32 {
        self.jobs.len() as u32
    }
}

fn number_in_order(jobs: &mut [Job]) {
    jobs.sort_unstable_by_key(|job| (job.submitted, job.id));
    for (position, job) in (1001..).zip(jobs) {
        job.id.number = match job.id.part {
            JobPart::ArrayTask(task) => position - task,
            _ => position,
        };
    }
}
