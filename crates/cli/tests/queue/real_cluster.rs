//! The Slurm-like scheduler against a real slurmctld.

use std::collections::BTreeSet;

use spredict_testbed::{Cluster, Run, each_release, wait_until};

use crate::command;

/// Nodes, limit in minutes and runtime in seconds, on four nodes. The fourth job fits beside the first, but would
/// delay the third, so EASY starts it at once and Slurm does not.
const JOBS: [(u32, u32, u32); 7] =
    [(3, 10, 50), (3, 10, 15), (4, 10, 10), (1, 60, 11), (1, 2, 12), (1, 5, 13), (2, 10, 20)];

/// When each job starts and ends in a replay with the cluster's own slurm.conf.
fn simulated(cluster: &Cluster, scheduler: &str) -> Vec<(u32, u32)> {
    let folder = tempfile::tempdir().unwrap();
    let (history, waits) = (folder.path().join("history"), folder.path().join("waits.csv"));
    let row = |(&(nodes, limit, runtime), id): (_, u32)| {
        let at = format!("2024-01-01T00:00:0{id}");
        format!("{id}|alice|main|{nodes}|{limit}|{at}|{at}|2024-01-01T00:00:{}|{runtime}|COMPLETED\n", id + runtime)
    };
    let rows: String = JOBS.iter().zip(1..).map(row).collect();
    let header = "JobID|User|Partition|ReqCPUS|TimelimitRaw|Submit|Start|End|ElapsedRaw|State";
    std::fs::write(&history, format!("{header}\n{rows}")).unwrap();
    command("simulate", &history, &["--split", "2024-01-01", "--policies", "user", "--scheduler", scheduler])
        .args([
            "--slurm-conf".as_ref(),
            cluster.path("etc/slurm.conf").as_os_str(),
            "--waits".as_ref(),
            waits.as_os_str(),
        ])
        .succeed();
    let rows = csv::Reader::from_path(waits).unwrap().into_deserialize::<(String, u32, i64, u32, u32, u32)>();
    rows.map(Result::unwrap).map(|(_, id, _, wait, elapsed, _)| (id + wait, id + wait + elapsed)).collect()
}

#[test]
fn jobs_start_in_the_simulated_order() {
    each_release(|release| {
        let cluster = Cluster::of(release).nodes(4).cpus(1).start();
        let schedule = simulated(&cluster, "slurm");
        assert_ne!(schedule, simulated(&cluster, "easy"));

        let submit = |(nodes, limit, _): (u32, u32, u32)| {
            cluster.user("alice").sbatch(&["-N", &nodes.to_string(), "-t", &limit.to_string(), "--wrap", "sleep 600"])
        };
        let jobs = JOBS.map(submit);
        let started = || BTreeSet::from_iter((0..jobs.len()).filter(|&job| jobs[job].state() != "PENDING"));
        // The jobs are ended in the simulated order, so the machine's speed plays no part.
        for (end, ending) in BTreeSet::from_iter(schedule.iter().map(|run| run.1).zip(0..)) {
            let expected = BTreeSet::from_iter((0..jobs.len()).filter(|&job| schedule[job].0 < end));
            wait_until("the next jobs to start", || started().len() >= expected.len());
            assert_eq!(started(), expected, "before job {ending} ends in {schedule:?}");
            jobs[ending].cancel();
        }
    });
}
