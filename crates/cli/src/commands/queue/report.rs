//! `spredict report`.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;
use spredict::private_file::write_private;
use spredict_report::{Answer, Findings};
use spredict_simulate::{Policy, TestPeriod};
use spredict_train::{Evaluation, forecast_from};

use super::replay_args::{ReplayArgs, RunsArgs, Scheduler};
use crate::output::{Format, Progress, check_output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    replay: ReplayArgs,
    /// The page to write. It names users and jobs, so only you can read it at first
    #[arg(long, short, value_name = "FILE", default_value = "report.html")]
    output: PathBuf,
    /// What the page calls the cluster [default: the name of the history's file]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    runs: RunsArgs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        check_output(&self.output, &self.replay.inputs())?;
        let replay = self.replay.load(Some(Scheduler::Slurm), self.runs.runs)?;
        let (history, split, setup) = (&replay.history, replay.split, &replay.setup);
        let period = TestPeriod::new(history, split, setup).with_context(|| replay.at_split())?;

        let progress = Progress::start();
        let model = replay.fit(&progress)?;
        let choice = replay.tune(&progress)?.chosen.choice;
        let mut policies = Policy::ALL.to_vec();
        policies.retain(|policy| setup.soft_limits || !policy.needs_soft_limits());
        let comparison = period.compare(&policies, &choice.config(), Some(&model), &|stage| progress.stage(stage));
        progress.stage("predicting the test period");
        let evaluation = Evaluation::of(history, split, forecast_from(history, split, &mut model.clone()));
        drop(progress);

        let file = self.replay.history_files().first().filter(|path| path.as_os_str() != "-");
        let file_name = file.and_then(|path| path.file_name()).map(|name| name.to_string_lossy().into_owned());
        let findings = Findings {
            title: self.title.or(file_name).unwrap_or_else(|| "This cluster".into()),
            history,
            zone: &replay.zone,
            setup,
            restrictions: replay.restrictions(),
            model: &model,
            evaluation: &evaluation,
            choice,
            recommendation: replay.recommend(choice),
            comparison: &comparison,
        };
        let page = findings.render()?;
        write_private(&self.output, None, |file| file.write_all(page.as_bytes()))
            .with_context(|| format!("cannot write {}", self.output.display()))?;
        self.format.print(&Written { output: self.output.display().to_string(), answer: findings.answer() })
    }
}

#[derive(Serialize)]
struct Written {
    output: String,
    #[serde(flatten)]
    answer: Answer,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wrote {}.", self.output)
    }
}
