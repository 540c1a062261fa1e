//! What became of every row.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::error::excerpt;
use super::field::Field;

/// How many line numbers are kept for each reason.
const LINES_SHOWN: usize = 10;

#[derive(Clone, Debug, Default, Serialize)]
pub struct ReadReport {
    pub files: Vec<FileReport>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct FileReport {
    pub name: String,
    pub format: String,
    /// Rows that were read as jobs, before repeats are dropped.
    pub job_rows: u64,
    /// Columns that are not needed, but without which predictions are worse.
    pub missing_columns: Vec<&'static str>,
    pub remarks: Remarks,
}

/// Why a row was skipped, or was read with a doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Unreadable(Field),
    Malformed,
    Ambiguous,
    EndsBeforeStart,
    TooManyTasks,
    Step,
    Heading,
    Revoked,
    Repeat,
    Rejoined,
    Cut,
    NoStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// The row may be a job, and it is not in the history.
    Lost,
    /// The row is no job, or its job is in the history already.
    Skipped,
    /// The job is in the history.
    Kept,
}

impl Reason {
    pub fn effect(self) -> Effect {
        match self {
            Self::Unreadable(_) | Self::Malformed | Self::Ambiguous | Self::EndsBeforeStart | Self::TooManyTasks => {
                Effect::Lost
            }
            Self::Step | Self::Heading | Self::Revoked | Self::Repeat => Effect::Skipped,
            Self::Rejoined | Self::Cut | Self::NoStatus => Effect::Kept,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unreadable(field) => return write!(f, "unreadable {}", field.name()),
            Self::Malformed => "fields missing or out of place",
            Self::Ambiguous => "delimiters in its text allow several readings; `spredict export` avoids this",
            Self::EndsBeforeStart => "ends before it starts; is --timezone right?",
            Self::TooManyTasks => "array range past the limit on tasks",
            Self::Step => "job step",
            Self::Heading => "title or repeated header",
            Self::Revoked => "ran on another cluster of the federation",
            Self::Repeat => "another row has the same run",
            Self::Rejoined => "text with a delimiter or line break, read whole",
            Self::Cut => "value cut short by sacct; `spredict export` avoids this",
            Self::NoStatus => "no status, taken as completed",
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub rows: u64,
    /// The first few.
    pub lines: Vec<u64>,
    /// The offending text of the first lost row.
    pub example: String,
}

#[derive(Clone, Debug, Default)]
pub struct Remarks(BTreeMap<Reason, Tally>);

impl Remarks {
    pub(super) fn add(&mut self, reason: Reason, line: u64, text: &[u8]) {
        let example = || if reason.effect() == Effect::Lost { excerpt(text) } else { String::new() };
        let tally = self.0.entry(reason).or_insert_with(|| Tally { example: example(), ..Tally::default() });
        tally.rows += 1;
        if tally.lines.len() < LINES_SHOWN && tally.lines.last() != Some(&line) {
            tally.lines.push(line);
        }
    }

    pub(super) fn append(&mut self, later: Self) {
        for (reason, Tally { rows, lines, example }) in later.0 {
            let tally = self.0.entry(reason).or_insert(Tally { example, ..Tally::default() });
            tally.rows += rows;
            tally.lines.extend(lines.into_iter().take(LINES_SHOWN - tally.lines.len()));
        }
    }

    pub fn get(&self, reason: Reason) -> Option<&Tally> {
        self.0.get(&reason)
    }

    pub fn rows(&self, effect: Effect) -> u64 {
        self.0.iter().filter(|(reason, _)| reason.effect() == effect).map(|(_, tally)| tally.rows).sum()
    }

    /// A line of text for each reason that has this effect.
    pub fn describe(&self, effect: Effect) -> impl Iterator<Item = String> {
        self.0.iter().filter(move |(reason, _)| reason.effect() == effect).map(move |(reason, tally)| {
            let verb = if effect == Effect::Kept { "kept" } else { "skipped" };
            let plural = if tally.rows == 1 { "" } else { "s" };
            let lines = tally.lines.iter().map(u64::to_string).collect::<Vec<_>>().join(", ");
            let more = if tally.rows > tally.lines.len() as u64 { ", ..." } else { "" };
            let example = if tally.example.is_empty() { String::new() } else { format!(": {:?}", tally.example) };
            format!("{verb} {} row{plural}: {reason} (line{plural} {lines}{more}){example}", tally.rows)
        })
    }
}

impl Serialize for Remarks {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|(reason, Tally { rows, lines, example })| {
            serde_json::json!({
                "reason": reason.to_string(), "effect": reason.effect(), "rows": rows, "lines": lines, "example": example,
            })
        }))
    }
}

impl FileReport {
    /// What to tell someone who did not ask: lost rows, doubts and missing columns.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let missing = (!self.missing_columns.is_empty())
            .then(|| format!("no column for {}; predictions will be worse", self.missing_columns.join(", ")));
        self.remarks.describe(Effect::Lost).chain(self.remarks.describe(Effect::Kept)).chain(missing)
    }
}

impl ReadReport {
    /// The files' warnings, each with its file's name.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.files.iter().flat_map(|file| file.warnings().map(|warning| format!("{}: {warning}", file.name)))
    }

    /// One report for many queries to sacct, in which overlaps and line breaks are no news.
    pub(crate) fn of_queries(self) -> Self {
        let merged = self.files.into_iter().reduce(|mut all, query| {
            all.job_rows += query.job_rows;
            all.remarks.append(query.remarks);
            all
        });
        let tidy = |mut all: FileReport| {
            all.remarks.0.retain(|reason, _| !matches!(reason, Reason::Repeat | Reason::Rejoined));
            FileReport { format: "queried in windows".to_owned(), ..all }
        };
        Self { files: merged.map(tidy).into_iter().collect() }
    }

    /// Rows that may be jobs and are not in the history.
    pub fn lost_rows(&self) -> u64 {
        self.files.iter().map(|file| file.remarks.rows(Effect::Lost)).sum()
    }
}
