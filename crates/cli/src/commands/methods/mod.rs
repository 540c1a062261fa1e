//! The published methods: comparing them, repeating their papers' experiments, and clustering names.

mod names;
mod study;

use anyhow::Context;
use spredict::Timestamp;
use spredict_history::History;
use spredict_methods::{MethodError, Report};
use spredict_train::Options;

use super::history::{HistoryArgs, SplitArgs};
use crate::output::{Format, Progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank the published methods and the default on a job history
    Compare(Experiment),
    /// List the clusters of job names
    Names(names::Args),
    /// Repeat a published method's experiments: its variants, ablations and baselines
    #[command(subcommand)]
    Study(study::Paper),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Compare(experiment) => experiment.on_history(|history, split, progress| {
                spredict_methods::compare(history, split, &Options::default(), progress)
            }),
            Self::Names(args) => args.run(),
            Self::Study(paper) => paper.run(),
        }
    }
}

#[derive(clap::Args)]
pub struct Experiment {
    #[command(flatten)]
    history: HistoryArgs,
    #[command(flatten)]
    split: SplitArgs,
    #[command(flatten)]
    format: Format,
}

type Outcome = Result<Report, MethodError>;

impl Experiment {
    fn on_history(
        &self,
        run: impl FnOnce(&History, Timestamp, spredict_train::Progress) -> Outcome,
    ) -> anyhow::Result<()> {
        let zone = self.history.zone();
        let (history, split) = self.split.load(&self.history)?;
        self.report(|progress| {
            run(&history, split, progress).with_context(|| format!("with the split at {}", zone.format_time(split)))
        })
    }

    fn report(&self, run: impl FnOnce(spredict_train::Progress) -> anyhow::Result<Report>) -> anyhow::Result<()> {
        let progress = Progress::start();
        let report = run(&|stage| progress.stage(stage))?;
        drop(progress);
        self.format.print(&report)
    }
}
