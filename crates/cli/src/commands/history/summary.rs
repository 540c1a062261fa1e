//! `spredict history`.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use serde::Serialize;
use spredict::NameCluster;
use spredict_history::{Effect, FileReport, History, Job, ReadReport, Text, Zone};

use super::HistoryArgs;
use crate::output::Format;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: HistoryArgs,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let (history, report) = self.history.read()?;
        self.format.print(&Summary::of(&history, report, &self.history.zone()))
    }
}

#[derive(Serialize)]
struct Summary {
    jobs: usize,
    first_submit: String,
    last_submit: String,
    days: f64,
    users: usize,
    name_clusters: usize,
    array_tasks: usize,
    without_limit: usize,
    states: BTreeMap<&'static str, usize>,
    lost_rows: u64,
    files: Vec<FileReport>,
}

impl Summary {
    fn of(history: &History, report: ReadReport, zone: &Zone) -> Self {
        let jobs = history.jobs();
        let [first, last] = [jobs.first(), jobs.last()].map(|job| job.map(|job| job.submitted).unwrap_or_default());
        let distinct = |text: fn(&Job) -> Text| {
            // Jobs come in bursts that share their texts.
            let bursts = jobs.chunk_by(|a, b| text(a) == text(b)).map(|burst| text(&burst[0]));
            bursts.filter(|&text| text != Text::default()).collect::<HashSet<_>>()
        };
        let clusters = distinct(|job| job.name).into_iter().map(|name| NameCluster::of(history.text(name)));
        let mut states = BTreeMap::new();
        jobs.iter().for_each(|job| *states.entry(job.state()).or_default() += 1);
        Self {
            jobs: jobs.len(),
            first_submit: zone.format_time(first),
            last_submit: zone.format_time(last),
            days: f64::from(last.since(first).0) / 86_400.0,
            users: distinct(|job| job.user).len(),
            name_clusters: clusters.collect::<HashSet<_>>().len(),
            array_tasks: jobs.iter().filter(|job| job.array_tasks > 0).count(),
            without_limit: jobs.iter().filter(|job| job.time_limit.is_none()).count(),
            states,
            lost_rows: report.lost_rows(),
            files: report.files,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Jobs           {} ({} array tasks, {} without a limit)",
            self.jobs, self.array_tasks, self.without_limit
        )?;
        writeln!(f, "Submitted      {} to {} ({:.1} days)", self.first_submit, self.last_submit, self.days)?;
        writeln!(f, "Users          {}", self.users)?;
        writeln!(f, "Name clusters  {}\n", self.name_clusters)?;
        for (state, &jobs) in &self.states {
            writeln!(f, "{state:<13} {jobs:>9} {:>5.1}%", 100.0 * jobs as f64 / self.jobs as f64)?;
        }
        for file in &self.files {
            writeln!(f, "\n{}: {}, {} rows of jobs", file.name, file.format, file.job_rows)?;
            file.remarks
                .describe(Effect::Skipped)
                .chain(file.warnings())
                .try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        Ok(())
    }
}
