//! The readers, on inputs made here.

mod damage;
mod dialects;
mod files;
mod formats;
mod limits;
mod rows;
mod same_jobs;
mod synthetic;
mod text;
mod times;
mod values;

use spredict_history::{History, Job, ReadOptions, ReadReport, Reason, Zone, read};

const HEADER: &str = "JobID|User|ReqCPUS|ReqNodes|ReqMem|ReqTRES|Timelimit|Submit|Start|End|Elapsed|State|JobName";
const ROW: &str =
    "7|ann|4|2|||01:00:00|2024-05-01T10:00:00|2024-05-01T10:01:00|2024-05-01T10:06:00|00:05:00|COMPLETED|md";
/// 2024-05-01T10:00:00Z.
const SUBMIT: i64 = 1_714_557_600;

/// [`ROW`] with some values changed.
fn row(changes: &[(&str, &str)]) -> String {
    let mut values: Vec<_> = ROW.split('|').collect();
    for (column, value) in changes {
        values[HEADER.split('|').position(|name| name == *column).unwrap()] = value;
    }
    values.join("|")
}

fn table(rows: &[String]) -> String {
    format!("{HEADER}\n{}\n", rows.join("\n"))
}

fn utc() -> ReadOptions {
    ReadOptions { zone: Zone::UTC, ..ReadOptions::default() }
}

fn with_columns(columns: &str) -> ReadOptions {
    ReadOptions { columns: columns.parse().unwrap(), ..utc() }
}

#[track_caller]
fn load(text: impl AsRef<[u8]>) -> (History, ReadReport) {
    read(text.as_ref(), &utc()).unwrap()
}

#[track_caller]
fn refusal(text: impl AsRef<[u8]>) -> String {
    read(text.as_ref(), &utc()).map(|(_, report)| report).unwrap_err().to_string()
}

/// The job of [`ROW`] with some values changed.
#[track_caller]
fn job(changes: &[(&str, &str)]) -> Job {
    let (history, _) = load(table(&[row(changes)]));
    assert_eq!(history.jobs().len(), 1);
    history.jobs()[0]
}

/// The lines that were remarked on for this reason.
fn lines(report: &ReadReport, reason: Reason) -> Vec<u64> {
    report.files.iter().filter_map(|file| file.remarks.get(reason)).flat_map(|tally| tally.lines.clone()).collect()
}

fn ids(history: &History) -> Vec<String> {
    history.jobs().iter().map(|job| job.id.to_string()).collect()
}

fn names(history: &History) -> Vec<String> {
    history.jobs().iter().map(|job| String::from_utf8_lossy(history.text(job.name)).into_owned()).collect()
}

/// Everything that a prediction can depend on is the same.
#[track_caller]
fn assert_same_jobs(actual: &History, expected: &History) {
    assert_eq!(actual.jobs().len(), expected.jobs().len());
    for (a, e) in actual.jobs().iter().zip(expected.jobs()) {
        assert_eq!((a.id, a.submitted, a.started, a.end), (e.id, e.submitted, e.started, e.end));
        assert_eq!(actual.request(a), expected.request(e));
    }
}
