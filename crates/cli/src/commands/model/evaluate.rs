//! `spredict evaluate`.

use std::fmt;
use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;
use spredict::private_file::write_private;
use spredict_history::Zone;
use spredict_methods::Method;
use spredict_train::figures::Scores;
use spredict_train::{Evaluation, Figures, jobs_from, write_predictions};

use super::{TrainingArgs, figure, percent};
use crate::commands::history::{HistoryArgs, SplitArgs};
use crate::output::{Format, Progress, check_output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: HistoryArgs,
    #[command(flatten)]
    split: SplitArgs,
    /// Write each test job's predictions as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    training: TrainingArgs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let zone = self.history.zone();
        self.predictions.iter().try_for_each(|path| check_output(path, &self.history.files))?;
        let (history, split) = self.split.load(&self.history)?;
        let progress = Progress::start();
        let stage = |stage: &str| progress.stage(stage);
        let evaluate = || match self.training.method {
            None => anyhow::Ok(spredict_train::evaluate(&history, split, &self.training.options(), &stage)?),
            Some(method) => {
                Ok(Evaluation::of(&history, split, spredict_methods::forecast(method, &history, split, &stage)?))
            }
        };
        let evaluation = evaluate().with_context(|| format!("with the split at {}", zone.format_time(split)))?;
        drop(progress);
        if let Some(path) = &self.predictions {
            write_private(path, None, |file| {
                write_predictions(jobs_from(&history, split), &evaluation.forecasts, file)
            })
            .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.format.print(&Report { method: self.training.method.map_or("spredict", Method::name), evaluation, zone })
    }
}

#[derive(Serialize)]
struct Report {
    method: &'static str,
    #[serde(flatten)]
    evaluation: Evaluation,
    #[serde(skip)]
    zone: Zone,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { method, evaluation: it, zone } = self;
        let split = zone.format_time(it.split);
        writeln!(f, "Tested on the {} jobs from {split} on, after {} earlier ones.", it.test_jobs, it.earlier_jobs)?;

        let header = ["jobs", "accuracy", "MAE s", "median s", "RMSE s", "RMSLE", "MAPE", "R2", "too low"];
        let methods = [(*method, &it.spredict), ("user's limit", &it.user_limit), ("last-two mean", &it.recent_jobs)];
        table(f, "Runtime, completed jobs", header, &methods, |scores| {
            let it = scores.runtime.as_ref()?;
            let [mae, median, rmse] = [it.mae_s, it.median_error_s, it.rmse_s].map(|seconds| figure(seconds, 0));
            let [accuracy, rmsle, under] = [it.accuracy, it.rmsle, it.underestimated].map(|value| figure(value, 3));
            let r2 = figure(it.r2.filter(|&r2| r2 > -1e4), 2);
            Some([
                it.jobs.to_string(),
                accuracy,
                mae,
                median,
                rmse,
                rmsle,
                format!("{:.0}%", 100.0 * it.mape),
                r2,
                under,
            ])
        })?;

        let header = ["jobs", "failed", "AUC", "avg prec.", "precision", "sensitiv.", "specific.", "S-score", "calib."];
        let methods = [(*method, &it.spredict), ("recent failure rate", &it.recent_jobs)];
        table(f, "Failure against completion", header, &methods, |scores| {
            let it = scores.failure.as_ref()?;
            let shares = [it.auc, it.average_precision, it.precision, it.sensitivity, it.specificity, it.s_score];
            let [a, b, c, d, e, g] = shares.map(|value| figure(value, 3));
            Some([it.jobs.to_string(), it.failed.to_string(), a, b, c, d, e, g, figure(it.calibration_error, 3)])
        })?;

        writeln!(f)?;
        if let Some(limit) = &it.spredict.overall.limit {
            let (outrun, share) = (percent(limit.outrun), figure(limit.share_of_asked, 3));
            writeln!(f, "Safe limits: outrun by {outrun} of completed jobs; in total {share} of what users asked.")?;
            writeln!(f, "Planning times: outrun by {} of completed jobs.", percent(limit.plan_outrun))?;
        }
        if let Some(timeout) = &it.spredict.overall.timeout {
            let (auc, error) = (figure(timeout.auc, 3), figure(timeout.calibration_error, 3));
            writeln!(f, "Hitting the job's own limit: AUC {auc}, calibration error {error}.")?;
        }
        Ok(())
    }
}

/// For each group of jobs, a line for each method that has figures there.
fn table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    header: [&str; N],
    methods: &[(&str, &Figures)],
    cells: impl Fn(&Scores) -> Option<[String; N]>,
) -> fmt::Result {
    fn groups(figures: &Figures) -> [(&str, &Scores); 4] {
        let Figures { overall, new_users, new_names, per_user } = figures;
        [("all", overall), ("new users", new_users), ("new names", new_names), ("per user", per_user)]
    }
    writeln!(f, "\n{title:31}{}", header.map(|name| format!(" {name:>9}")).concat())?;
    for group in 0..4 {
        for (method, figures) in methods {
            let (name, scores) = groups(figures)[group];
            if let Some(cells) = cells(scores) {
                writeln!(f, "{name:11}{method:20}{}", cells.map(|cell| format!(" {cell:>9}")).concat())?;
            }
        }
    }
    Ok(())
}
