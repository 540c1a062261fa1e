//! Commands that read, fetch or make up a history, and the arguments through which every command takes one.

mod args;
mod export;
mod summary;
mod synthetic;

pub use args::{HistoryArgs, SplitArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say what a history holds, and which rows were skipped
    History(summary::Args),
    /// Get the site's history from sacct, or convert files, in a form that no job name can break
    Export(export::Args),
    /// Print a made-up history as `sacct -P` text
    Synthetic(synthetic::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::History(args) => args.run(),
            Self::Export(args) => args.run(),
            Self::Synthetic(args) => args.run(),
        }
    }
}
