//! The user's latest jobs, each weighed by how like the request and how recent it is.

use arrayvec::ArrayVec;

use super::Sink;
use super::context::likeness;
use crate::event::Outcome;
use crate::memory::{ENDED_JOBS, EndedJob, Recall, Sketch, UnfinishedJob};

pub struct Neighbour<'a> {
    pub job: &'a EndedJob,
    pub runtime: f32,
    /// 1 for the same name, limit and CPUs.
    pub alike: f32,
    /// Falls with the time since its submission.
    pub fresh: f32,
}

pub struct Neighbours<'a> {
    recall: &'a Recall<'a>,
    pub sketch: Sketch,
    ended: ArrayVec<Neighbour<'a>, ENDED_JOBS>,
}

impl<'a> Neighbours<'a> {
    pub fn of(recall: &'a Recall<'a>) -> Self {
        let sketch = Sketch::of(&recall.request);
        let weigh = |job: &'a EndedJob| Neighbour {
            job,
            runtime: job.runtime.0.max(1) as f32,
            alike: alike(&sketch, &job.sketch),
            fresh: (600.0 / (600.0 + recall.age(job.submitted))).sqrt(),
        };
        Self { recall, sketch, ended: recall.diary.ended.iter().map(weigh).collect() }
    }

    pub fn ended(&self) -> impl Iterator<Item = &Neighbour<'a>> + Clone {
        self.ended.iter()
    }

    pub fn completed(&self) -> impl Iterator<Item = &Neighbour<'a>> + Clone {
        self.ended().filter(|it| it.job.outcome == Outcome::Completed)
    }

    /// How long each running job has run so far, and how like the request it is.
    pub fn running(&self) -> impl Iterator<Item = (f32, f32)> + Clone {
        let running = self.recall.diary.unfinished.iter().filter(|job| job.started > 0);
        running.map(|job| (self.recall.age(job.started).max(1.0), alike(&self.sketch, &job.sketch)))
    }

    /// The ended job that was submitted last.
    pub fn last_ended(&self) -> Option<&Neighbour<'a>> {
        self.ended().max_by_key(|it| it.job.submitted)
    }

    pub fn last_unfinished(&self) -> Option<&UnfinishedJob> {
        self.recall.diary.unfinished.iter().max_by_key(|job| job.submitted)
    }

    /// What changed since the user's previous submission, and what has become of that job.
    pub fn describe_previous(&self, sink: &mut impl Sink) {
        let (ended, unfinished) = (self.last_ended().map(|it| it.job), self.last_unfinished());
        let (previous, state) = match (ended, unfinished) {
            (_, Some(job)) if ended.is_none_or(|ended| ended.submitted <= job.submitted) => {
                (Some(job.sketch), f32::from(job.started > 0))
            }
            (Some(job), _) => (Some(job.sketch), 2.0 + job.outcome as u8 as f32),
            _ => (None, f32::NAN),
        };
        let compared = |compare: fn(&Sketch, &Sketch) -> f32| previous.map_or(f32::NAN, |it| compare(&self.sketch, &it));
        sink.value("state of the previous job", None, state);
        sink.value("limit over the previous job's", None, compared(|new, old| new.limit as f32 / old.limit as f32));
        sink.value("CPUs over the previous job's", None, compared(|new, old| new.cpus as f32 / old.cpus as f32));
        sink.value("name like the previous job's", None, compared(Sketch::name_likeness));
        sink.value("time the last unfinished job has run", None, self.recall.age(unfinished.map_or(0, |job| job.started)));
    }
}

fn alike(a: &Sketch, b: &Sketch) -> f32 {
    let near = |a: u32, b: u32| if a == b { 1.0 } else { 0.1 + 0.3 * likeness(a as f32, b as f32) };
    near(a.limit, b.limit) * near(a.cpus, b.cpus) * (0.05 + 0.95 * a.name_likeness(b).powi(4))
}
