//! What the scheduler knows of a cluster.

mod host_list;
mod peak;
mod slurm_conf;

use serde::Serialize;
use spredict::Seconds;

pub use self::slurm_conf::SlurmConf;

const DAY: u32 = 86_400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Site {
    pub cpus: u32,
    /// The partitions that are known. Jobs of any other may use the whole cluster.
    pub partitions: Vec<Partition>,
    pub priority: Priority,
    pub backfill: Backfill,
}

impl Site {
    /// A cluster whose partitions all share its CPUs, and that serves jobs by age.
    pub fn of(cpus: u32) -> Self {
        Self { cpus, partitions: Vec::new(), priority: Priority::default(), backfill: Backfill::default() }
    }

    /// The same site with other hardware: `cpus` in all, shared among the partitions in proportion.
    pub fn resized(mut self, cpus: u32) -> Self {
        for partition in &mut self.partitions {
            partition.cpus = (u64::from(partition.cpus) * u64::from(cpus)).div_ceil(self.cpus.max(1).into()) as u32;
        }
        Self { cpus, ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Partition {
    pub name: String,
    pub cpus: u32,
    /// The other partitions, by index, that hold every node of this one.
    #[serde(skip)]
    pub within: Vec<usize>,
    /// PriorityTier.
    pub tier: u16,
    /// PriorityJobFactor.
    pub job_factor: u16,
}

/// The settings of `priority/multifactor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Priority {
    /// False for the default, which stands in where a site's settings are unknown or give plain order of submission.
    pub configured: bool,
    pub age_weight: u32,
    pub fair_share_weight: u32,
    pub size_weight: u32,
    pub partition_weight: u32,
    pub favor_small: bool,
    #[serde(rename = "max_age_s")]
    pub max_age: Seconds,
    /// Zero if usage never decays.
    #[serde(rename = "half_life_s")]
    pub half_life: Seconds,
}

impl Default for Priority {
    /// First come, first served, in a form that has room for a head start.
    fn default() -> Self {
        Self {
            configured: false,
            age_weight: 1_000_000,
            fair_share_weight: 0,
            size_weight: 0,
            partition_weight: 0,
            favor_small: false,
            max_age: Seconds(30 * DAY),
            half_life: Seconds(7 * DAY),
        }
    }
}

/// The `bf_` settings of SchedulerParameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Backfill {
    #[serde(rename = "interval_s")]
    pub interval: Seconds,
    #[serde(rename = "resolution_s")]
    pub resolution: Seconds,
    /// A job that cannot start within this time gets no reservation.
    #[serde(rename = "window_s")]
    pub window: Seconds,
    /// How many queued jobs one pass looks at; zero where there is no backfill.
    pub depth: usize,
}

impl Default for Backfill {
    /// Slurm's defaults, but for a window that covers any limit, as Slurm's manual advises.
    fn default() -> Self {
        Self { interval: Seconds(30), resolution: Seconds(60), window: Seconds(30 * DAY), depth: 500 }
    }
}
