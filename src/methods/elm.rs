//! Size classes of job arrays, by an extreme learning machine. A size is the sum of the tasks' runtimes.

use serde::{Deserialize, Serialize};

use super::keys::{Vocabulary, text_key};
use super::layers::{Dense, sigmoid};
use super::scaling::{Scale, log_of, scaled};
use crate::{JobRequest, NameCluster, Timestamp};

pub const CLASSES: usize = 8;
pub const HIDDEN_UNITS: usize = 45;
pub const FEATURES: [&str; 11] =
    ["width", "job type", "cpus", "limit", "memory", "arrival", "seen", "size so far", "longest", "shortest", "mean"];

pub type Row = [f32; FEATURES.len()];

/// What is known of an array at submission. Any other job is an array of one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    pub width: u32,
    /// The user and the name cluster.
    pub job_type: u64,
    pub cpus: u32,
    pub limit_minutes: u32,
    pub memory_mib: f32,
    pub second_of_day: u32,
}

impl Group {
    pub fn of(request: &JobRequest, now: Timestamp) -> Self {
        Self {
            width: request.array_tasks.max(1),
            job_type: text_key(request.user) ^ NameCluster::of(request.name).0.rotate_left(1),
            cpus: request.cpus,
            limit_minutes: request.time_limit.unwrap_or_default().0,
            memory_mib: request.memory.unwrap_or_default().0 as f32,
            second_of_day: now.0.rem_euclid(86_400) as u32,
        }
    }

    /// `job_types` holds each type's typical log runtime.
    pub fn row(&self, seen: &Seen, job_types: &Vocabulary<f32>) -> Row {
        [
            log_of(self.width),
            *job_types.get(self.job_type),
            log_of(self.cpus),
            log_of(self.limit_minutes),
            log_of(self.memory_mib),
            self.second_of_day as f32,
            log_of(seen.tasks),
            log_of(seen.total),
            log_of(seen.longest),
            log_of(seen.shortest),
            log_of(seen.total / f64::from(seen.tasks.max(1))),
        ]
    }
}

/// The sizes of an array's ended tasks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Seen {
    pub tasks: u32,
    pub total: f64,
    pub longest: f32,
    pub shortest: f32,
}

impl Seen {
    pub fn with(self, size: f32) -> Self {
        let shortest = if self.tasks == 0 { size } else { self.shortest.min(size) };
        Self { tasks: self.tasks + 1, total: self.total + f64::from(size), longest: self.longest.max(size), shortest }
    }
}

/// Random sigmoid units under a linear output. Features that were not selected have no weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    pub inputs: [Scale; FEATURES.len()],
    pub hidden: Dense,
    pub output: Dense,
}

impl Machine {
    pub fn activations(inputs: &[Scale; FEATURES.len()], hidden: &Dense, row: &Row) -> [f32; HIDDEN_UNITS] {
        hidden.apply(&scaled(inputs, row)).map(sigmoid)
    }

    /// From 0, the smallest.
    pub fn class(&self, row: &Row) -> usize {
        let scores: [f32; CLASSES] = self.output.apply(&Self::activations(&self.inputs, &self.hidden, row));
        (0..CLASSES).max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap_or(0)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ElmModel {
    pub job_types: Vocabulary<f32>,
    pub machine: Machine,
    pub median_sizes: [f32; CLASSES],
}

impl ElmModel {
    /// The class from the request alone.
    pub fn class(&self, group: &Group) -> usize {
        self.machine.class(&group.row(&Seen::default(), &self.job_types))
    }

    /// One task's share of its class's median size.
    pub fn seconds(&self, group: &Group) -> f32 {
        self.median_sizes[self.class(group)] / group.width as f32
    }

    pub(super) fn is_sound(&self) -> bool {
        self.machine.hidden.has_shape(FEATURES.len(), HIDDEN_UNITS)
            && self.machine.output.has_shape(HIDDEN_UNITS, CLASSES)
    }
}
