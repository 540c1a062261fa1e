//! The arguments that name a history.

use std::path::PathBuf;

use spredict_history::{History, ReadOptions, Zone, read_files};

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Accounting files in any format, or - for standard input [default: ask sacct]
    #[arg(value_name = "HISTORY")]
    pub files: Vec<PathBuf>,
    /// The zone of times without an offset, such as UTC or Europe/Paris [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<Zone>,
}

impl HistoryArgs {
    /// The zone in which to read options such as `--split`, and to print times.
    pub fn zone(&self) -> Zone {
        self.timezone.clone().unwrap_or_default()
    }

    pub fn load(&self) -> anyhow::Result<History> {
        let (history, report) = read_files(&self.files, &ReadOptions { zone: self.zone() })?;
        if report.skipped > 0 {
            eprintln!("spredict: skipped {} rows", report.skipped);
        }
        Ok(history)
    }
}
