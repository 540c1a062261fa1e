//! The user's latest jobs, each weighed by how much it says about a request.

use arrayvec::ArrayVec;

use super::columns::relative;
use super::context::{DAY, known, likeness, steadiness};
use super::{Rows, Sink};
use crate::event::Outcome;
use crate::forest::{Column, Forest, ROWS};
use crate::memory::{DIARY_JOBS, Recall, Scope, Sketch};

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
    /// By rule at first, and by a forest after [`Neighbours::weigh`]. Having no neighbour to go by weighs 1.
    pub weight: f32,
}

impl Neighbour<'_> {
    fn state(&self) -> f32 {
        self.outcome.map_or(-1.0, |outcome| outcome as u8 as f32)
    }
}

pub struct Neighbours<'a> {
    recall: &'a Recall<'a>,
    /// Latest submission first.
    jobs: ArrayVec<Neighbour<'a>, DIARY_JOBS>,
}

impl<'a> Neighbours<'a> {
    pub fn of(recall: &'a Recall<'a>) -> Self {
        let neighbour = |sketch: &'a Sketch, elapsed: f32, outcome, since_end| {
            let (alike, fresh) =
                (alike(&recall.sketch, sketch), (600.0 / (600.0 + recall.age(sketch.submitted))).sqrt());
            Neighbour {
                sketch,
                elapsed: elapsed.max(1.0),
                outcome,
                since_end,
                alike,
                fresh,
                weight: 3.0 * alike * fresh,
            }
        };
        let running = recall.diary.unfinished.iter().rev().filter(|job| job.started > 0);
        let running = running.map(|job| neighbour(&job.sketch, recall.age(job.started), None, 0.0));
        let ended = recall.diary.ended.iter().rev();
        let ended =
            ended.map(|job| neighbour(&job.sketch, job.elapsed as f32, Some(job.outcome), recall.age(job.ended)));
        let mut jobs: ArrayVec<_, _> = running.chain(ended).collect();
        jobs.sort_unstable_by_key(|job| (!job.sketch.submitted, job.since_end.to_bits()));
        Self { recall, jobs }
    }

    pub(super) fn all(&self) -> &[Neighbour<'a>] {
        &self.jobs
    }

    /// Each one's elapsed seconds and weight.
    pub fn weighted(&self) -> impl Iterator<Item = (f32, f32)> {
        self.jobs.iter().map(|job| (job.elapsed, job.weight))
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

    pub fn weigh(mut self, forest: &Forest) -> Self {
        for first in (0..self.jobs.len()).step_by(ROWS) {
            let mut rows = Rows::default();
            let priors = self.describe(first, &mut rows);
            let scores = rows.score(forest, &priors, ROWS.min(self.jobs.len() - first));
            self.jobs[first..]
                .iter_mut()
                .zip(scores)
                .for_each(|(job, score)| job.weight = score.clamp(-30.0, 30.0).exp());
        }
        self
    }

    /// One row for each of up to [`ROWS`] neighbours from `first` on.
    pub fn describe(&self, first: usize, sink: &mut impl Sink) -> Column {
        let (recall, new) = (self.recall, &self.recall.sketch);
        let (before, rest) = self.jobs.split_at(first);
        let jobs = &rest[..rest.len().min(ROWS)];
        sink.value("time since the last submission", None, known(new.submit_gap));
        sink.value("jobs running", Scope::User, recall[Scope::User].running as f32);
        sink.value("jobs waiting", Scope::User, recall[Scope::User].waiting as f32);
        sink.value("steadiness", Scope::Kind, steadiness(&recall[Scope::Kind]));

        let last = self.completed().next().map_or(f32::NAN, |it| it.elapsed);
        let mut later: f32 = before.iter().map(|it| it.alike).sum();
        let alike_since = each(jobs, |it| {
            later += it.alike;
            (later - it.alike) / it.alike
        });
        sink.column("jobs since", None, std::array::from_fn(|row| (first + row) as f32));
        sink.column("alike jobs since", None, alike_since);
        sink.column("weight by rule", None, each(jobs, |it| it.weight));
        sink.column("its state", None, each(jobs, Neighbour::state));
        sink.column("time since its submission", None, each(jobs, |it| recall.age(it.sketch.submitted)));
        sink.column("time since its end", None, each(jobs, |it| it.since_end));
        sink.column("likeness of the request", None, each(jobs, |it| it.alike));
        let elapsed = each(jobs, |it| it.elapsed);
        sink.column("its elapsed time", None, elapsed);
        sink.column("its elapsed time over the limit", None, relative(&elapsed, new.limit as f32));
        sink.column("its elapsed time over the last runtime", None, relative(&elapsed, last));
        sink.column("its elapsed time over the submission gap", None, relative(&elapsed, known(new.submit_gap)));
        sink.column("likeness of the name", None, each(jobs, |it| new.name_likeness(it.sketch)));
        sink.column("its limit over this", None, relative(&each(jobs, |it| it.sketch.limit as f32), new.limit as f32));
        sink.column("its CPUs over this", None, relative(&each(jobs, |it| it.sketch.cpus as f32), new.cpus as f32));
        let like = |part: fn(&Sketch) -> u32| each(jobs, |it| likeness(known(part(new)), known(part(it.sketch))));
        sink.column("likeness of the gaps since a submission", None, like(|sketch| sketch.submit_gap));
        sink.column("likeness of the gaps since an end", None, like(|sketch| sketch.end_gap));
        sink.column("likeness of the runs before", None, like(|sketch| sketch.last_elapsed));
        let same_before = each(jobs, |it| f32::from(new.asked_before == it.sketch.asked_before));
        sink.column("same request before", None, same_before);
        let busier = each(jobs, |it| f32::from(new.unfinished.abs_diff(it.sketch.unfinished)));
        sink.column("change in unfinished jobs", None, busier);
        let later_in_day = each(jobs, |it| (new.submitted.wrapping_sub(it.sketch.submitted) % DAY) as f32);
        sink.column("times of day apart", None, later_in_day.map(|ahead| ahead.min(DAY as f32 - ahead)));
        each(jobs, |it| it.weight.ln())
    }

    /// What changed since the user's previous submission, and what has become of that job.
    pub(super) fn describe_previous(&self, sink: &mut impl Sink) {
        let waiting = self.recall.diary.unfinished.iter().rfind(|job| job.started == 0).map(|job| (&job.sketch, -2.0));
        let ran = self.jobs.first().map(|it| (it.sketch, it.state()));
        let previous = ran.into_iter().chain(waiting).max_by_key(|previous| previous.0.submitted);
        let compared =
            |compare: fn(&Sketch, &Sketch) -> f32| previous.map_or(f32::NAN, |it| compare(&self.recall.sketch, it.0));
        sink.value("state of the previous job", None, previous.map_or(f32::NAN, |previous| previous.1));
        sink.value("limit over the previous job's", None, compared(|new, old| new.limit as f32 / old.limit as f32));
        sink.value("CPUs over the previous job's", None, compared(|new, old| new.cpus as f32 / old.cpus as f32));
        sink.value("name like the previous job's", None, compared(Sketch::name_likeness));
        sink.value("time the last running job has run", None, self.running().next().map_or(f32::NAN, |it| it.elapsed));
    }
}

#[inline(always)]
fn each<'a>(jobs: &[Neighbour<'a>], mut value: impl FnMut(&Neighbour<'a>) -> f32) -> Column {
    let mut column = [0.0; ROWS];
    column.iter_mut().zip(jobs).for_each(|(place, job)| *place = value(job));
    column
}

fn alike(a: &Sketch, b: &Sketch) -> f32 {
    let near = |a: u32, b: u32| if a == b { 1.0 } else { 0.1 + 0.3 * likeness(a as f32, b as f32) };
    let rest = if a.asked == b.asked { 1.0 } else { 0.7 };
    rest * near(a.limit, b.limit) * near(a.cpus, b.cpus) * (0.05 + 0.95 * a.name_likeness(b).powi(4))
}
