//! A site's capacity, from the most CPUs that its history shows in use at once.

use std::collections::BTreeMap;

use spredict::Timestamp;
use spredict_history::History;

use super::{Partition, Site};

impl Site {
    /// The cluster and each partition have as many CPUs as they ever used at once.
    pub fn at_peak_of(history: &History) -> Self {
        let mut changes = Vec::new();
        for job in history.jobs() {
            if let (Some(started), Some(end)) = (job.started, job.end) {
                let cpus = i64::from(job.cpus.max(1));
                changes.push((started, cpus, job.partition));
                changes.push((Timestamp::max(end.at, Timestamp(started.0 + 1)), -cpus, job.partition));
            }
        }
        changes.sort_unstable();
        let (mut cluster, mut partitions) = (Gauge::default(), BTreeMap::<_, Gauge>::new());
        for (_, cpus, partition) in changes {
            cluster.add(cpus);
            partitions.entry(partition).or_default().add(cpus);
        }
        let partitions = partitions.into_iter().map(|(name, gauge)| Partition {
            name: String::from_utf8_lossy(history.text(name)).into_owned(),
            cpus: gauge.peak,
            ..Partition::default()
        });
        Self { partitions: partitions.collect(), ..Self::of(cluster.peak) }
    }
}

#[derive(Default)]
struct Gauge {
    in_use: i64,
    peak: u32,
}

impl Gauge {
    fn add(&mut self, cpus: i64) {
        self.in_use += cpus;
        self.peak = self.peak.max(u32::try_from(self.in_use).unwrap_or(u32::MAX));
    }
}
