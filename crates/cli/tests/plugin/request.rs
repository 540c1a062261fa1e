//! The hook, `spredict predict` and accounting describe a job alike.

use spredict::JobRequest;
use spredict_history::{ReadOptions, read};
use spredict_testbed::{Cluster, Run, each_release, wait_for, wait_until};

use crate::site::{Site, value};

const SUBMISSIONS: [&str; 22] = [
    "",
    "-t 1:30",
    "-t 1-2 -A CHEM -q NORMAL",
    "-A chem",
    "-p whole",
    "-p whole -t 0",
    "-p pernode -N 2",
    "-n 4 -c 2 --mem-per-cpu 200",
    "-N 2 --mem 1G",
    "-N 2 --ntasks-per-node 3",
    "-n 6 --ntasks-per-node 3",
    "-N 1-2",
    "-c 3",
    "--mem 0",
    "-a 1-9:2%2",
    "--gres gpu:a100:1",
    "-N 2 --gres gpu:2",
    "--gpus 2 --mem-per-gpu 1G --cpus-per-gpu 2",
    "-n 2 --gpus-per-task 1",
    "-N 2 --gpus-per-node a100:1",
    "-p gpudefaults --gpus 2",
    "-p gpudefaults -N 2 --gres gpu:1 -c 1",
];

/// The array has five tasks.
const JOBS: usize = SUBMISSIONS.len() + 4;

const KEYS: [&str; 10] =
    ["user", "partition", "account", "qos", "time_limit_minutes", "cpus", "nodes", "memory_mib", "gpus", "array_tasks"];

#[test]
fn real_submissions_read_the_same_everywhere() {
    each_release(|release| {
        let cluster = Cluster::of(release)
            .accounting()
            .nodes(2)
            .cpus(8)
            .gpus(2)
            .conf("SelectTypeParameters=CR_CPU_Memory")
            .conf("PartitionName=main Nodes=ALL Default=YES DefaultTime=60 DefMemPerCPU=100")
            .conf("PartitionName=whole Nodes=ALL DefaultTime=30")
            .conf("PartitionName=pernode Nodes=ALL DefaultTime=30 DefMemPerNode=500")
            .conf(
                "PartitionName=gpudefaults Nodes=ALL DefaultTime=30 DefMemPerCPU=100 DefCpuPerGPU=3 DefMemPerGPU=700",
            );
        let site = Site::start(cluster, "");
        site.root().sh("sacctmgr -i add qos lab; sacctmgr -i add account chem
            sacctmgr -i add user alice account=chem qos=normal,lab defaultqos=lab");
        site.refresh_facts();
        let submitted = SUBMISSIONS
            .map(|options| site.logged(|| site.user("alice").sh(&format!("sbatch --parsable {options} --wrap true"))));
        wait_until("the jobs to end", || site.root().run("squeue", &["--noheader"]).is_empty());
        let history = wait_for("accounting to have every job", || {
            let export = site.root().command("spredict").arg("export").attempt().stdout;
            let (history, _) = read(export.as_bytes(), &ReadOptions::default()).ok()?;
            (history.jobs().iter().filter(|job| job.end.is_some()).count() == JOBS).then_some(history)
        });
        let mut differences = Vec::new();
        for (options, (id, logged)) in SUBMISSIONS.into_iter().zip(submitted) {
            let job = history.jobs().iter().find(|job| job.id.number.to_string() == id).unwrap();
            let hook = KEYS.map(|key| value(&logged, key).to_owned());
            let answer = site.predict("alice", options);
            let predict = KEYS.map(|key| answer["request"][key].to_string().replace('"', "").replace("null", "0"));
            let sacct = values(&history.request(job));
            if hook != sacct || predict != sacct {
                differences.push(format!("{options}\n  hook    {hook:?}\n  predict {predict:?}\n  sacct   {sacct:?}"));
            }
        }
        assert!(differences.is_empty(), "{}", differences.join("\n"));
    });
}

fn values(request: &JobRequest) -> [String; 10] {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    [
        text(request.user),
        text(request.partition),
        text(request.account),
        text(request.qos),
        request.time_limit.unwrap_or_default().0.to_string(),
        request.cpus.to_string(),
        request.nodes.to_string(),
        request.memory.unwrap_or_default().0.to_string(),
        request.gpus.to_string(),
        request.array_tasks.to_string(),
    ]
}
