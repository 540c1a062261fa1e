//! Finds, at the end of a history, jobs that are worth submitting again.

use spredict::controller::Settings;
use spredict::{JobRequest, Mebibytes, Minutes, Model, Prediction, Timestamp};
use spredict_history::History;

const RECENT_JOBS: usize = 20_000;
/// The demo's one fake node has to hold a job.
const MAX_CPUS: u32 = 16_384;
/// These stand in where the history has none.
const FALLBACK_LIMIT: Minutes = Minutes(24 * 60);
const FALLBACK_MEMORY: Mebibytes = Mebibytes(64_000);

/// A job of the history, cut down to one node, and what the model says of it today.
#[derive(Clone, Copy)]
pub struct Pick<'a> {
    pub user: &'a str,
    pub name: &'a str,
    pub account: &'a str,
    pub partition: &'a str,
    pub cpus: u32,
    pub memory: Mebibytes,
    pub limit: Minutes,
    pub prediction: Prediction,
}

pub struct Picks<'a> {
    /// Has a strong history, and asks for far more time than it needs.
    pub steady: Option<Pick<'a>>,
    /// The likeliest to fail.
    pub failing: Option<Pick<'a>>,
}

/// Whether the text can be a user, an account or a partition of the cluster.
fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.-".contains(letter))
}

impl<'a> Pick<'a> {
    fn of(past: &JobRequest<'a>, model: &Model) -> Option<Self> {
        let word_or = |text: &'a [u8], other| str::from_utf8(text).ok().filter(|text| is_word(text)).unwrap_or(other);
        let user = word_or(past.user, "root");
        let name = str::from_utf8(past.name).ok().filter(|name| !name.contains(char::is_control))?;
        if ["root", "slurm", "nobody"].contains(&user) || past.cpus > MAX_CPUS {
            return None;
        }
        let (account, partition) = (word_or(past.account, "science"), word_or(past.partition, "main"));
        let (cpus, limit) = (past.cpus.max(1), past.time_limit.unwrap_or(FALLBACK_LIMIT));
        let memory = past.memory.filter(|memory| memory.0 > 0).unwrap_or(FALLBACK_MEMORY);
        let request = JobRequest {
            user: past.user,
            name: past.name,
            account: account.as_bytes(),
            partition: partition.as_bytes(),
            time_limit: Some(limit),
            cpus,
            nodes: 1,
            memory: Some(memory),
            qos: b"normal",
            ..JobRequest::default()
        };
        let prediction = model.predict(&request, Timestamp::now());
        Some(Self { user, name, account, partition, cpus, memory, limit, prediction })
    }

    /// Its limit, in percent of the limit that would be filled, and of its estimate.
    fn excess(&self) -> (u32, u32) {
        let percent_of = |needed: Minutes| self.limit.0.saturating_mul(100) / needed.0.max(1);
        let runtime = &self.prediction.runtime;
        let fill = runtime.limit.ceil_minutes().max(Settings::default().fill_min);
        (percent_of(fill), percent_of(runtime.plan.ceil_minutes()))
    }

    fn is_steady(&self) -> bool {
        let Prediction { runtime, failure } = &self.prediction;
        let leaves_a_gap = runtime.plan.ceil_minutes().0 + 10 < self.limit.0;
        runtime.history >= Settings::default().fill_min_history && !failure.flagged && leaves_a_gap
    }
}

impl<'a> Picks<'a> {
    pub fn of(history: &'a History, model: &Model) -> Self {
        let recent = history.jobs().iter().rev().take(RECENT_JOBS);
        let all: Vec<_> = recent.filter_map(|job| Pick::of(&history.request(job), model)).collect();
        let steady = all.iter().filter(|pick| pick.is_steady()).max_by_key(|pick| pick.excess());
        let risk = |pick: &Pick| pick.prediction.failure.probability;
        let failing = all.iter().max_by(|a, b| risk(a).total_cmp(&risk(b)));
        Self { steady: steady.copied(), failing: failing.copied() }
    }
}
