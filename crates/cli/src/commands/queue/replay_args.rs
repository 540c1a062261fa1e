//! The arguments that say what to replay, and on what.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use spredict::controller::SlurmVersion;
use spredict::{Model, Timestamp};
use spredict_history::{History, Zone};
use spredict_simulate::site::{Partition, Site, SlurmConf};
use spredict_simulate::{Choice, Planner, Recommendation, Setup, Tuning};
use spredict_slurm::Slurm;
use spredict_train::{Options, fit, jobs_from};

use crate::commands::history::{HistoryArgs, SplitArgs};
use crate::output::Progress;

#[derive(clap::Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    history: HistoryArgs,
    #[command(flatten)]
    split: SplitArgs,
    /// The cluster's CPUs [default: from slurm.conf, or else the most that the history has in use at once]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    cpus: Option<u32>,
    /// A partition's CPUs, for the Slurm-like scheduler; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = partition_cpus)]
    partition_cpus: Vec<(String, u32)>,
    /// Take nodes, partitions, priority weights and backfill settings from this file [default: this machine's, if the
    /// history comes from sacct]
    #[arg(long, value_name = "FILE")]
    slurm_conf: Option<PathBuf>,
    /// Count only what this version of Slurm supports [default, for the Slurm-like scheduler: this machine's]
    #[arg(long, value_name = "VERSION")]
    slurm_version: Option<SlurmVersion>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Scheduler {
    /// One pool of CPUs, order of submission, and one reservation
    Easy,
    /// Priority weights, fair share, partitions, and a reservation for each queued job
    Slurm,
}

#[derive(clap::Args)]
pub struct SchedulerArgs {
    /// The scheduler to replay with [default: easy, but slurm where there is a slurm.conf]
    #[arg(long)]
    pub scheduler: Option<Scheduler>,
}

#[derive(clap::Args)]
pub struct RunsArgs {
    /// How many replays to average; all but the first have slightly shifted submit times [default: 5, or 3 for
    /// more than 20,000 test jobs]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub runs: Option<u32>,
}

fn partition_cpus(text: &str) -> Result<(String, u32), &'static str> {
    let parsed =
        text.rsplit_once('=').and_then(|(name, cpus)| Some((name.trim().to_owned(), cpus.trim().parse().ok()?)));
    parsed.filter(|&(_, cpus)| cpus > 0).ok_or("expected a partition and its CPUs, such as gpu=256")
}

/// A history, and what to replay it on.
pub struct Replay {
    pub history: History,
    pub zone: Zone,
    pub split: Timestamp,
    pub setup: Setup,
    pub slurm_version: Option<SlurmVersion>,
    scheduler_parameters: Option<String>,
}

impl ReplayArgs {
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.history.files.iter().chain(&self.slurm_conf).cloned().collect()
    }

    pub fn history_files(&self) -> &[PathBuf] {
        &self.history.files
    }

    pub fn load(&self, scheduler: Option<Scheduler>, runs: Option<u32>) -> anyhow::Result<Replay> {
        let local_conf =
            || Some(Slurm::default().conf_path()).filter(|path| self.history.files.is_empty() && path.exists());
        let conf = self.slurm_conf.clone().or_else(local_conf).map(|path| SlurmConf::read(&path)).transpose()?;
        let planner = match (scheduler, &conf) {
            (Some(Scheduler::Easy), _) | (None, None) => Planner::Easy,
            (Some(Scheduler::Slurm), _) | (None, Some(_)) => Planner::Slurm,
        };
        ensure!(
            planner == Planner::Slurm || self.partition_cpus.is_empty(),
            "--partition-cpus needs --scheduler slurm"
        );
        let slurm_version = self.slurm_version.or_else(|| (planner == Planner::Slurm).then(local_version)?);
        // EASY stands for no Slurm in particular. Of a real one, nothing is assumed that is not known.
        let soft_limits = slurm_version.map_or(planner == Planner::Easy, SlurmVersion::honours_soft_limits)
            && conf.as_ref().is_none_or(|conf| conf.cons_tres);

        let (history, split) = self.split.load(&self.history)?;
        let site = self.site(conf.as_ref(), &history)?;
        let runs = runs.unwrap_or(if jobs_from(&history, split).len() > 20_000 { 3 } else { 5 });
        Ok(Replay {
            split,
            setup: Setup::new(planner, site, soft_limits, runs),
            scheduler_parameters: conf.map(|conf| conf.scheduler_parameters),
            history,
            zone: self.history.zone(),
            slurm_version,
        })
    }

    fn site(&self, conf: Option<&SlurmConf>, history: &History) -> anyhow::Result<Site> {
        let measured = || self.cpus.map_or_else(|| Site::at_peak_of(history), Site::of);
        let mut site = match conf.map(|conf| &conf.site) {
            Some(site) if site.cpus > 0 => site.clone().resized(self.cpus.unwrap_or(site.cpus)),
            Some(&Site { priority, backfill, .. }) => Site { priority, backfill, ..measured() },
            None => measured(),
        };
        for (name, cpus) in &self.partition_cpus {
            let is_used = history.jobs().iter().any(|job| history.text(job.partition) == name.as_bytes());
            ensure!(is_used, "--partition-cpus: no job of the history is in a partition named {name:?}");
            ensure!(*cpus <= site.cpus, "--partition-cpus: {name:?} cannot have more than the cluster's {}", site.cpus);
            match site.partitions.iter_mut().find(|partition| partition.name == *name) {
                Some(partition) => *partition = Partition { cpus: *cpus, ..partition.clone() },
                None => site.partitions.push(Partition { name: name.clone(), cpus: *cpus, ..Partition::default() }),
            }
        }
        Ok(site)
    }
}

fn local_version() -> Option<SlurmVersion> {
    Slurm::default().run("sinfo", &["--version"]).ok()?.split_whitespace().last()?.parse().ok()
}

impl Replay {
    pub fn at_split(&self) -> String {
        format!("with the split at {}", self.zone.format_time(self.split))
    }

    pub fn fit(&self, progress: &Progress) -> anyhow::Result<Model> {
        fit(&self.history, self.split, &Options::default(), &|stage| progress.stage(stage))
            .with_context(|| self.at_split())
    }

    pub fn tune(&self, progress: &Progress) -> anyhow::Result<Tuning> {
        spredict_simulate::tune(&self.history, self.split, &self.setup, &|stage| progress.stage(stage))
            .with_context(|| self.at_split())
    }

    pub fn recommend(&self, choice: Choice) -> Recommendation {
        Recommendation::of(choice, &self.setup, self.scheduler_parameters.as_deref())
    }

    /// Such as "EASY on 100 CPUs".
    pub fn describe(&self) -> String {
        let scheduler = if self.setup.scheduler == Planner::Easy { "EASY" } else { "a Slurm-like scheduler" };
        format!("{scheduler} on {} CPUs", self.setup.site.cpus)
    }

    /// A sentence for each part of the plugin that this site cannot use.
    pub fn restrictions(&self) -> Vec<String> {
        let (first, mut notes) = (SlurmVersion::FIRST_WITH_SOFT_LIMITS, Vec::new());
        if !self.setup.soft_limits {
            let reason = match self.slurm_version {
                None => "the site's version is not known (give --slurm-version)".into(),
                Some(version) if version < first => format!("the site has {version}"),
                Some(_) => "the site has another SelectType".into(),
            };
            notes.push(format!(
                "Estimates are not counted: they need Slurm {first} or later with select/cons_tres, and {reason}."
            ));
        }
        if self.setup.site.priority.age_weight == 0 {
            notes.push(
                "The nudge is not counted: PriorityWeightAge is 0, so no job could overtake it by waiting.".into(),
            );
        }
        notes
    }
}
