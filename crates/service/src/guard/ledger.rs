//! What the guard knows of each job that spredict has changed.
//!
//! The job's AdminComment says the same, so either can be lost: other tools overwrite comments, and disks fill up.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use spredict::controller::TimeLimit;
use spredict::controller::admin_comment::{self, Change, Mark};
use spredict::live::versioned::Versioned;
use spredict::{JobId, Minutes, Seconds, Timestamp};

use super::Situation;
use crate::queue::{Phase, QueuedJob};

/// How long after the journal has passed a job's last sighting its original limit is kept, for late records.
const KEPT_FOR_LATE_RECORDS: Seconds = Seconds(3600);

/// The limits that filled jobs would have had; `None` is unlimited.
pub type Originals = HashMap<JobId, Option<Minutes>>;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Ledger(pub(super) BTreeMap<JobId, Entry>);

#[derive(Serialize, Deserialize)]
struct Stored {
    jobs: Vec<(JobId, Entry)>,
}

impl From<Stored> for Ledger {
    fn from(stored: Stored) -> Self {
        Self(stored.jobs.into_iter().collect())
    }
}

impl From<Ledger> for Stored {
    fn from(ledger: Ledger) -> Self {
        Self { jobs: ledger.0.into_iter().collect() }
    }
}

impl Versioned for Ledger {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    /// Those of our changes that are still in force.
    pub mark: Mark,
    /// The limit that a filled job would have had. It is dropped for good when someone else sets a limit.
    filled: Option<Filled>,
    /// The limit that the guard last asked for, whether or not it heard back.
    pub asked: Option<Minutes>,
    /// The most that the guard gives: the original limit, less if the job has moved to where that is not allowed.
    pub ceiling: TimeLimit,
    /// Where the job was when `ceiling` was worked out.
    place: Option<String>,
    /// Without spredict the job would have had no limit of its own until it started; and it has been seen started.
    is_unset: bool,
    is_settled: bool,
    /// The limit that the job had when it was last seen waiting with our estimate.
    estimated_under: Option<Minutes>,
    gone_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Filled {
    original: TimeLimit,
}

impl Ledger {
    pub fn originals(&self) -> Originals {
        self.0.iter().filter_map(|(&id, entry)| Some((id, entry.filled?.original.minutes()))).collect()
    }

    /// How many of these jobs have a limit that is ours, and so depend on the guard.
    pub fn guarded(&self, jobs: &[QueuedJob]) -> usize {
        let unfinished = jobs.iter().filter(|job| job.phase != Phase::Ended);
        unfinished.filter_map(|job| self.0.get(&job.job.id)?.mark.limit).count()
    }

    /// Those of these jobs that carry a change of ours, and take no update until they have ended or been requeued.
    pub(super) fn leaving(&self, jobs: &[QueuedJob]) -> Vec<JobId> {
        let leaving = jobs.iter().filter(|job| job.phase == Phase::Leaving).map(|job| job.job.id);
        leaving.filter(|id| self.0.get(id).is_some_and(|entry| !entry.mark.is_empty())).collect()
    }

    /// Brings the entries in line with the queue. The journal is complete up to `recorded_until`.
    pub(super) fn observe(&mut self, situation: &Situation, recorded_until: Timestamp) {
        let (queue, mut present) = (situation.queue, HashSet::new());
        for job in &queue.jobs {
            let (id, commented) = (job.job.id, commented(job));
            // An id that comes back belongs to another job.
            if let Some(mark) = commented.filter(|_| self.0.get(&id).is_none_or(|old| old.gone_since.is_some())) {
                let filled = mark.limit.map(|fill| Filled { original: fill.was });
                self.0.insert(id, Entry { mark, filled, ..Entry::default() });
            }
            if let Some(entry) = self.0.get_mut(&id) {
                entry.observe(job, commented, situation);
                present.insert(id);
            }
        }
        self.0.retain(|id, entry| {
            entry.gone_since = (!present.contains(id)).then(|| entry.gone_since.unwrap_or(queue.at));
            let is_needed = |gone| entry.filled.is_some() && recorded_until.since(gone) < KEPT_FOR_LATE_RECORDS;
            entry.gone_since.is_none_or(is_needed)
        });
    }
}

impl Entry {
    fn observe(&mut self, job: &QueuedJob, commented: Option<Mark>, situation: &Situation) {
        let (limit, waits) = (job.job.time_limit, job.phase == Phase::Pending);
        let set_by = |mark: Mark| mark.limit.map(|fill| fill.to);
        let ours = [set_by(self.mark), commented.and_then(set_by), self.asked];
        if let (Some(now), Some(before)) = (limit, self.estimated_under)
            && !waits
            && now < before
            && situation.cuts_limits()
        {
            // The soft flag went, and backfill cut the limit before the estimate could be withdrawn.
            self.filled.get_or_insert(Filled { original: before.into() });
        } else if limit.is_none() || !ours.contains(&limit) {
            self.filled = self.filled.filter(|filled| filled.original == job.limit());
        }
        self.follow_bounds(job, situation);
        let original = self.filled.map(|filled| filled.original);
        self.mark.limit = limit.zip(original.filter(|&was| job.limit() < was)).map(|(to, was)| Change { to, was });
        self.mark.time_min = self.mark.time_min.filter(|change| change.to == job.time_min);
        self.estimated_under = limit.filter(|_| waits && self.mark.estimate().is_some());
    }

    fn follow_bounds(&mut self, job: &QueuedJob, situation: &Situation) {
        let Some(Filled { original }) = &mut self.filled else { return };
        let Some(longest) = situation.longest_limit(job) else {
            self.ceiling = if self.place.is_none() { *original } else { self.ceiling };
            return;
        };
        let has_moved = match self.place.replace(situation.place(job)) {
            Some(before) => self.place != Some(before),
            None => {
                (self.ceiling, self.is_unset) = (*original, situation.was_unset(job, *original));
                situation.has_just_moved(job, *original)
            }
        };
        // The first sight of it running is the last at which the limit can have followed the partition.
        let is_open = !std::mem::replace(&mut self.is_settled, job.phase != Phase::Pending);
        let here = situation.default_limit(job).filter(|&here| self.is_unset && is_open && here > *original);
        *original = here.unwrap_or(*original);
        // Only a move lowers the ceiling: a job keeps the limit that it came with when an admin lowers MaxTime.
        if has_moved || here.is_some() {
            self.ceiling = longest.min(*original);
        }
    }
}

fn commented(job: &QueuedJob) -> Option<Mark> {
    admin_comment::parse(&String::from_utf8_lossy(&job.admin_comment))
}
