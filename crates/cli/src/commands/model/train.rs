//! `spredict train`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use spredict::About;
use spredict_history::Zone;

use super::{TrainingArgs, figure, percent};
use crate::commands::history::HistoryArgs;
use crate::output::{Format, Progress, check_output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: HistoryArgs,
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    training: TrainingArgs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        check_output(&self.output, &self.history.files)?;
        let history = self.history.load()?;
        let progress = Progress::start();
        let (options, stage) = (self.training.options(), |stage: &str| progress.stage(stage));
        let model = match self.training.method {
            None => spredict_train::train(&history, &options, &stage)?,
            Some(method) => spredict_methods::train(method, &history, &options, &stage)?,
        };
        drop(progress);
        model
            .save(&self.output, spredict_slurm::slurm_user())
            .with_context(|| format!("cannot write {}", self.output.display()))?;
        self.format.print(&Trained { model: &self.output, about: model.about(), zone: self.history.zone() })
    }
}

#[derive(Serialize)]
struct Trained<'a> {
    model: &'a Path,
    #[serde(flatten)]
    about: &'a About,
    #[serde(skip)]
    zone: Zone,
}

impl fmt::Display for Trained<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { model, about, zone } = self;
        let (from, until) = (zone.format_time(about.first_submit), zone.format_time(about.trained_until));
        writeln!(f, "Wrote {}: {} jobs of {} users, {from} to {until}.", model.display(), about.jobs, about.users)?;
        let Some(test) = &about.test else {
            return writeln!(f, "The history is too short to keep a part for testing, so there are no test figures.");
        };
        writeln!(f, "Tested on the last {} jobs, by a model that had not seen them:", test.jobs)?;
        let (ours, users) = (figure(test.accuracy, 3), figure(test.accuracy_of_user_limits, 3));
        writeln!(f, "  runtime accuracy      {ours} (users' limits: {users})")?;
        let budget = percent(f64::from(about.overrun_budget));
        writeln!(f, "  safe limits outrun    {} (budget: {budget})", percent(test.outrun_share))?;
        writeln!(f, "  failure AUC           {}", figure(test.auc, 3))?;
        let wanted = percent(f64::from(about.flag_precision));
        writeln!(f, "  flagged jobs failing  {} (wanted: {wanted})", percent(test.flag_precision))
    }
}
