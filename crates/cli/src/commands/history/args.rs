//! The arguments that name a history, and its test period.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use spredict::{Seconds, Timestamp};
use spredict_history::{ColumnMap, History, ReadOptions, ReadReport, Sacct, Zone, read_files};
use spredict_train::default_split;

use crate::output::{Progress, note};

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Accounting files in any format, or - for standard input [default: ask sacct]
    #[arg(value_name = "HISTORY")]
    pub files: Vec<PathBuf>,
    /// The zone of times without an offset, such as UTC or Europe/Paris [default: this machine's]
    #[arg(long, value_name = "ZONE", help_heading = HEADING)]
    timezone: Option<Zone>,
    /// What a table's columns are: `User=owner,Submit=queued` for unknown headers, `JobID,User,-,Submit` for no header
    #[arg(long, value_name = "LIST", requires = "files", allow_hyphen_values = true, help_heading = HEADING)]
    columns: Option<ColumnMap>,
    /// How times are written if not as ISO 8601 or epoch seconds, such as '%d/%m/%Y %H:%M'
    #[arg(long, value_name = "FORMAT", requires = "files", help_heading = HEADING)]
    time_format: Option<String>,
    /// Without files, how far back to ask sacct [default: a year before --until]
    #[arg(long, value_name = "TIME", conflicts_with = "files", help_heading = HEADING)]
    since: Option<String>,
    /// Without files, up to when to ask sacct [default: now]
    #[arg(long, value_name = "TIME", conflicts_with = "files", help_heading = HEADING)]
    until: Option<String>,
}

const HEADING: &str = "Reading the history";
const YEAR: Seconds = Seconds(365 * 86_400);

impl HistoryArgs {
    /// The zone in which to read options such as `--split`, and to print times.
    pub fn zone(&self) -> Zone {
        self.timezone.clone().unwrap_or_default()
    }

    /// Tells on standard error of rows that were lost or doubtful.
    pub fn load(&self) -> anyhow::Result<History> {
        let (history, report) = self.read()?;
        report.warnings().for_each(|warning| note(format_args!("spredict: {warning}")));
        Ok(history)
    }

    pub(super) fn read(&self) -> anyhow::Result<(History, ReadReport)> {
        let progress = Progress::start();
        let (history, report) = if self.files.is_empty() {
            self.ask_sacct(&progress)?
        } else {
            progress.stage("Reading the history");
            let columns = self.columns.clone().unwrap_or_default();
            read_files(&self.files, &ReadOptions { zone: self.zone(), columns, time_format: self.time_format.clone() })?
        };
        let sources: Vec<_> = report.files.iter().map(|file| file.name.as_str()).collect();
        ensure!(!history.jobs().is_empty(), "found no jobs in {}", sources.join(", "));
        Ok((history, report))
    }

    fn ask_sacct(&self, progress: &Progress) -> anyhow::Result<(History, ReadReport)> {
        let zone = self.zone();
        let time = |option: &Option<String>| option.as_deref().map(|text| zone.parse_time(text)).transpose();
        let until = time(&self.until)?.map_or(Timestamp::now(), |until| until.min(Timestamp::now()));
        let since = time(&self.since)?.unwrap_or(until.minus(YEAR));
        ensure!(since <= until, "--since lies after {}", zone.format_time(until));
        Sacct::default()
            .history(since, until, |from| progress.stage(&format!("Asking sacct, from {}", zone.format_time(from))))
            .context("no HISTORY file was given, and asking sacct failed")
    }
}

#[derive(clap::Args)]
pub struct SplitArgs {
    /// Test on the jobs submitted from this time on [default: the last quarter]
    #[arg(long, value_name = "TIME")]
    split: Option<String>,
}

impl SplitArgs {
    /// The history, and when its test period begins. A mistyped time is refused before the history is read.
    pub fn load(&self, args: &HistoryArgs) -> anyhow::Result<(History, Timestamp)> {
        let given = self.split.as_deref().map(|time| args.zone().parse_time(time)).transpose().context("--split")?;
        let history = args.load()?;
        let split = given.unwrap_or_else(|| default_split(&history));
        Ok((history, split))
    }
}
