//! `spredict tune`.

use std::fmt;

use serde::Serialize;
use spredict_simulate::{Choice, Recommendation, Trial, Tuning};

use super::replay_args::{Replay, ReplayArgs, SchedulerArgs};
use crate::output::{Format, Progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    replay: ReplayArgs,
    #[command(flatten)]
    scheduler: SchedulerArgs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let replay = self.replay.load(self.scheduler.scheduler, None)?;
        let tuning = replay.tune(&Progress::start())?;
        let choice = tuning.chosen.choice;
        let (lines, notes) = (replay.recommend(choice), replay.restrictions());
        self.format.print(&Report { gains: choice.acts(), tuning, lines, notes, replay: &replay })
    }
}

#[derive(Serialize)]
struct Report<'a> {
    gains: bool,
    #[serde(flatten)]
    tuning: Tuning,
    #[serde(flatten)]
    lines: Recommendation,
    notes: Vec<String>,
    #[serde(skip)]
    replay: &'a Replay,
}

/// The choice in words.
pub fn describe(choice: Choice) -> String {
    let estimates = choice.plan_quantile.map_or("no estimates".into(), |it| format!("estimates at quantile {it}"));
    let nudge = format!("a head start of up to {}, short = {} min", choice.head_start, choice.short.0);
    format!("{estimates}; {}", if choice.nudges() { &nudge } else { "no nudge" })
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tuning: Tuning { from, until, jobs, chosen, trials }, replay, .. } = self;
        let [from, until] = [from, until].map(|&time| replay.zone.format_time(time));
        writeln!(f, "Replayed {jobs} jobs, from {from} to {until}, through {}.", replay.describe())?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        writeln!(f, "\nAgainst users' limits:\n  slowdown  mean wait  99.9% wait  settings")?;
        for trial @ &Trial { choice, slowdown_ratio, wait_mean_ratio, wait_p999_ratio } in trials {
            let mark = if trial == chosen { '*' } else { ' ' };
            writeln!(
                f,
                "{mark} {slowdown_ratio:7.2}x {wait_mean_ratio:9.2}x {wait_p999_ratio:10.2}x  {}",
                describe(choice)
            )?;
        }
        if !self.gains {
            writeln!(
                f,
                "\nThis site would gain nothing: no setting clearly cut the slowdown without costing other jobs."
            )?;
        }
        for (file, lines) in [("spredict.toml", &self.lines.spredict_toml), ("slurm.conf", &self.lines.slurm_conf)] {
            if !lines.is_empty() {
                writeln!(f, "\n# {file}\n{}", lines.join("\n"))?;
            }
        }
        Ok(())
    }
}
