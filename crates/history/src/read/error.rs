//! Why a whole file is refused.

use std::io;

use super::limits::{MAX_JOBS, MAX_JSON_DEPTH, MAX_JSON_JOB_BYTES, MAX_LINE_BYTES};

/// No two columns of free text are neighbours, so a delimiter inside one leaves only one reading.
const SACCT_COMMAND: &str = "sacct -a -X -D -P -S now-30days -o JobID,User,Account,Partition,QOS,ReqCPUS,ReqNodes,\
                             ReqTRES,Timelimit,AdminComment,Submit,WorkDir,Start,End,Elapsed,State,JobName";

#[derive(Debug, thiserror::Error)]
#[error("{file}: {problem}")]
pub struct ReadError {
    pub file: String,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is empty")]
    Empty,
    #[error("it is {0}; spredict reads text, plain or compressed with gzip or zstd")]
    Foreign(&'static str),
    #[error(
        "no header or format that spredict knows; it begins {first_line:?}\n\
         Name its columns with --columns, or get a history with `spredict export`"
    )]
    UnknownFormat { first_line: String },
    #[error(
        "needed columns are missing: {}\n\
         Get a history with `spredict export`, or with\n  {SACCT_COMMAND}\n\
         If a column has another name, give it as in --columns {}=NAME",
        .0.join(", "), .0[0]
    )]
    MissingColumns(Vec<&'static str>),
    #[error("--columns names {0:?}, which is not in the header")]
    NoSuchColumn(String),
    #[error("--columns lists {listed} columns, but the rows have {found}")]
    ColumnCount { listed: usize, found: usize },
    #[error(
        "in dates such as {0:?} either the day or the month may come first; \
         say which, as in --time-format '%d/%m/%Y %H:%M:%S'"
    )]
    AmbiguousDates(String),
    #[error("line {0} is a header that differs from the first; give the parts as separate files")]
    HeaderChanges(u64),
    #[error("{unreadable} of {rows} rows are unreadable:\n{remarks}")]
    MostlyUnreadable { unreadable: u64, rows: u64, remarks: String },
    #[error("line {0} is longer than the limit of {limit} MiB", limit = MAX_LINE_BYTES >> 20)]
    LongLine(u64),
    #[error("line {0}: JSON is nested deeper than the limit of {MAX_JSON_DEPTH}")]
    DeepJson(u64),
    #[error("line {0}: a job is larger than the limit of {limit} MiB; sacct -X omits steps", limit = MAX_JSON_JOB_BYTES >> 20)]
    LargeJsonJob(u64),
    #[error("line {0}: the JSON is cut short or its brackets do not match")]
    BrokenJson(u64),
    #[error("this JSON has no \"jobs\" list, as `sacct --json` has")]
    NotSacctJson,
    #[error("more jobs than the limit of {MAX_JOBS}; give a shorter period")]
    TooManyJobs,
}

/// The start of some input, for a message. Print it with `{:?}`.
pub(super) fn excerpt(text: &[u8]) -> String {
    String::from_utf8_lossy(&text[..text.len().min(60)]).into_owned()
}
