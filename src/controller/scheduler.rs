//! The settings in slurm.conf that decide what is safe to do.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::policy::Skip;
use crate::units::Seconds;

/// In `SchedulerParameters`, it makes backfill plan with `time_min`.
pub const SOFT_LIMIT_FLAG: &str = "time_min_as_soft_limit";

/// Year, month and micro number, as in 25.05.4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SlurmVersion(pub u8, pub u8, pub u8);

impl SlurmVersion {
    /// Earlier versions either kill a job at its `time_min` or plan running jobs at their hard limit.
    pub const FIRST_WITH_SOFT_LIMITS: Self = Self(25, 5, 4);

    pub fn honours_soft_limits(self) -> bool {
        self >= Self::FIRST_WITH_SOFT_LIMITS
    }
}

impl fmt::Display for SlurmVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:02}.{}", self.0, self.1, self.2)
    }
}

impl FromStr for SlurmVersion {
    type Err = &'static str;

    /// Takes `25.05`, `25.05.4` and `25.05.4-2`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut numbers = text.trim().split(['.', '-']).map(str::parse::<u8>);
        match (numbers.next(), numbers.next(), numbers.next().unwrap_or(Ok(0))) {
            (Some(Ok(year)), Some(Ok(month)), Ok(micro)) => Ok(Self(year, month, micro)),
            _ => Err("expected a Slurm version such as 25.05.4"),
        }
    }
}

/// The hook reads these from the running controller on every call, so they are never stale there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scheduler {
    pub version: SlurmVersion,
    /// `SchedulerParameters=time_min_as_soft_limit`
    pub soft_limit_flag: bool,
    /// `SelectType=select/cons_tres`
    pub cons_tres: bool,
    /// Whether `JobSubmitPlugins` ends with `spredict`.
    pub last_plugin: bool,
    /// `PriorityType=priority/multifactor`
    pub multifactor: bool,
    /// `PriorityWeightAge`
    pub age_weight: u32,
    /// `PriorityMaxAge`
    pub max_age: Seconds,
}

impl Scheduler {
    /// Takes `SchedulerParameters`, `SelectType`, `JobSubmitPlugins` and `PriorityType` as slurm.conf has them.
    pub fn with_plugins(self, parameters: &str, select: &str, job_submit: &str, priority: &str) -> Self {
        let last = job_submit.trim_end_matches(',').rsplit([',', '/']).next();
        Self {
            soft_limit_flag: parameters.split(',').any(|flag| flag.trim().eq_ignore_ascii_case(SOFT_LIMIT_FLAG)),
            cons_tres: select.ends_with("cons_tres"),
            last_plugin: last.map(str::trim) == Some("spredict"),
            multifactor: priority.ends_with("multifactor"),
            ..self
        }
    }

    /// Whether backfill plans with `time_min` and still kills at `time_limit`.
    pub fn soft_limits(&self) -> Result<(), Skip> {
        Skip::SlurmTooOld.unless(self.version.honours_soft_limits())?;
        Skip::NoSoftLimitFlag.unless(self.soft_limit_flag)?;
        Skip::NotConsTres.unless(self.cons_tres)
    }

    /// Whether a job that waits long enough overtakes one that was given `head_start`.
    pub fn age_overtakes(&self, head_start: Seconds) -> Result<(), Skip> {
        Skip::NotMultifactor.unless(self.multifactor)?;
        Skip::AgeCannotOvertake.unless(self.age_weight > 0 && head_start < self.max_age)
    }

    /// The priority that a job gains by waiting for `head_start`, rounded down.
    pub fn priority_of(&self, head_start: Seconds) -> u32 {
        let age = u64::from(head_start.min(self.max_age).0);
        (u64::from(self.age_weight) * age).checked_div(self.max_age.0.into()).unwrap_or(0) as u32
    }
}
