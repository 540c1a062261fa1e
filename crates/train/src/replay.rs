//! Replays the training period through the memory, with production's delay, and stops at the jobs to learn from.

use spredict::memory::{DELAY, Fields, Memory};
use spredict::{Outcome, Timestamp};
use spredict_history::{End, History, Job};

use crate::Timeline;
use crate::labels::Lesson;
use crate::sample::{burst_weights, sample};

/// How many of the last jobs a finished model sees again, so that its ledger starts from their overruns.
const CALIBRATION_JOBS: usize = 20_000;

pub struct Period<'a> {
    history: &'a History,
    pub jobs: &'a [Job],
    before: Timestamp,
    weights: Vec<f32>,
    fields: Fields,
}

/// Hands about `most` of the jobs with a `wanted` outcome to `teach`.
pub struct Course<'a> {
    pub wanted: fn(Outcome) -> bool,
    pub most: usize,
    pub teach: &'a mut dyn FnMut(&Lesson),
}

impl<'a> Period<'a> {
    pub fn new(history: &'a History, before: Timestamp) -> Self {
        let jobs = &history.jobs()[..history.jobs().partition_point(|job| job.submitted < before)];
        let fields = || Fields::found_in(jobs.iter().map(|job| history.request(job)));
        let (weights, fields) = rayon::join(|| burst_weights(jobs), fields);
        Self { history, jobs, before, weights, fields }
    }

    /// How a job ended, if it did so within the period and by its own doing.
    pub fn end_of(&self, job: &Job) -> Option<End> {
        job.ran().filter(|end| end.at < self.before && end.outcome != Outcome::Interrupted)
    }

    /// Gives the memory as it stood shortly before the period's end, and the events that are still to come.
    pub fn replay<const N: usize>(&self, courses: [Course; N]) -> (Memory, Timeline<'a>) {
        let mut courses = courses.map(|course| {
            let wanted = |index: usize| self.end_of(&self.jobs[index]).is_some_and(|end| (course.wanted)(end.outcome));
            (sample(&self.weights, wanted, course.most).into_iter().peekable(), course.teach)
        });
        let (mut memory, mut timeline) = (Memory::new(self.fields), Timeline::new(self.history));
        let mut rewound = (memory.clone(), timeline.clone());
        for (index, job) in self.jobs.iter().enumerate() {
            timeline.advance_to(job.submitted.minus(DELAY), |event| _ = memory.observe(event, None));
            if index + CALIBRATION_JOBS.min(self.jobs.len() / 4) == self.jobs.len() {
                rewound = (memory.clone(), timeline.clone());
            }
            for (picks, teach) in &mut courses {
                if let Some(((_, weight), end)) = picks.next_if(|pick| pick.0 == index).zip(job.end) {
                    teach(&Lesson { recall: &memory.recall(&self.history.request(job), job.submitted), end, weight });
                }
            }
        }
        rewound
    }
}
