//! What a replay runs on: the site, the kind of scheduler, and what the site's Slurm lets the plugin do.

use serde::Serialize;
use spredict::controller::{Scheduler, SlurmVersion};

use crate::figures::QueueFigures;
use crate::scheduler::{Advisor, Rules, Run, replay_easy, replay_slurm};
use crate::site::{Priority, Site};
use crate::workload::Workload;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Planner {
    Easy,
    Slurm,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Setup {
    pub scheduler: Planner,
    pub site: Site,
    /// Whether the site's Slurm can plan with an estimate without killing at it.
    pub soft_limits: bool,
    /// How many replays each figure is the mean of. The first is the history as recorded; the others are perturbed.
    pub runs: u32,
}

impl Setup {
    /// EASY knows neither partitions nor priority weights, so it takes only the site's CPUs.
    pub fn new(scheduler: Planner, site: Site, soft_limits: bool, runs: u32) -> Self {
        let site = if scheduler == Planner::Easy { Site::of(site.cpus) } else { site };
        Self { scheduler, site, soft_limits, runs: runs.max(1) }
    }

    /// slurm.conf as the plugin sees it once it is installed.
    pub(crate) fn as_plugin_sees_it(&self) -> Scheduler {
        let Priority { age_weight, max_age, .. } = self.site.priority;
        Scheduler {
            version: SlurmVersion::FIRST_WITH_SOFT_LIMITS,
            soft_limit_flag: self.soft_limits,
            cons_tres: true,
            last_plugin: true,
            multifactor: true,
            age_weight,
            max_age,
        }
    }

    pub(crate) fn replay(&self, workload: &Workload, rules: Rules, advisor: &mut dyn Advisor) -> Vec<Run> {
        match self.scheduler {
            Planner::Easy => replay_easy(&workload.tasks, self.site.cpus, rules, advisor),
            Planner::Slurm => replay_slurm(&workload.tasks, &self.site, &workload.associations, rules, advisor),
        }
    }

    pub(crate) fn figures(&self, workload: &Workload, runs: &[Run]) -> QueueFigures {
        QueueFigures::of(workload, self.site.cpus, runs)
    }
}
