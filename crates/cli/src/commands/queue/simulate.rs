//! `spredict simulate`.

use std::fmt;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use serde::Serialize;
use spredict::Seconds;
use spredict::controller::Config;
use spredict::private_file::write_private;
use spredict_simulate::{Comparison, LeftOut, Policy, Setup, Spread, TestPeriod, Trial};

use super::replay_args::{Replay, ReplayArgs, RunsArgs, SchedulerArgs};
use super::tune::describe;
use crate::output::{Format, Progress, check_output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    replay: ReplayArgs,
    #[command(flatten)]
    scheduler: SchedulerArgs,
    #[command(flatten)]
    runs: RunsArgs,
    /// Take the plugin's settings from this spredict.toml [default: what `spredict tune` picks]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Replay only these: user, last_two, easy_plus_plus, estimates, nudge, spredict, true_runtimes
    #[arg(long, value_name = "POLICY,...", value_delimiter = ',', value_parser = policy)]
    policies: Vec<Policy>,
    /// Write each job's wait under each policy as CSV
    #[arg(long, value_name = "FILE")]
    waits: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

fn policy(name: &str) -> Result<Policy, serde_json::Error> {
    serde_json::from_value(name.trim().replace('-', "_").into())
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let inputs: Vec<_> = self.replay.inputs().into_iter().chain(self.config.clone()).collect();
        self.waits.iter().try_for_each(|path| check_output(path, &inputs))?;
        let load = |path: &PathBuf| Config::load(path).with_context(|| path.display().to_string());
        let config = self.config.as_ref().map(load).transpose()?;
        let replay = self.replay.load(self.scheduler.scheduler, self.runs.runs)?;
        let period =
            TestPeriod::new(&replay.history, replay.split, &replay.setup).with_context(|| replay.at_split())?;
        let policies = if self.policies.is_empty() { &Policy::ALL } else { &self.policies[..] };

        let progress = Progress::start();
        let (needs_model, needs_config) =
            (policies.iter().any(|it| it.needs_model()), policies.iter().any(|it| it.needs_config()));
        let (model, training_s) = timed(|| needs_model.then(|| replay.fit(&progress)).transpose());
        let model = model?;
        let (tuning, tuning_s) =
            timed(|| (needs_config && config.is_none()).then(|| replay.tune(&progress)).transpose());
        let tuned = tuning?.map(|tuning| tuning.chosen);
        let config = config.or(tuned.map(|trial| trial.choice.config())).unwrap_or_default();
        let (comparison, replays_s) =
            timed(|| period.compare(policies, &config, model.as_ref(), &|it| progress.stage(it)));
        drop(progress);

        if let Some(path) = &self.waits {
            write_private(path, None, |file| period.write_waits(&comparison, file))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        let (took, notes) = (Took { training_s, tuning_s, replays_s }, replay.restrictions());
        self.format.print(&Report { setup: &replay.setup, tuned, comparison, notes, took, replay: &replay })
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

#[derive(Serialize)]
struct Took {
    training_s: f64,
    tuning_s: f64,
    replays_s: f64,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    setup: &'a Setup,
    tuned: Option<Trial>,
    #[serde(flatten)]
    comparison: Comparison,
    notes: Vec<String>,
    took: Took,
    #[serde(skip)]
    replay: &'a Replay,
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Comparison { jobs, left_out: LeftOut { without_runtime, too_wide }, policies, .. } = &self.comparison;
        let (split, runs) = (self.replay.zone.format_time(self.comparison.split), self.setup.runs);
        writeln!(f, "Replayed {jobs} jobs from {split} on through {}; runs: {runs}.", self.replay.describe())?;
        if without_runtime + too_wide > 0 {
            writeln!(
                f,
                "Left out: {without_runtime} that never ran or had not ended, and {too_wide} too wide to run."
            )?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        if let Some(tuned) = self.tuned {
            writeln!(f, "Tuned on earlier jobs: {}.", describe(tuned.choice))?;
        }

        let time = |seconds: f64| Seconds(seconds.round() as u32).to_string();
        let header = ["mean wait", "99.9% wait", "wide jobs"].map(|name| format!("{name:>12}")).concat();
        writeln!(
            f,
            "\n{:24} {:>9} {:<16} {:>5}{header} {:>6} {:>6}",
            "", "slowdown", "(range)", "ratio", "in use", "killed"
        )?;
        for (policy, Spread { mean, lowest, highest }) in policies {
            let range = format!("({:.1}-{:.1})", lowest.bounded_slowdown, highest.bounded_slowdown);
            let baseline = policies.get(&Policy::User).map(|user| user.mean.bounded_slowdown);
            let ratio = baseline.map_or("-".into(), |baseline| format!("{:.2}", mean.bounded_slowdown / baseline));
            let waits =
                [mean.wait_mean_s, mean.wait_p999_s, mean.wide_wait_mean_s].map(|it| format!("{:>12}", time(it)));
            write!(f, "{policy:24} {:9.1} {range:16} {ratio:>5}{}", mean.bounded_slowdown, waits.concat())?;
            writeln!(f, " {:5.1}% {:6.0}", 100.0 * mean.utilisation, mean.jobs_killed.ceil())?;
        }
        writeln!(f, "\nIn the history itself, the mean wait was {}.", time(self.comparison.recorded_wait_mean_s))
    }
}
