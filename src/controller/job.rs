//! Applies the cluster's defaults to a submission, so that it reads as it later will in sacct.

use std::borrow::Cow;

use super::facts::{Facts, Limits, Partition, Qos};
use super::{Memory, SlurmVersion, Submission, TimeLimit};
use crate::request::JobRequest;
use crate::units::Mebibytes;

// Each change is taken to have come with the release after the last one that was seen without it.
/// sacct's request includes the CPUs implied by `--cpus-per-gpu` and the nodes implied by `--ntasks-per-node`.
const COUNTS_IMPLIED: SlurmVersion = SlurmVersion(23, 2, 0);
/// sacct's request includes DefMemPerGPU.
const COUNTS_DEFAULT_MEMORY_PER_GPU: SlurmVersion = SlurmVersion(25, 5, 0);

/// Above this many pairs of partition and QOS a job's bounds are unknown: the hook walks them under slurmctld's locks.
const MAX_PAIRS: usize = 256;

/// A submission with its partition, account and QOS resolved.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    pub submission: Submission<'a>,
    pub facts: &'a Facts,
    /// One name or a comma-separated list, as is `qos`.
    pub partition: &'a str,
    pub account: Cow<'a, str>,
    pub qos: Cow<'a, str>,
}

/// What limits a job in one partition under one QOS.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    /// The limit of a job that comes without one.
    pub default_time: TimeLimit,
    /// The lowest of MaxTime and every MaxWall.
    pub longest: TimeLimit,
    pub metered: bool,
    pub no_reserve: bool,
    pub has_grace_time: bool,
}

impl<'a> Job<'a> {
    /// With empty facts, no default is applied.
    pub fn new(submission: Submission<'a>, facts: &'a Facts) -> Self {
        let accounting = facts.accounting.as_ref();
        let partition = if submission.partition.is_empty() { &facts.default_partition } else { submission.partition };
        let account = lower_case(submission.account).unwrap_or_else(|| {
            let user = accounting.and_then(|accounting| accounting.users.get(submission.user));
            user.map_or("", |user| &user.default_account).into()
        });
        let qos = lower_case(submission.qos).unwrap_or_else(|| {
            let default = accounting.map(|accounting| {
                let association = accounting.association(submission.user, &account, first(partition));
                association.map_or("normal", |association| &association.default_qos)
            });
            default.unwrap_or_default().into()
        });
        Self { submission, facts, partition, account, qos }
    }

    pub fn request(&self) -> JobRequest<'_> {
        let submission = &self.submission;
        let (nodes, gpus) = (self.nodes(), self.gpus());
        let cpus = self.cpus(gpus);
        JobRequest {
            user: submission.user.as_bytes(),
            name: submission.name,
            account: self.account.as_bytes(),
            partition: first(self.partition).as_bytes(),
            qos: first(&self.qos).as_bytes(),
            work_dir: submission.work_dir,
            submit_line: submission.submit_line,
            time_limit: self.original_limit().and_then(TimeLimit::minutes),
            cpus,
            nodes,
            memory: self.memory(cpus, gpus),
            gpus,
            array_tasks: submission.array_tasks(),
        }
    }

    /// The limit that the job has without spredict, if that is known.
    pub fn original_limit(&self) -> Option<TimeLimit> {
        self.submission.time_limit.or_else(|| Some(self.bounds().next()??.default_time))
    }

    /// The longest limit that clears MaxTime and MaxWall wherever the job may run, if all of those are known.
    pub fn longest_limit(&self) -> Option<TimeLimit> {
        self.bounds().try_fold(TimeLimit::Unlimited, |longest, bounds| Some(longest.min(bounds?.longest)))
    }

    /// For each partition and QOS that the job may run in; `None` where the facts lack one. A single `None` if
    /// there are too many.
    pub(super) fn bounds(&self) -> impl Iterator<Item = Option<Bounds>> {
        let pairs =
            self.partition.split(',').flat_map(|partition| self.qos.split(',').map(move |qos| (partition, qos)));
        let too_many = self.has_too_many_pairs();
        let known = pairs.take(if too_many { 0 } else { MAX_PAIRS });
        too_many.then_some(None).into_iter().chain(known.map(|(partition, qos)| self.bounds_in(partition, qos)))
    }

    pub(super) fn has_too_many_pairs(&self) -> bool {
        let names = |list: &str| list.split(',').take(MAX_PAIRS + 1).count();
        names(self.partition) * names(&self.qos) > MAX_PAIRS
    }

    pub(super) fn first_partition(&self) -> Option<&'a Partition> {
        self.facts.partitions.get(first(self.partition))
    }

    fn bounds_in(&self, partition_name: &str, qos: &str) -> Option<Bounds> {
        let partition = self.facts.partitions.get(partition_name)?;
        let (mut limits, mut no_reserve) = ([Limits::default(); 3], false);
        let mut has_grace_time = partition.has_grace_time;
        if let Some(accounting) = &self.facts.accounting {
            let own = accounting.qos.get(qos)?;
            let partitions =
                partition.qos.as_ref().map_or(Some(&Qos::default()), |name| accounting.qos.get(name)).copied()?;
            no_reserve = own.no_reserve || partitions.no_reserve;
            has_grace_time |= own.has_grace_time || partitions.has_grace_time;
            if accounting.enforces_limits {
                let association = accounting.association(self.submission.user, &self.account, partition_name)?;
                limits = [partitions.limits, own.limits, association.limits];
                if own.over_partition {
                    limits.swap(0, 1);
                }
            }
        }
        let walls = limits.map(|limits| limits.max_wall);
        let first_wall = walls.into_iter().find(|&wall| wall != TimeLimit::Unlimited);
        Some(Bounds {
            default_time: partition.default_time.or(first_wall).unwrap_or(partition.max_time),
            longest: walls.into_iter().fold(partition.max_time, TimeLimit::min),
            metered: limits.iter().any(|limits| limits.metered),
            no_reserve,
            has_grace_time,
        })
    }

    /// Without facts, Slurm is taken to be recent.
    fn is_at_least(&self, version: SlurmVersion) -> bool {
        !(SlurmVersion(1, 0, 0)..version).contains(&self.facts.scheduler.version)
    }

    fn nodes(&self) -> u32 {
        let Submission { nodes, tasks, tasks_per_node, .. } = self.submission;
        let for_tasks = || Some(tasks?.div_ceil(tasks_per_node?.max(1))).filter(|_| self.is_at_least(COUNTS_IMPLIED));
        nodes.or_else(for_tasks).unwrap_or(1)
    }

    fn tasks(&self) -> Option<u32> {
        self.submission.tasks.or_else(|| Some(self.submission.tasks_per_node?.saturating_mul(self.nodes())))
    }

    fn gpus(&self) -> u32 {
        let (gpus, nodes) = (self.submission.gpus, self.nodes());
        let sockets = self.submission.sockets_per_node.unwrap_or(1).saturating_mul(nodes);
        let ways = [
            (gpus.per_job, 1),
            (gpus.per_node, nodes),
            (gpus.per_socket, sockets),
            (gpus.per_task, self.tasks().unwrap_or(1)),
        ];
        ways.into_iter().find(|&(each, _)| each > 0).map_or(0, |(each, times)| each.saturating_mul(times))
    }

    fn cpus(&self, gpus: u32) -> u32 {
        let submission = &self.submission;
        let for_tasks = || self.tasks().unwrap_or(self.nodes()).saturating_mul(submission.cpus_per_task.unwrap_or(1));
        let per_gpu = if self.is_at_least(COUNTS_IMPLIED) { submission.gpus.cpus_each } else { 0 };
        submission.cpus.unwrap_or_else(for_tasks).max(gpus.saturating_mul(per_gpu))
    }

    fn memory(&self, cpus: u32, gpus: u32) -> Option<Mebibytes> {
        let partition = self.first_partition();
        let per_gpu = Some(self.submission.gpus.memory_each)
            .filter(|each| each.0 > 0)
            .or_else(|| partition?.default_memory_per_gpu.filter(|_| self.is_at_least(COUNTS_DEFAULT_MEMORY_PER_GPU)));
        let (each, times) = match (self.submission.memory, per_gpu) {
            (None, Some(per_gpu)) if gpus > 0 => (per_gpu, gpus),
            (asked, _) => match asked.or(partition.map(|partition| partition.default_memory))? {
                Memory::WholeNode => (partition?.node_memory, self.nodes()),
                Memory::PerNode(each) => (each, self.nodes()),
                Memory::PerCpu(each) => (each, cpus),
            },
        };
        Some(Mebibytes(each.0.saturating_mul(times.into()))).filter(|total| total.0 > 0)
    }
}

fn first(list: &str) -> &str {
    list.split_once(',').map_or(list, |(first, _)| first)
}

fn lower_case(given: &str) -> Option<Cow<'_, str>> {
    let has_capitals = given.chars().any(char::is_uppercase);
    (!given.is_empty()).then(|| if has_capitals { given.to_lowercase().into() } else { given.into() })
}
