//! Follows the cluster's jobs into the journal.

mod accounting;
mod job_log;

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use spredict::live::journal::JournalError;
use spredict::{Mebibytes, Seconds, Timestamp};
use spredict_history::History;
use spredict_slurm::SlurmSettings;

use crate::guard::Originals;
use crate::queue::Queue;
use crate::record::{Recorder, Run};
use crate::{Error, Site};
use accounting::Accounting;
use job_log::JobLog;

/// Events this much older than the look at the queue are taken. Their second is over, so it is recorded in order,
/// and the guard has seen their jobs, so it knows the original limits.
const SETTLED: Seconds = Seconds(2);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Accounting,
    QueueAndJobLog(PathBuf),
    Queue,
}

impl Source {
    pub fn of(settings: &SlurmSettings) -> Self {
        match settings.get("JobCompType") {
            _ if settings.has_accounting() => Self::Accounting,
            "jobcomp/filetxt" => Self::QueueAndJobLog(settings.get("JobCompLoc").into()),
            _ => Self::Queue,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Accounting => f.write_str("sacct"),
            Self::QueueAndJobLog(path) => write!(f, "squeue and {}", path.display()),
            Self::Queue => f.write_str("squeue alone"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Followed {
    pub events: u64,
    /// The journal is complete up to here, as far as the source knows.
    pub until: Timestamp,
    /// There is older history yet to fetch.
    pub is_behind: bool,
}

/// It keeps no state on disk but the journal. After an error of the journal's, it must be opened again.
pub struct Follower {
    recorder: Recorder,
    accounting: Accounting,
    job_log: JobLog,
}

impl Follower {
    pub fn open(folder: &Path) -> Result<Self, JournalError> {
        let recorder = Recorder::open(folder)?;
        Ok(Self { recorder, accounting: Accounting::default(), job_log: JobLog::default() })
    }

    pub fn still_writes(&self, folder: &Path) -> bool {
        self.recorder.still_writes(folder)
    }

    /// Takes one bounded step.
    pub fn poll(
        &mut self,
        site: &Site,
        source: &Source,
        queue: &Queue,
        originals: &Originals,
    ) -> Result<Followed, Error> {
        let mut followed = Followed { until: queue.at.minus(SETTLED), ..Followed::default() };
        let settings = &site.config.service;
        let mut record = |recorder: &mut Recorder, jobs: &History, until| {
            let is_log = matches!(source, Source::QueueAndJobLog(_));
            let refused = if is_log { job_log::forged(jobs, queue) } else { HashSet::new() };
            let limits = true_limits(jobs, queue, originals);
            let events = recorder.record_except(jobs, &refused, until, &limits).map_err(JournalError::Io)?;
            followed.events += events;
            Ok::<_, Error>(recorder.prune(Mebibytes(settings.journal_mib.get().into())).map_err(JournalError::Io)?)
        };
        let recorder = &mut self.recorder;
        match source {
            Source::Accounting => {
                let window = self.accounting.next_window(recorder.runs(), followed.until, settings.import_days)?;
                record(recorder, &window.jobs, window.until)?;
                followed.is_behind = window.until < followed.until;
                followed.until = window.until;
                if !followed.is_behind {
                    let late = self.accounting.stragglers(recorder.runs(), queue, followed.until)?;
                    record(recorder, &late, followed.until)?;
                }
            }
            Source::QueueAndJobLog(path) => {
                let ends = self.job_log.read_on(path);
                if let Ok((jobs, is_behind)) = &ends {
                    record(recorder, jobs, Timestamp(i64::MAX))?;
                    followed.is_behind = *is_behind;
                }
                if !followed.is_behind {
                    record(recorder, &queue.history(), followed.until)?;
                }
                ends?;
            }
            Source::Queue => record(recorder, &queue.history(), followed.until)?,
        }
        Ok(followed)
    }
}

/// `originals`, and the limits that accounting shows only as `Partition_Limit` but the controller knows.
fn true_limits(jobs: &History, queue: &Queue, originals: &Originals) -> Originals {
    let unknown: HashSet<_> = jobs.jobs().iter().filter(|job| job.time_limit.is_none()).map(Run::from).collect();
    let known = queue.jobs.iter().map(|queued| &queued.job).filter(|&job| unknown.contains(&Run::from(job)));
    known.map(|job| (job.id, job.time_limit)).chain(originals.clone()).collect()
}
