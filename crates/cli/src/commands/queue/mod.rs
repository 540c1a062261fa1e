//! Commands that replay a history to show what spredict would have done to the queue.

mod replay_args;
mod report;
mod simulate;
mod tune;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replay the last part of a job history through a scheduler, with and without spredict
    Simulate(simulate::Args),
    /// Pick the planning quantile and the priority nudge for a site, and print the lines to configure them
    Tune(tune::Args),
    /// Write one HTML page that says what spredict would have done for a site
    Report(report::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Simulate(args) => args.run(),
            Self::Tune(args) => args.run(),
            Self::Report(args) => args.run(),
        }
    }
}
