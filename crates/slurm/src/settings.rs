//! What `scontrol show config` prints.

use std::collections::BTreeMap;

use spredict::controller::{Scheduler, TimeLimit};

use crate::{ParseError, parse};

/// The running controller's settings, by their names in slurm.conf, plus `SLURM_VERSION` and `SLURM_CONF`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SlurmSettings(BTreeMap<String, String>);

impl SlurmSettings {
    pub fn parse(output: &str) -> Self {
        let pairs = output.lines().filter_map(|line| line.split_once('='));
        // In reverse, because plugins' sections follow Slurm's own and must not replace it.
        Self(pairs.rev().map(|(key, value)| (key.trim().to_lowercase(), value.trim().to_owned())).collect())
    }

    /// Empty if unset. The key's case does not matter.
    pub fn get(&self, key: &str) -> &str {
        self.0.get(&key.to_lowercase()).map(String::as_str).filter(|&value| value != "(null)").unwrap_or_default()
    }

    pub fn has_accounting(&self) -> bool {
        self.get("AccountingStorageType").ends_with("slurmdbd")
    }

    pub fn scheduler(&self) -> Result<Scheduler, ParseError> {
        let plugins =
            ["SchedulerParameters", "SelectType", "JobSubmitPlugins", "PriorityType"].map(|key| self.get(key));
        let mut scheduler = Scheduler::default().with_plugins(plugins[0], plugins[1], plugins[2], plugins[3]);
        scheduler.version = parse("SLURM_VERSION", self.get("SLURM_VERSION"))?;
        if scheduler.multifactor {
            scheduler.age_weight = parse("PriorityWeightAge", self.get("PriorityWeightAge"))?;
            let max_age: TimeLimit = parse("PriorityMaxAge", self.get("PriorityMaxAge"))?;
            scheduler.max_age = max_age.seconds();
        }
        Ok(scheduler)
    }
}

#[cfg(test)]
mod tests {
    use spredict::Seconds;
    use spredict::controller::SlurmVersion;

    use super::*;

    #[test]
    fn reads_the_scheduler() {
        let output = "\
Configuration data as of 1798895452
JobSubmitPlugins        = lua,spredict
PriorityFlags           = 
PriorityMaxAge          = 7-00:00:00
PriorityType            = priority/multifactor
PriorityWeightAge       = 1000
PriorityWeightTRES      = (null)
SchedulerParameters     = bf_interval=1,time_min_as_soft_limit
SelectType              = select/cons_tres
SLURM_VERSION           = 26.05.5
";
        let settings = SlurmSettings::parse(output);
        let expected = Scheduler {
            version: SlurmVersion(26, 5, 5),
            soft_limit_flag: true,
            cons_tres: true,
            last_plugin: true,
            multifactor: true,
            age_weight: 1000,
            max_age: Seconds(7 * 86_400),
        };
        assert_eq!(settings.scheduler(), Ok(expected));
        assert_eq!(settings.get("priorityweighttres"), "");
        assert!(SlurmSettings::parse("").scheduler().is_err());
    }
}
