//! `spredict export`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use spredict_history::{History, Pseudonyms, save_sacct, write_sacct};

use super::HistoryArgs;
use crate::output::{check_output, note};

const SHORTEST_KEY_BYTES: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: HistoryArgs,
    /// The file to write, for its owner only; compressed if it ends in .gz or .zst [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace users, job names and all other text; equal texts stay equal, and names stay in their clusters
    #[arg(long, alias = "pseudonymize")]
    pseudonymise: bool,
    /// A secret of 16 bytes or more, which gives the same pseudonyms in every export [default: a new one]
    #[arg(long, value_name = "FILE", requires = "pseudonymise")]
    key_file: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        if let Some(output) = &self.output {
            check_output(output, &[&self.history.files, self.key_file.as_slice()].concat())?;
        }
        let pseudonyms = self.pseudonyms()?;
        let history = self.history.load()?;
        let history = match pseudonyms {
            Some(pseudonyms) => pseudonyms.apply(history),
            None => history,
        };
        match &self.output {
            Some(path) => save(&history, path),
            None => Ok(write_sacct(&history, io::stdout().lock())?),
        }
    }

    fn pseudonyms(&self) -> anyhow::Result<Option<Pseudonyms>> {
        let Some(path) = &self.key_file else { return Ok(self.pseudonymise.then(Pseudonyms::random)) };
        let secret = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(secret.len() >= SHORTEST_KEY_BYTES, "{} has fewer than {SHORTEST_KEY_BYTES} bytes", path.display());
        Ok(Some(Pseudonyms::from_secret(&secret)))
    }
}

fn save(history: &History, path: &Path) -> anyhow::Result<()> {
    save_sacct(history, path).with_context(|| format!("cannot write {}", path.display()))?;
    note(format_args!("Wrote {} jobs to {}", history.jobs().len(), path.display()));
    Ok(())
}
