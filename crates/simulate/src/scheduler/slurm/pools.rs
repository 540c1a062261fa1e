//! CPUs by partition. A task counts against its own partition, those that contain it, and the whole cluster.

use crate::scheduler::Task;
use crate::site::Site;

/// The pool of all CPUs. Partition `n` is pool `n + 1`.
pub const CLUSTER: usize = 0;

pub struct Pools {
    pub free: Vec<u32>,
    /// By pool: the pools that its tasks count against, the narrowest first.
    drawn: Vec<Vec<usize>>,
}

impl Pools {
    pub fn new(site: &Site) -> Self {
        let (mut free, mut drawn) = (vec![site.cpus], vec![vec![CLUSTER]]);
        for (index, partition) in site.partitions.iter().enumerate() {
            let own_and_wider = [index].into_iter().chain(partition.within.iter().copied());
            let narrower_than_cluster = own_and_wider.filter(|&index| site.partitions[index].cpus < site.cpus);
            drawn.push(narrower_than_cluster.map(|index| index + 1).chain([CLUSTER]).collect());
            free.push(partition.cpus);
        }
        Self { free, drawn }
    }

    pub fn of(&self, task: &Task) -> &[usize] {
        &self.drawn[own_pool(task)]
    }

    pub fn fits(&self, task: &Task) -> bool {
        self.of(task).iter().all(|&pool| self.free[pool] >= task.cpus)
    }

    pub fn take(&mut self, task: &Task) {
        self.drawn[own_pool(task)].iter().for_each(|&pool| self.free[pool] -= task.cpus);
    }

    pub fn give_back(&mut self, task: &Task) {
        self.drawn[own_pool(task)].iter().for_each(|&pool| self.free[pool] += task.cpus);
    }
}

fn own_pool(task: &Task) -> usize {
    task.partition.map_or(CLUSTER, |index| index + 1)
}
