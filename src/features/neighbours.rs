//! The jobs in the user's diary, each weighed by how much it says about a request.

use arrayvec::ArrayVec;

use super::Sink;
use crate::event::Outcome;
use crate::memory::{DIARY_JOBS, Recall, Sketch};

/// The states of unfinished jobs, beside the numbers of the outcomes.
pub(super) const RUNNING: f32 = -1.0;
const WAITING: f32 = -2.0;

/// A job that has ended or is running.
#[derive(Clone, Copy)]
pub(super) struct Neighbour<'a> {
    pub sketch: &'a Sketch,
    pub elapsed: f32,
    /// `None` while it runs.
    pub outcome: Option<Outcome>,
    pub since_end: f32,
    /// 1 for the same request.
    pub alike: f32,
    /// Falls with the time since its submission.
    pub fresh: f32,
    /// Having no neighbour to go by weighs 1.
    pub weight: f32,
    /// How far later jobs have said the same.
    pub covered: f32,
}

impl Neighbour<'_> {
    pub fn state(&self) -> f32 {
        self.outcome.map_or(RUNNING, |outcome| outcome as u8 as f32)
    }
}

pub struct Neighbours<'a> {
    pub(crate) recall: &'a Recall<'a>,
    /// The running ones, then those that ended, each newest first.
    jobs: ArrayVec<Neighbour<'a>, DIARY_JOBS>,
}

impl<'a> Neighbours<'a> {
    pub fn of(recall: &'a Recall<'a>) -> Self {
        let neighbour = |sketch: &'a Sketch, elapsed: f32, outcome, since_end, covered| {
            let (alike, fresh) =
                (recall.sketch.likeness(sketch), (600.0 / (600.0 + recall.age(sketch.submitted))).sqrt());
            Neighbour {
                sketch,
                elapsed: elapsed.max(1.0),
                outcome,
                since_end,
                alike,
                fresh,
                covered,
                weight: 3.0 * alike * fresh,
            }
        };
        let running = recall.diary.unfinished.iter().rev().filter(|job| job.started > 0);
        let running = running.map(|job| neighbour(&job.sketch, recall.age(job.started), None, 0.0, 0.0));
        let ended = recall.diary.ended.iter().rev();
        let ended = ended.map(|job| {
            neighbour(&job.sketch, job.elapsed as f32, Some(job.outcome), recall.age(job.ended), job.covered)
        });
        Self { recall, jobs: running.chain(ended).collect() }
    }

    pub(super) fn all(&self) -> &[Neighbour<'a>] {
        &self.jobs
    }

    /// The last submitted of `jobs`.
    pub(super) fn latest<'b>(jobs: impl Iterator<Item = &'b Neighbour<'a>>) -> Option<&'b Neighbour<'a>> {
        jobs.min_by_key(|job| !job.sketch.submitted)
    }

    pub(super) fn ended(&self) -> impl Iterator<Item = &Neighbour<'a>> {
        self.jobs.iter().filter(|job| job.outcome.is_some())
    }

    pub(super) fn completed(&self) -> impl Iterator<Item = &Neighbour<'a>> {
        self.jobs.iter().filter(|job| job.outcome == Some(Outcome::Completed))
    }

    pub(super) fn running(&self) -> impl Iterator<Item = &Neighbour<'a>> {
        self.jobs.iter().filter(|job| job.outcome.is_none())
    }

    /// What changed since the user's previous submission, and what has become of that job.
    pub(super) fn describe_previous(&self, sink: &mut impl Sink) {
        let waiting =
            self.recall.diary.unfinished.iter().rfind(|job| job.started == 0).map(|job| (&job.sketch, WAITING));
        let ran = Self::latest(self.jobs.iter()).map(|it| (it.sketch, it.state()));
        let previous = ran.into_iter().chain(waiting).max_by_key(|previous| previous.0.submitted);
        let compared =
            |compare: fn(&Sketch, &Sketch) -> f32| previous.map_or(f32::NAN, |it| compare(&self.recall.sketch, it.0));
        sink.value("state of the previous job", None, previous.map_or(f32::NAN, |previous| previous.1));
        sink.value("limit over the previous job's", None, compared(|new, old| new.limit as f32 / old.limit as f32));
        sink.value("CPUs over the previous job's", None, compared(|new, old| new.cpus as f32 / old.cpus as f32));
        sink.value("name like the previous job's", None, compared(Sketch::name_likeness));
        sink.value(
            "time the last running job has run",
            None,
            Self::latest(self.running()).map_or(f32::NAN, |it| it.elapsed),
        );
    }
}
