//! Queues the synthetic jobs: the oldest that fits starts, unless an older one has waited too long.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};

use spredict::{Seconds, Timestamp};

use super::characters::RESERVED_CPUS;
use crate::history::{End, Job};

const UTILISATION: f64 = 0.7;
const PATIENCE: Seconds = Seconds(6 * 3600);

/// Gives `jobs`, which are in order of submission, their start and end. Returns the machine's CPUs.
pub(super) fn run(jobs: &mut [Job], span: Seconds, until: Timestamp) -> u32 {
    let work: f64 = jobs.iter().filter_map(|job| Some(f64::from(job.cpus) * f64::from(job.end?.runtime.0))).sum();
    let cpus = ((work / f64::from(span.0) / UTILISATION) as u32).max(1).next_multiple_of(16);
    let mut machine = Machine { free: cpus, waiting: BTreeMap::new(), running: BinaryHeap::new() };
    for index in 0..jobs.len() {
        let now = jobs[index].submitted;
        machine.advance(jobs, now);
        let job = &mut jobs[index];
        if job.started.is_none() {
            // Nobody asks a small machine for more than half of it.
            job.cpus = job.cpus.min(cpus / 2);
            job.nodes = job.nodes.min(job.cpus.div_ceil(16));
            machine.waiting.entry(job.cpus).or_default().push_back(index);
            machine.start_what_fits(jobs, now);
        }
    }
    machine.advance(jobs, until);
    for job in jobs {
        job.end = job.ran().filter(|end| end.at <= until);
    }
    cpus + RESERVED_CPUS
}

struct Machine {
    free: u32,
    /// Indices of jobs, by CPUs.
    waiting: BTreeMap<u32, VecDeque<usize>>,
    running: BinaryHeap<Reverse<(Timestamp, u32)>>,
}

impl Machine {
    fn advance(&mut self, jobs: &mut [Job], to: Timestamp) {
        while let Some(&Reverse((end, cpus))) = self.running.peek().filter(|first| first.0.0 <= to) {
            self.running.pop();
            self.free += cpus;
            self.start_what_fits(jobs, end);
        }
    }

    fn start_what_fits(&mut self, jobs: &mut [Job], now: Timestamp) {
        while let Some(index) = self.oldest(self.free) {
            let oldest = self.oldest(u32::MAX).unwrap_or(index);
            if oldest != index && now.since(jobs[oldest].submitted) > PATIENCE {
                return;
            }
            let job = &mut jobs[index];
            self.waiting.entry(job.cpus).or_default().pop_front();
            self.free -= job.cpus;
            job.started = Some(now);
            job.end = job.end.map(|end| End { at: now.plus(end.runtime), ..end });
            self.running.extend(job.end.map(|end| Reverse((end.at, job.cpus))));
        }
    }

    fn oldest(&self, most_cpus: u32) -> Option<usize> {
        self.waiting.range(..=most_cpus).filter_map(|(_, queue)| queue.front().copied()).min()
    }
}
