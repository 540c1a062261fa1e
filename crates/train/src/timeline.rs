//! A history as the stream of events that the predictor would have been fed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use spredict::{EventKind, JobEvent, Timestamp};
use spredict_history::History;

/// Gives each submission, start and end once, in order of time and then of submission.
#[derive(Clone)]
pub struct Timeline<'a> {
    history: &'a History,
    submitted: usize,
    /// The next event of each unfinished job.
    due: BinaryHeap<Reverse<(Timestamp, usize, Step)>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Submit,
    Start,
    End,
}

impl<'a> Timeline<'a> {
    pub fn new(history: &'a History) -> Self {
        Self { history, submitted: 0, due: BinaryHeap::new() }
    }

    /// Hands over the remaining events up to and including `time`.
    pub fn advance_to(&mut self, time: Timestamp, mut observe: impl FnMut(&JobEvent<'a>)) {
        let jobs = self.history.jobs();
        loop {
            let submission = jobs.get(self.submitted).map(|job| (job.submitted, self.submitted, Step::Submit));
            let next = submission.into_iter().chain(self.due.peek().map(|due| due.0)).min();
            let Some((at, index, step)) = next.filter(|next| next.0 <= time) else { return };
            if step == Step::Submit {
                self.submitted += 1;
            } else {
                self.due.pop();
            }
            let job = &jobs[index];
            let end = job.end.map(|end| Reverse((end.at, index, Step::End)));
            let kind = match (step, job.end) {
                (Step::End, Some(end)) => {
                    EventKind::Ended { outcome: end.outcome, runtime: job.ran().map(|end| end.runtime) }
                }
                (Step::Submit, _) => {
                    self.due.extend(job.started.map(|start| Reverse((start, index, Step::Start))).or(end));
                    EventKind::Submitted
                }
                _ => {
                    self.due.extend(end);
                    EventKind::Started
                }
            };
            observe(&self.history.event(job, at, kind));
        }
    }

    /// Drops the remaining events up to and including `time`.
    pub fn skip_to(&mut self, time: Timestamp) {
        self.advance_to(time, |_| {});
    }
}
