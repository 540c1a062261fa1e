//! Job arrays, or any other groups that are done when their last member is.

use std::ops::RangeInclusive;

use spredict::methods::elm::{Group, Seen};
use spredict::{Outcome, Seconds, Timestamp};
use spredict_history::{End, History, Job};
use spredict_train::same_array;

/// What is known of an array is kept for each tenth of its tasks.
pub const TENTHS: usize = 10;

/// The numbers of tenths at which a model sees the arrays.
pub type Stages = RangeInclusive<usize>;
pub const AT_SUBMISSION: Stages = 0..=0;
pub const AT_HALF: Stages = TENTHS / 2..=TENTHS / 2;
pub const AT_EVERY_TENTH: Stages = 1..=TENTHS;

pub struct Array {
    pub group: Group,
    pub submitted: Timestamp,
    pub ended: Timestamp,
    pub mostly_completed: bool,
    /// In the order in which the tasks queue.
    pub runtimes: Vec<Seconds>,
    pub seen: [Seen; TENTHS + 1],
}

impl Array {
    /// The arrays all of whose tasks ran and ended, in order of submission. Any other job is an array of one.
    pub fn all_of(history: &History) -> impl DoubleEndedIterator<Item = Self> {
        history.jobs().chunk_by(same_array).filter_map(|tasks| Self::of(history, tasks))
    }

    fn of(history: &History, tasks: &[Job]) -> Option<Self> {
        let submitted = tasks[0].submitted;
        let group = Group::of(&history.request(&tasks[0]), submitted);
        let mut ends: Vec<End> = tasks.iter().map(Job::ran).collect::<Option<_>>()?;
        let runtimes = ends.iter().map(|end| end.runtime).collect();
        ends.sort_by_key(|end| end.at);
        (ends.len() == group.width as usize).then(|| Self {
            group,
            submitted,
            ended: ends[ends.len() - 1].at,
            mostly_completed: 2 * ends.iter().filter(|end| end.outcome == Outcome::Completed).count() > ends.len(),
            runtimes,
            seen: by_tenths(ends.iter().map(|end| end.runtime)),
        })
    }

    /// A group whose members end in the order in which they queue, and whose size is known from its submission on.
    pub fn in_order(submitted: Timestamp, runtimes: Vec<Seconds>) -> Self {
        let group =
            Group { width: runtimes.len() as u32, cpus: 1, second_of_day: submitted.0 as u32, ..Group::default() };
        let seen = by_tenths(runtimes.iter().copied());
        Self { group, submitted, ended: submitted, mostly_completed: true, runtimes, seen }
    }

    pub fn size(&self) -> f32 {
        self.seen[TENTHS].total as f32
    }
}

fn by_tenths(mut ended: impl ExactSizeIterator<Item = Seconds>) -> [Seen; TENTHS + 1] {
    let (width, mut seen) = (ended.len(), Seen::default());
    std::array::from_fn(|tenths| {
        let more = width * tenths / TENTHS - seen.tasks as usize;
        seen = ended.by_ref().take(more).fold(seen, |seen, runtime| seen.with(runtime.0 as f32));
        seen
    })
}
