//! Asks sacct for jobs, in a way that no job name can break.

use std::path::PathBuf;
use std::time::Duration;

use spredict::{Seconds, Timestamp};
use spredict_slurm::{Slurm, SlurmError};

use crate::history::History;
use crate::read::{Collector, ReadError, ReadOptions, ReadReport};
use crate::time::Zone;

/// Users' text comes last, so that a line which continues it never has the fields of a row.
const FIELDS: &str = "JobID,Cluster,User,Account,Partition,QOS,ReqCPUS,ReqNodes,ReqTRES,Timelimit,Submit,Start,End,\
                      Elapsed,State,AdminComment,WorkDir,SubmitLine,JobName";
const WIDEST_WINDOW: Seconds = Seconds(7 * 86_400);
const NARROWEST_WINDOW: Seconds = Seconds(30);
/// What slurmdbd says of a query past its MaxQueryTimeRange, and of an answer past its largest message.
const TOO_MUCH: [&str; 2] = ["Too wide of a date range", "exceeds size limit"];
const JOBS_PER_QUERY: usize = 1000;

/// The local cluster's accounting: every run of every user's jobs, ended or not.
#[derive(Clone, Debug)]
pub struct Sacct {
    /// For each query.
    pub timeout: Duration,
    /// In place of `$SLURM_CONF`.
    pub conf: Option<PathBuf>,
}

impl Default for Sacct {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(600), conf: None }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SacctError {
    #[error(transparent)]
    Slurm(#[from] SlurmError),
    #[error("sacct refused: {0:?}")]
    Refused(String),
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl Sacct {
    /// The jobs that waited or ran at any time from `from` to `to`. Slurm leaves out those not yet eligible to start.
    ///
    /// `array_tasks` counts only the tasks among them.
    pub fn window(&self, from: Timestamp, to: Timestamp) -> Result<(History, ReadReport), SacctError> {
        self.history(from, to, |_| {})
    }

    /// As [`Self::window`], and tells `progress` the start of each query.
    pub fn history(
        &self,
        mut from: Timestamp,
        to: Timestamp,
        mut progress: impl FnMut(Timestamp),
    ) -> Result<(History, ReadReport), SacctError> {
        let (mut collector, mut width) = (Collector::default(), WIDEST_WINDOW);
        while from <= to {
            progress(from);
            // The end of a query is exclusive.
            let end = from.plus(width).min(to.plus(Seconds(1)));
            let [start_time, end_time] = [from, end].map(|time| Zone::UTC.format_time(time));
            match self.query(&[format!("--starttime={start_time}"), format!("--endtime={end_time}")], &mut collector) {
                Ok(()) => from = end,
                Err(SacctError::Refused(why))
                    if TOO_MUCH.iter().any(|words| why.contains(words)) && end.since(from) > NARROWEST_WINDOW =>
                {
                    width = Seconds(end.since(from).0 / 2);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(finish(collector))
    }

    /// The jobs with these numbers, eligible or not, with all their tasks and components.
    pub fn jobs(&self, numbers: &[u32]) -> Result<(History, ReadReport), SacctError> {
        let mut collector = Collector::default();
        for numbers in numbers.chunks(JOBS_PER_QUERY) {
            let list = numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",");
            self.query(&[format!("--jobs={list}")], &mut collector)?;
        }
        Ok(finish(collector))
    }

    fn query(&self, selection: &[String], collector: &mut Collector) -> Result<(), SacctError> {
        // Nobody can have put a delimiter that did not exist yet into a job. One ends each row, too.
        let delimiter = format!("--delimiter=<{:016x}>", rand::random::<u64>());
        let mut arguments = vec!["--allusers", "--allocations", "--duplicates", "--noconvert", "--parsable"];
        arguments.extend([&delimiter, "--format", FIELDS].into_iter().chain(selection.iter().map(String::as_str)));
        // A length of 0 has array ranges printed whole.
        let env = vec![("TZ", "UTC"), ("SLURM_BITSTR_LEN", "0")];
        let answer = Slurm { timeout: self.timeout, conf: self.conf.clone(), env }.attempt("sacct", &arguments)?;
        let complaint = String::from_utf8_lossy(&answer.stderr);
        // Some versions exit with 0 after a refusal, and print the header alone.
        let refused =
            answer.stdout.iter().filter(|&&byte| byte == b'\n').nth(1).is_none() && complaint.contains("error");
        if refused || !answer.status.success() {
            return Err(SacctError::Refused(complaint.trim().replace('\n', "; ")));
        }
        Ok(collector.read("sacct", &answer.stdout[..], &ReadOptions::default())?)
    }
}

fn finish(collector: Collector) -> (History, ReadReport) {
    let (history, report) = collector.finish();
    (history, report.of_queries())
}
