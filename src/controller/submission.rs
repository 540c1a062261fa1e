//! A job as the hook sees it, before Slurm has applied any default.

use serde::{Deserialize, Serialize};

use super::TimeLimit;
use crate::units::{Mebibytes, Minutes, Timestamp};

/// Empty text and `None` mean that the user left the option out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Submission<'a> {
    /// Empty if the uid is not in the facts.
    pub user: &'a str,
    pub name: &'a [u8],
    pub account: &'a str,
    /// One name or a comma-separated list, as is `qos`.
    pub partition: &'a str,
    pub qos: &'a str,
    pub work_dir: &'a [u8],
    pub submit_line: &'a [u8],
    pub kind: JobKind,
    pub time_limit: Option<TimeLimit>,
    pub time_min: Option<Minutes>,
    pub begin: Option<Timestamp>,
    pub deadline: Option<Timestamp>,
    pub cpus: Option<u32>,
    pub nodes: Option<u32>,
    pub tasks: Option<u32>,
    pub tasks_per_node: Option<u32>,
    pub cpus_per_task: Option<u32>,
    pub sockets_per_node: Option<u32>,
    pub memory: Option<Memory>,
    pub gpus: GpuRequest,
    /// As given to `--array`.
    pub array: &'a str,
    pub heterogeneous: bool,
    /// It names a reservation.
    pub in_reservation: bool,
    /// It uses `--signal`.
    pub signalled: bool,
    /// What an earlier plugin set, without Slurm's offset.
    pub site_factor: i32,
    /// When slurmctld last changed any partition, and so perhaps the defaults that this job is about to get.
    pub partitions_changed: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JobKind {
    #[default]
    Batch,
    /// From salloc or srun.
    Interactive,
    /// From scrontab.
    Cron,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    #[default]
    WholeNode,
    PerNode(Mebibytes),
    PerCpu(Mebibytes),
}

impl Memory {
    /// Slurm takes zero to mean all of a node's memory.
    pub fn new(amount: Mebibytes, per_cpu: bool) -> Self {
        match (amount, per_cpu) {
            (Mebibytes(0), _) => Self::WholeNode,
            (_, true) => Self::PerCpu(amount),
            (_, false) => Self::PerNode(amount),
        }
    }
}

/// GPUs in each of the ways to ask for them, and what is asked for with each GPU. Zero is unset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuRequest {
    pub per_job: u32,
    pub per_node: u32,
    pub per_socket: u32,
    pub per_task: u32,
    pub cpus_each: u32,
    pub memory_each: Mebibytes,
}

impl GpuRequest {
    /// Adds up the numbers given for GPUs in a list such as `gres:gpu:a100:1,gres/gpu=2,gpu,gres/nvme:4`.
    pub fn count_in(tres: &str) -> u32 {
        let count = |item: &str| {
            let mut parts = item.split([':', '/', '=']).skip_while(|&part| part == "gres");
            (parts.next() == Some("gpu")).then(|| parts.last().and_then(|last| last.parse().ok()).unwrap_or(1))
        };
        tres.split(',').filter_map(count).fold(0, u32::saturating_add)
    }
}

impl Submission<'_> {
    /// How many tasks `array` names; 0 if the job is no array.
    pub fn array_tasks(&self) -> u32 {
        let tasks = |range: &str| {
            let (range, step) = range.split_once(':').unwrap_or((range, "1"));
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let span = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?;
            span.checked_div(step.parse().ok()?)?.checked_add(1)
        };
        let ranges = self.array.split('%').next().unwrap_or_default().trim_matches(['[', ']']);
        ranges.split(',').filter_map(tasks).fold(0, u32::saturating_add)
    }

    /// The earliest that the job can start.
    pub fn earliest_start(&self, now: Timestamp) -> Timestamp {
        self.begin.map_or(now, |begin| begin.max(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_counted_in_every_versions_spelling() {
        let lists = ["gres:gpu:a100:2", "gres/gpu:a100:2", "gres/gpu=2", "cpu=4,gres/gpu:a100=2", "gpu:a100,gres:gpu"];
        assert_eq!(lists.map(GpuRequest::count_in), [2; 5]);
        assert_eq!(["", "gres/gpumem:8", "license/gpu:3"].map(GpuRequest::count_in), [0; 3]);
    }

    #[test]
    fn array_tasks_are_counted_without_listing_them() {
        let tasks = |array| Submission { array, ..Submission::default() }.array_tasks();
        assert_eq!(
            ["", "7", "0-9", "1-9:4,20,30-31%2", "0-3999999", "9-1", "1-5:0"].map(tasks),
            [0, 1, 10, 6, 4_000_000, 0, 0]
        );
    }
}
