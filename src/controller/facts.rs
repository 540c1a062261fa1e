//! What the hook cannot see for itself: limits, reservations and users' names. The command writes them to a file.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Memory, Scheduler, TimeLimit};
use crate::private_file::write_private;
use crate::units::{Mebibytes, Minutes, Seconds, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Facts {
    pub gathered: Timestamp,
    pub scheduler: Scheduler,
    /// A federation sends jobs on to clusters whose settings are not known here.
    pub federated: bool,
    pub default_partition: String,
    pub partitions: BTreeMap<String, Partition>,
    pub reservations: Vec<Reservation>,
    pub user_names: BTreeMap<u32, String>,
    /// `None` at a site without slurmdbd.
    pub accounting: Option<Accounting>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Partition {
    pub max_time: TimeLimit,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub default_time: Option<TimeLimit>,
    pub qos: Option<String>,
    /// The partition's default, or else the cluster's.
    pub default_memory: Memory,
    /// The partition's DefMemPerGPU, or else the cluster's.
    pub default_memory_per_gpu: Option<Mebibytes>,
    /// What `--mem=0` comes to: the memory of the partition's first node.
    pub node_memory: Mebibytes,
    pub cpus: u32,
    /// A preempted job may run on for a while.
    pub has_grace_time: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reservation {
    pub name: String,
    pub start: Timestamp,
    pub end: Timestamp,
    /// The partitions whose jobs it can meet.
    pub partitions: Vec<String>,
    /// It draws in jobs that did not ask for it, and kills them at its end.
    pub magnetic: bool,
    /// It comes back, or moves with the clock.
    pub recurring: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Accounting {
    /// Older than the other facts while slurmdbd does not answer.
    pub gathered: Timestamp,
    /// `AccountingStorageEnforce=limits`. Without it, Slurm ignores every [`Limits`].
    pub enforces_limits: bool,
    pub qos: BTreeMap<String, Qos>,
    pub users: BTreeMap<String, User>,
}

/// The limits of a QOS or association that involve time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub max_wall: TimeLimit,
    /// There is a GrpWall, or a limit on TRES-minutes of any kind.
    pub metered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Qos {
    pub limits: Limits,
    pub no_reserve: bool,
    pub has_grace_time: bool,
    /// `OverPartQOS`: its limits go before those of the partition's QOS.
    pub over_partition: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct User {
    pub default_account: String,
    pub associations: Vec<Association>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Association {
    pub account: String,
    /// Empty if it holds in every partition.
    pub partition: String,
    pub default_qos: String,
    /// Its own and those of the accounts above it.
    pub limits: Limits,
}

#[derive(Debug, thiserror::Error)]
pub enum FactsError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("not a facts file of this version ({0}); write it again with `spredict facts`")]
    Format(#[from] serde_json::Error),
}

/// Keeps an unlimited default, which is null, apart from no default.
fn present<'de, D: serde::Deserializer<'de>>(value: D) -> Result<Option<TimeLimit>, D::Error> {
    TimeLimit::deserialize(value).map(Some)
}

impl Facts {
    /// How far a job's end must stay from a reservation, so that the service has time to withdraw what we set.
    pub const RESERVATION_MARGIN: Seconds = Seconds(600);

    pub fn load(path: &Path) -> Result<Self, FactsError> {
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }

    pub fn save(&self, path: &Path, slurm_uid: Option<u32>) -> io::Result<()> {
        write_private(path, slurm_uid, |output| Ok(serde_json::to_writer(output, self)?))
    }

    /// Facts from the future count as stale too: the clock has stepped, and their age is unknown.
    pub fn is_fresh(&self, now: Timestamp, max_age: Minutes) -> bool {
        let fresh = |gathered: Timestamp| now.since(gathered).max(gathered.since(now)) <= max_age.seconds();
        fresh(self.gathered) && self.accounting.as_ref().is_none_or(|accounting| fresh(accounting.gathered))
    }

    pub fn user_name(&self, uid: u32) -> Option<&str> {
        self.user_names.get(&uid).map(String::as_str)
    }

    /// A reservation that a job in `partitions` (a list) could meet if it started about `now` and ran for `limit`.
    pub fn reservation_in_reach(&self, partitions: &str, limit: TimeLimit, now: Timestamp) -> Option<&Reservation> {
        let horizon = limit.minutes().map(|limit| now.plus(limit.seconds()).plus(Self::RESERVATION_MARGIN));
        self.reservations.iter().find(|reservation| {
            // One that is under way keeps a job off its nodes whatever the job's limit.
            let ahead = reservation.recurring || now < reservation.start;
            let draws_in = reservation.magnetic && now < reservation.end;
            (ahead || draws_in)
                && horizon.is_none_or(|horizon| reservation.start < horizon)
                && partitions.split(',').any(|name| reservation.partitions.iter().any(|met| met == name))
        })
    }
}

impl Accounting {
    /// The association that Slurm picks: the one for this partition before the general one.
    pub fn association(&self, user: &str, account: &str, partition: &str) -> Option<&Association> {
        let associations = &self.users.get(user)?.associations;
        let find = |partition| associations.iter().find(|it| it.account == account && it.partition == partition);
        find(partition).or_else(|| find(""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_keeps_no_default_apart_from_an_unlimited_one() {
        let defaults = [None, Some(TimeLimit::Unlimited), Some(Minutes(5).into())];
        let partitions = defaults.map(|default_time| Partition { default_time, ..Partition::default() });
        let facts = Facts {
            partitions: ["a", "b", "c"].map(String::from).into_iter().zip(partitions).collect(),
            ..Facts::default()
        };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("facts.json");
        facts.save(&path, None).unwrap();
        assert_eq!(Facts::load(&path).unwrap(), facts);
    }
}
