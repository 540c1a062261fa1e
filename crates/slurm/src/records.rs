//! Partitions and reservations, as `scontrol --oneliner show` prints them, and their nodes, as `sinfo` does.

use std::collections::{BTreeMap, HashSet};

use spredict::controller::Memory;
use spredict::controller::facts::{Partition, Reservation};
use spredict::{Mebibytes, Timestamp};

use crate::{ParseError, SlurmSettings, has_flag, parse};

/// One line of `Key=value` words.
#[derive(Clone, Copy)]
pub struct Record<'a>(&'a str);

impl<'a> Record<'a> {
    /// The lines that start with `key`, which leaves out "No reservations in the system".
    pub fn all(output: &'a str, key: &'a str) -> impl Iterator<Item = Self> {
        output.lines().filter(move |line| line.starts_with(key)).map(Self)
    }

    /// Empty if unset.
    pub fn get(self, key: &str) -> &'a str {
        let value = self.0.split(' ').find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        value.filter(|value| !["(null)", "N/A", "NONE"].contains(value)).unwrap_or_default()
    }
}

/// The nodes of each partition.
#[derive(Default)]
pub struct Nodes<'a>(BTreeMap<&'a str, (Mebibytes, HashSet<&'a str>)>);

impl<'a> Nodes<'a> {
    pub const SINFO_ARGUMENTS: [&'static str; 5] = ["--all", "--local", "--Node", "--noheader", "--format=%R %m %N"];

    pub fn parse(output: &'a str) -> Result<Self, ParseError> {
        let mut nodes = Self::default();
        for line in output.lines() {
            if let [partition, memory, node] = line.split_whitespace().collect::<Vec<_>>()[..] {
                let memory = Mebibytes(parse("a node's memory", memory)?);
                nodes.0.entry(partition).or_insert((memory, HashSet::new())).1.insert(node);
            }
        }
        Ok(nodes)
    }
}

pub fn partition(record: Record, nodes: &Nodes, settings: &SlurmSettings) -> Result<Partition, ParseError> {
    let given = |key| Some(record.get(key)).filter(|value| !value.is_empty());
    let default_memory = default_memory(|key| record.get(key)).or_else(|| default_memory(|key| settings.get(key)));
    Ok(Partition {
        max_time: parse("MaxTime", record.get("MaxTime"))?,
        default_time: given("DefaultTime").map(|time| parse("DefaultTime", time)).transpose()?,
        qos: given("QoS").map(str::to_lowercase),
        default_memory: default_memory.unwrap_or_default(),
        default_memory_per_gpu: [record.get("JobDefaults"), settings.get("JobDefaults")]
            .into_iter()
            .find_map(memory_per_gpu),
        node_memory: nodes.0.get(record.get("PartitionName")).map(|&(memory, _)| memory).unwrap_or_default(),
        cpus: parse("TotalCPUs", record.get("TotalCPUs"))?,
        has_grace_time: given("GraceTime").is_some_and(|seconds| seconds != "0"),
    })
}

fn default_memory<'a>(get: impl Fn(&str) -> &'a str) -> Option<Memory> {
    let memory = |(key, per_cpu)| Some(Memory::new(Mebibytes(get(key).parse().ok()?), per_cpu));
    [("DefMemPerCPU", true), ("DefMemPerNode", false)].into_iter().find_map(memory)
}

fn memory_per_gpu(job_defaults: &str) -> Option<Mebibytes> {
    job_defaults.split(',').find_map(|default| default.strip_prefix("DefMemPerGPU=")?.parse().ok()).map(Mebibytes)
}

/// `hosts` are the reservation's nodes, one to a line.
pub fn reservation(record: Record, hosts: &str, nodes: &Nodes) -> Result<Reservation, ParseError> {
    const RECURRING: [&str; 6] = ["HOURLY", "DAILY", "WEEKDAY", "WEEKEND", "WEEKLY", "TIME_FLOAT"];
    let flags = record.get("Flags");
    // Licences and burst buffers belong to no partition.
    let everywhere = hosts.is_empty() || ["Licenses", "BurstBuffer"].iter().any(|key| !record.get(key).is_empty());
    let meets = |members: &HashSet<&str>| everywhere || hosts.lines().any(|host| members.contains(host));
    let named = record.0.split_once(" StartTime=").and_then(|(head, _)| head.strip_prefix("ReservationName="));
    Ok(Reservation {
        name: named.unwrap_or_default().to_owned(),
        start: Timestamp(parse("StartTime", record.get("StartTime"))?),
        end: Timestamp(parse("EndTime", record.get("EndTime"))?),
        partitions: nodes.0.iter().filter(|(_, (_, members))| meets(members)).map(|(&name, _)| name.into()).collect(),
        magnetic: has_flag(flags, "MAGNETIC"),
        recurring: RECURRING.iter().any(|flag| has_flag(flags, flag)),
    })
}

#[cfg(test)]
mod tests {
    use spredict::Minutes;
    use spredict::controller::TimeLimit;

    use super::*;

    const SINFO: &str = "a 64000 node1\na 32000 node2\nb 16000 node3\ne 0 \n";

    #[test]
    fn reads_partitions_and_falls_back_on_the_clusters_memory_default() {
        let output = "\
PartitionName=a Default=YES QoS=N/A DefaultTime=NONE MaxTime=01:00:00 TotalCPUs=8 DefMemPerCPU=100 \
GraceTime=600 JobDefaults=DefCpuPerGPU=2,DefMemPerGPU=10
PartitionName=b Default=NO QoS=short DefaultTime=UNLIMITED MaxTime=UNLIMITED GraceTime=0 TotalCPUs=4 DefMemPerNode=UNLIMITED
";
        let (nodes, settings) = (Nodes::parse(SINFO).unwrap(), SlurmSettings::parse("DefMemPerNode = 512"));
        let read = Record::all(output, "PartitionName").map(|record| partition(record, &nodes, &settings).unwrap());
        let a = Partition {
            max_time: Minutes(60).into(),
            default_time: None,
            qos: None,
            default_memory: Memory::PerCpu(Mebibytes(100)),
            default_memory_per_gpu: Some(Mebibytes(10)),
            node_memory: Mebibytes(64_000),
            cpus: 8,
            has_grace_time: true,
        };
        let b = Partition {
            max_time: TimeLimit::Unlimited,
            default_time: Some(TimeLimit::Unlimited),
            qos: Some("short".into()),
            default_memory: Memory::PerNode(Mebibytes(512)),
            default_memory_per_gpu: None,
            node_memory: Mebibytes(16_000),
            cpus: 4,
            has_grace_time: false,
        };
        assert_eq!(read.collect::<Vec<_>>(), [a, b]);
    }

    #[test]
    fn a_reservation_meets_the_partitions_that_share_its_nodes() {
        let nodes = Nodes::parse(SINFO).unwrap();
        let line = "ReservationName=r 1 StartTime=100 EndTime=700 Nodes=node2 Flags=MAINT,DAILY Licenses=(null)";
        let read = reservation(Record(line), "node2\n", &nodes).unwrap();
        assert_eq!((&*read.name, read.start.0, read.recurring, read.magnetic), ("r 1", 100, true, false));
        assert_eq!(read.partitions, ["a"]);
        let line = "ReservationName=l StartTime=100 EndTime=700 Nodes=(null) Flags=ANY_NODES Licenses=foo:1";
        assert_eq!(reservation(Record(line), "", &nodes).unwrap().partitions, ["a", "b"]);
    }
}
