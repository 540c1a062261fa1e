//! A scheduler without backfill, whose order the caller gives and may change at any time.

use std::collections::{BTreeMap, VecDeque};

use spredict::Timestamp;

use super::engine::{self, Discipline};
use super::{Advice, Booking, Run, Task};

/// Ranks the groups of tasks. Within a group, tasks start in order of submission.
pub trait Order {
    /// The lowest goes first, and of equals the one that has waited longest. Asked anew before every start.
    fn rank(&self, group: usize) -> f64;
    fn started(&mut self, _task: usize, _now: Timestamp) {}
    fn ended(&mut self, _task: usize, _now: Timestamp) {}
}

/// Starts the first waiting task of the first group as soon as it fits. Returns the run of each task.
pub fn replay_in_order(tasks: &[Task], cpus: u32, order: &mut impl Order) -> Vec<Run> {
    assert!(tasks.iter().all(|task| task.cpus <= cpus), "every task fits the cluster");
    engine::replay(tasks, Ordered { tasks, order, free: cpus, groups: BTreeMap::new() }, &mut |_| Advice::default())
}

struct Ordered<'a, O> {
    tasks: &'a [Task],
    order: &'a mut O,
    free: u32,
    groups: BTreeMap<usize, VecDeque<usize>>,
}

impl<O: Order> Ordered<'_, O> {
    fn first(&self) -> Option<usize> {
        let heads = self.groups.iter().map(|(&group, waiting)| (self.order.rank(group), waiting[0]));
        heads.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, task)| task)
    }
}

impl<O: Order> Discipline for Ordered<'_, O> {
    fn submit(&mut self, task: usize, _booking: Booking) {
        self.groups.entry(self.tasks[task].group).or_default().push_back(task);
    }

    fn end(&mut self, task: usize, now: Timestamp) {
        self.free += self.tasks[task].cpus;
        self.order.ended(task, now);
    }

    fn schedule(&mut self, now: Timestamp, started: &mut Vec<usize>) {
        while let Some(task) = self.first().filter(|&task| self.tasks[task].cpus <= self.free) {
            let Task { group, cpus, .. } = self.tasks[task];
            let waiting = self.groups.entry(group).or_default();
            waiting.pop_front();
            if waiting.is_empty() {
                self.groups.remove(&group);
            }
            self.free -= cpus;
            self.order.started(task, now);
            started.push(task);
        }
    }
}
