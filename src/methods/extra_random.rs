//! E-R: a job is flagged if extra trees or a random forest say so.

use serde::{Deserialize, Serialize};

use super::keys::{as_feature, text_key};
use super::subsequence::{MAX_COMPARED, Pattern};
use super::trees::Trees;
use crate::memory::table::{Key, Table};
use crate::{EventKind, JobEvent, JobRequest, Timestamp};

/// The inputs before the redundancy filter, which keeps the earlier of two that are alike.
pub const FEATURES: [&str; 9] =
    ["UID", "ReqCPUS", "NNodes", "JobType", "NSubmission", "Submit", "Account", "ReqMem", "ReqGPUs"];

pub type Row = [f32; FEATURES.len()];

/// Names of one job type are more similar than this.
pub const TYPE_SIMILARITY: f32 = 0.8;

/// A forest votes for failure above this.
pub const MAJORITY: f32 = 0.5;

/// A name reduced to its lower-case letters.
pub struct Letters {
    letters: [u8; MAX_COMPARED],
    length: usize,
}

impl Letters {
    pub fn of(name: &[u8]) -> Self {
        let mut reduced = Self { letters: [0; MAX_COMPARED], length: 0 };
        for letter in name.iter().filter(|byte| byte.is_ascii_alphabetic()).take(MAX_COMPARED) {
            reduced.letters[reduced.length] = letter.to_ascii_lowercase();
            reduced.length += 1;
        }
        reduced
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.letters[..self.length]
    }
}

/// The reduced names that were clustered, each with the key of its type.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct JobTypes(pub Vec<(Vec<u8>, u64)>);

impl JobTypes {
    /// The type of the most similar known name. A name like none of them is a type of its own.
    pub fn of(&self, name: &[u8]) -> u64 {
        let letters = Letters::of(name);
        let pattern = Pattern::new(letters.as_bytes());
        let known = self.0.iter().map(|(known, key)| (pattern.similarity(known), *key));
        let nearest = known.filter(|&(similarity, _)| similarity > TYPE_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0));
        nearest.map_or_else(|| text_key(letters.as_bytes()), |(_, key)| key)
    }
}

/// How often each user has submitted each name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Submissions(Table<u32, 4096>);

impl Submissions {
    pub fn observe(&mut self, event: &JobEvent) {
        if event.kind == EventKind::Submitted {
            let (count, _) = self.0.touch(Self::key(&event.request), event.at, || 0);
            *count = count.saturating_add(1);
        }
    }

    pub fn count(&self, request: &JobRequest) -> u32 {
        self.0.get(Self::key(request)).copied().unwrap_or(0)
    }

    fn key(request: &JobRequest) -> Key {
        Key { owner: text_key(request.user), subject: text_key(request.name) }
    }
}

/// What turns a request into a row.
#[derive(Debug, Serialize, Deserialize)]
pub struct Encoding {
    pub first_submit: Timestamp,
    pub job_types: JobTypes,
}

impl Encoding {
    pub fn row(&self, request: &JobRequest, submissions: u32, now: Timestamp) -> Row {
        [
            as_feature(text_key(request.user)),
            request.cpus as f32,
            request.nodes as f32,
            as_feature(self.job_types.of(request.name)),
            submissions as f32,
            now.since(self.first_submit).0 as f32,
            as_feature(text_key(request.account)),
            request.memory.unwrap_or_default().0 as f32,
            request.gpus as f32,
        ]
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ExtraRandomModel {
    pub encoding: Encoding,
    pub extra_trees: Trees,
    pub random_forest: Trees,
}

impl ExtraRandomModel {
    pub fn vote(&self, row: &Row) -> f32 {
        either(&self.extra_trees, &self.random_forest, row)
    }

    pub(super) fn is_sound(&self) -> bool {
        self.extra_trees.is_sound(FEATURES.len()) && self.random_forest.is_sound(FEATURES.len())
    }
}

/// The higher of two forests' votes, which passes [`MAJORITY`] exactly if either does.
pub fn either(first: &Trees, second: &Trees, row: &Row) -> f32 {
    first.mean(row).max(second.mean(row)).clamp(0.0, 1.0)
}
