//! The service's side of the event journal, which is all that it remembers of jobs.
//!
//! What has been delivered is worked out from the journal itself, so no crash can leave the two at odds.

mod history;
#[cfg(test)]
mod plugin_tests;
mod runs;
mod segments;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::io;
use std::path::Path;

use spredict::live::journal::{JournalError, Reader};
use spredict::{EventKind, JobEvent, JobRequest, Mebibytes, Outcome, Seconds, Timestamp};
use spredict_history::History;
use spredict_train::Timeline;

use crate::guard::Originals;
use crate::lock::Lock;
pub use history::{first_requests, settled_history};
pub use runs::{Run, Runs, Stage};
use segments::Segments;

/// Appends each event once. After an error it must be dropped and opened again.
pub struct Recorder {
    runs: Runs,
    segments: Segments,
    only_writer: Lock,
}

impl Recorder {
    /// Reads the whole journal, and cuts off whatever is torn or damaged.
    pub fn open(folder: &Path) -> Result<Self, JournalError> {
        let lock = Lock::take(folder, "lock")?.ok_or_else(|| io::Error::other("another service is writing it"))?;
        let (mut runs, mut reader) = (Runs::default(), Reader::from_start(folder));
        let (mut first, mut newest) = (None, Timestamp::default());
        reader.catch_up(|event| {
            (first, newest) = (first.or(Some(event.at)), newest.max(event.at));
            runs.admit(event);
        })?;
        let segments = Segments::repair(folder, reader.sound_lengths(), newest)?;
        // A pruned event may have borne a wrong clock's time, up to which nothing new would be taken.
        let (pruned, now) = (segments.pruned_up_to(), Timestamp::now());
        runs.forget_up_to(if pruned <= now { pruned } else { first.filter(|&first| first <= now).unwrap_or_default() });
        Ok(Self { runs, segments, only_writer: lock })
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    /// Whether this is the journal in `folder`, and nothing else has changed its files.
    pub fn still_writes(&self, folder: &Path) -> bool {
        self.only_writer.holds(folder) && self.segments.are_intact()
    }

    /// Appends the new events that `jobs` had up to `until`, as their users asked for them. Returns how many.
    pub fn record(&mut self, jobs: &History, until: Timestamp, originals: &Originals) -> io::Result<u64> {
        self.record_except(jobs, &HashSet::new(), until, originals)
    }

    pub fn record_except(
        &mut self,
        jobs: &History,
        refused: &HashSet<Run>,
        until: Timestamp,
        originals: &Originals,
    ) -> io::Result<u64> {
        let (mut written, mut count) = (Ok(()), 0);
        Timeline::new(jobs).advance_to(until, |event| {
            let is_real =
                !is_placeholder(&event.request) && !awaits_start(event, until) && !refused.contains(&Run::from(event));
            if written.is_ok() && is_real && self.runs.admit(event) {
                let time_limit = originals.get(&event.job).copied().unwrap_or(event.request.time_limit);
                let request = JobRequest { time_limit, ..event.request };
                written = self.segments.append(&JobEvent { request, ..*event });
                count += 1;
            }
        });
        written.and_then(|()| self.segments.commit()).map(|()| count)
    }

    /// Deletes the oldest segments until the journal fits.
    pub fn prune(&mut self, size: Mebibytes) -> io::Result<()> {
        self.segments.prune(size.0 << 20)
    }
}

/// slurmdbd 22.05 shows such a row for some seconds, when it hears of a job's step or end before it hears of the job.
fn is_placeholder(request: &JobRequest) -> bool {
    request.name == b"allocation" && request.partition.is_empty()
}

/// slurmdbd 22.05 can also store an end some seconds before its start, and the job then seems never to have run.
fn awaits_start(event: &JobEvent, now: Timestamp) -> bool {
    let EventKind::Ended { outcome, runtime: None } = event.kind else { return false };
    !matches!(outcome, Outcome::Cancelled | Outcome::Interrupted) && now.since(event.at) < Seconds(60)
}
