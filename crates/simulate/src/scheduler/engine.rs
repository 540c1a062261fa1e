//! The event loop that all schedulers share.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spredict::Timestamp;

use super::{Advice, Advisor, Booking, Run, Task};

/// Keeps the queue and the CPUs, and chooses what starts.
pub(super) trait Discipline {
    fn submit(&mut self, task: usize, booking: Booking);
    fn end(&mut self, task: usize, now: Timestamp);
    /// Appends the tasks that start now.
    fn schedule(&mut self, now: Timestamp, started: &mut Vec<usize>);
    /// When to schedule again even if nothing is submitted and nothing ends.
    fn alarm(&self) -> Option<Timestamp> {
        None
    }
}

/// The run of each task. Within one second, ends come before submissions, and scheduling comes last.
pub(super) fn replay(tasks: &[Task], mut discipline: impl Discipline, advisor: &mut dyn Advisor) -> Vec<Run> {
    assert!(tasks.is_sorted_by_key(|task| task.submitted), "tasks come in order of submission");
    let mut runs = vec![Run::default(); tasks.len()];
    let mut arrivals = tasks.iter().enumerate().peekable();
    let mut ends = BinaryHeap::new();
    let mut started = Vec::new();
    loop {
        let next_end = ends.peek().map(|&Reverse((at, _))| at);
        let next_arrival = arrivals.peek().map(|(_, task)| task.submitted);
        let Some(now) = [next_end, next_arrival, discipline.alarm()].into_iter().flatten().min() else {
            return runs;
        };
        while let Some(&Reverse((at, task))) = ends.peek()
            && at == now
        {
            ends.pop();
            discipline.end(task, now);
            advisor.ended(task, runs[task]);
        }
        while let Some((index, task)) = arrivals.next_if(|(_, task)| task.submitted == now) {
            let advice @ Advice { limit, .. } = advisor.advise(index, now);
            runs[index].elapsed = limit.map_or(task.runtime, |limit| limit.min(task.runtime));
            discipline.submit(index, Booking::new(task, advice));
        }
        discipline.schedule(now, &mut started);
        for task in started.drain(..) {
            runs[task].started = now;
            ends.push(Reverse((runs[task].ended(), task)));
            advisor.started(task, now);
        }
    }
}
