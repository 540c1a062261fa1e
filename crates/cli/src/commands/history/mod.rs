//! Commands that read, fetch or make up a history, and the arguments through which every command takes one.

mod args;
mod synthetic;

pub use args::HistoryArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a made-up history as `sacct -P` text
    Synthetic(synthetic::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Synthetic(args) => args.run(),
        }
    }
}
