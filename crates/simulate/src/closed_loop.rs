//! Lets a predictor learn from the replay, and not from the recorded history that the replay departs from.

use std::collections::VecDeque;

use spredict::{EventKind, JobEvent, JobRequest, Outcome, Timestamp};
use spredict_train::{DELAY, Forecaster, Timeline};

use crate::scheduler::{Advice, Advisor, Run};
use crate::workload::Workload;

/// Feeds `predictor` each simulated event once it is old enough to have arrived, and asks `advise` at each submission.
pub struct ClosedLoop<'a, P, F> {
    workload: &'a Workload<'a>,
    predictor: P,
    advise: F,
    /// Finishes the jobs that were submitted before the period.
    recorded: Timeline<'a>,
    in_transit: VecDeque<JobEvent<'a>>,
}

impl<'a, P: Forecaster, F: FnMut(&P, usize, &JobRequest<'a>, Timestamp) -> Advice> ClosedLoop<'a, P, F> {
    /// `predictor` has observed the events up to [`DELAY`] before the workload starts.
    pub fn new(workload: &'a Workload<'a>, predictor: P, advise: F) -> Self {
        Self { workload, predictor, advise, recorded: workload.timeline.clone(), in_transit: VecDeque::new() }
    }

    fn send(&mut self, task: usize, at: Timestamp, kind: EventKind) {
        if task >= self.workload.carried {
            let event = self.workload.history.event(self.workload.job(task), at, kind);
            self.in_transit.push_back(JobEvent { submitted: self.workload.tasks[task].submitted, ..event });
        }
    }

    fn deliver_until(&mut self, time: Timestamp) {
        let Self { workload, predictor, recorded, in_transit, .. } = self;
        let mut deliver_simulated = |predictor: &mut P, until| {
            let due = in_transit.partition_point(|event| event.at <= until);
            in_transit.drain(..due).for_each(|event| predictor.observe(&event));
        };
        recorded.advance_to(time, |event| {
            if event.submitted < workload.start {
                deliver_simulated(predictor, event.at);
                predictor.observe(event);
            }
        });
        deliver_simulated(predictor, time);
    }
}

impl<'a, P: Forecaster, F: FnMut(&P, usize, &JobRequest<'a>, Timestamp) -> Advice> Advisor for ClosedLoop<'a, P, F> {
    fn advise(&mut self, task: usize, now: Timestamp) -> Advice {
        if task < self.workload.carried {
            return Advice::default();
        }
        self.deliver_until(now.minus(DELAY));
        self.send(task, now, EventKind::Submitted);
        (self.advise)(&self.predictor, task, &self.workload.request(task), now)
    }

    fn started(&mut self, task: usize, now: Timestamp) {
        self.send(task, now, EventKind::Started);
    }

    fn ended(&mut self, task: usize, run: Run) {
        let recorded = self.workload.job(task).end.filter(|end| end.runtime == run.elapsed);
        let outcome = recorded.map_or(Outcome::Timeout, |end| end.outcome);
        self.send(task, run.ended(), EventKind::Ended { outcome, runtime: Some(run.elapsed) });
    }
}
