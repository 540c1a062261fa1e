//! When the running tasks are expected to end.

use std::collections::BTreeMap;

use itertools::Itertools;
use spredict::{Seconds, Timestamp};

use super::{Booking, Correction};

/// The overruns of [`Correction::Steps`], in minutes.
const STEPS: [u32; 11] = [1, 5, 15, 30, 60, 120, 300, 600, 1200, 3000, 6000];

#[derive(Clone, Copy, Default)]
struct Ends {
    estimated: Timestamp,
    expected: Timestamp,
    hard: Timestamp,
}

#[derive(Clone, Copy)]
pub(super) struct Release {
    pub at: Timestamp,
    pub task: usize,
    pub cpus: u32,
}

pub(super) struct Running {
    correction: Correction,
    ends: Vec<Ends>,
    /// CPUs by expected end and task.
    on_time: BTreeMap<(Timestamp, usize), u32>,
    /// CPUs by hard end and task. Half-way points move with the clock, but keep this order.
    overdue: BTreeMap<(Timestamp, usize), u32>,
}

impl Running {
    pub fn new(tasks: usize, correction: Correction) -> Self {
        Self { correction, ends: vec![Ends::default(); tasks], on_time: BTreeMap::new(), overdue: BTreeMap::new() }
    }

    pub fn start(&mut self, task: usize, booking: Booking, now: Timestamp) {
        let estimated = now.plus(booking.estimate);
        self.ends[task] = Ends { estimated, expected: estimated, hard: now.plus(booking.limit) };
        self.on_time.insert((estimated, task), booking.cpus);
    }

    pub fn end(&mut self, task: usize) {
        let Ends { expected, hard, .. } = self.ends[task];
        self.on_time.remove(&(expected, task)).or_else(|| self.overdue.remove(&(hard, task)));
    }

    /// The running tasks in order of their expected ends, all of which lie after `now`.
    pub fn releases(&mut self, now: Timestamp) -> impl Iterator<Item = Release> {
        self.correct(now);
        let on_time = self.on_time.iter().map(|(&(at, task), &cpus)| Release { at, task, cpus });
        let overdue = self.overdue.iter().map(move |(&(hard, task), &cpus)| {
            let at = now.plus(Seconds((hard.since(now).0 / 2).max(1)));
            Release { at, task, cpus }
        });
        on_time.merge_by(overdue, |a, b| a.at <= b.at)
    }

    fn correct(&mut self, now: Timestamp) {
        while let Some(first) = self.on_time.first_entry().filter(|first| first.key().0 <= now) {
            let ((_, task), cpus) = first.remove_entry();
            let ends = &mut self.ends[task];
            if self.correction == Correction::Steps && ends.hard > now {
                let mut steps = STEPS.iter().map(|minutes| ends.estimated.plus(Seconds(60 * minutes)));
                ends.expected = steps.find(|&step| step > now).map_or(ends.hard, |step| step.min(ends.hard));
                self.on_time.insert((ends.expected, task), cpus);
            } else {
                self.overdue.insert((ends.hard, task), cpus);
            }
        }
    }
}
