//! The waiting tasks in multifactor order.
//!
//! Tasks of one association that are all still ageing, or all past PriorityMaxAge, never change places. So each such
//! lane stays sorted, and the head of the queue is merged from the lanes instead of sorting the whole.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use spredict::{Seconds, Timestamp};

use super::fair_share::FairShare;
use crate::scheduler::Task;
use crate::site::Site;

/// Priority points times the seconds of PriorityMaxAge, which keeps age exact, and negated: the lowest goes first.
type Rank = i128;

/// More than the priority of any job, as a higher tier beats them all.
const TIER_POINTS: f64 = (1u64 << 36) as f64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    association: usize,
    ageing: bool,
}

pub struct Queue<'a> {
    tasks: &'a [Task],
    site: &'a Site,
    highest_job_factor: u16,
    lanes: BTreeMap<Lane, BTreeSet<(Rank, usize)>>,
    /// By task, while it waits: what it has besides age and fair share.
    fixed: Vec<Option<Rank>>,
    /// The tasks before this one have reached PriorityMaxAge.
    first_ageing: usize,
}

impl<'a> Queue<'a> {
    pub fn new(tasks: &'a [Task], site: &'a Site) -> Self {
        let highest_job_factor = site.partitions.iter().map(|partition| partition.job_factor).fold(1, u16::max);
        Self {
            tasks,
            site,
            highest_job_factor,
            lanes: BTreeMap::new(),
            fixed: vec![None; tasks.len()],
            first_ageing: 0,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lanes.is_empty()
    }

    pub fn push(&mut self, task: usize, head_start: Seconds) {
        let (Task { cpus, partition, .. }, priority) = (self.tasks[task], self.site.priority);
        let size = f64::from(cpus) / f64::from(self.site.cpus);
        let mut points = f64::from(priority.size_weight) * if priority.favor_small { 1.0 - size } else { size };
        if let Some(partition) = partition.map(|index| &self.site.partitions[index]) {
            let factor = f64::from(partition.job_factor) / f64::from(self.highest_job_factor);
            points += f64::from(priority.partition_weight) * factor + TIER_POINTS * f64::from(partition.tier);
        }
        self.insert(task, self.rank_of_points(points) + self.rank_of_age(head_start.0.into()));
    }

    pub fn remove(&mut self, task: usize) -> Option<Rank> {
        let fixed = self.fixed[task].take()?;
        let (lane, rank) = self.place(task, fixed);
        let waiting = self.lanes.get_mut(&lane)?;
        waiting.remove(&(rank, task));
        if waiting.is_empty() {
            self.lanes.remove(&lane);
        }
        Some(fixed)
    }

    pub fn in_order(&mut self, now: Timestamp, fair_share: &FairShare) -> impl Iterator<Item = usize> {
        let priority = self.site.priority;
        while self.tasks.get(self.first_ageing).is_some_and(|task| now.since(task.submitted) > priority.max_age) {
            let task = self.first_ageing;
            let fixed = self.remove(task);
            self.first_ageing += 1;
            if let Some(fixed) = fixed {
                self.insert(task, fixed);
            }
        }
        let lanes = self.lanes.iter().map(|(lane, waiting)| {
            let share = f64::from(priority.fair_share_weight) * fair_share.factor(lane.association);
            let age = if lane.ageing { now.0 } else { priority.max_age.0.into() };
            let offset = self.rank_of_points(share) + self.rank_of_age(age);
            waiting.iter().map(move |&(rank, task)| (rank + offset, task))
        });
        lanes.kmerge().map(|(_, task)| task)
    }

    fn insert(&mut self, task: usize, fixed: Rank) {
        let (lane, rank) = self.place(task, fixed);
        self.lanes.entry(lane).or_default().insert((rank, task));
        self.fixed[task] = Some(fixed);
    }

    fn place(&self, task: usize, fixed: Rank) -> (Lane, Rank) {
        let Task { group, submitted, .. } = self.tasks[task];
        let association = if self.site.priority.fair_share_weight == 0 { 0 } else { group };
        let ageing = task >= self.first_ageing;
        (Lane { association, ageing }, if ageing { fixed - self.rank_of_age(submitted.0) } else { fixed })
    }

    fn rank_of_points(&self, points: f64) -> Rank {
        -Rank::from(points as i64) * Rank::from(self.site.priority.max_age.0)
    }

    fn rank_of_age(&self, seconds: i64) -> Rank {
        -Rank::from(seconds) * Rank::from(self.site.priority.age_weight)
    }
}
