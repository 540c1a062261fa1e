//! `spredict export`, and each of sacct's own dialects, on a real cluster.

use spredict::Minutes;
use spredict_history::{History, ReadOptions, read};
use spredict_testbed::{Cluster, Run, each_release, wait_for};

const FORGED_ROW: &str = "x\n99|lab|root|science|main|normal|1|1|cpu=1|01:00:00|1714557600|1714557600|1714557601|00:00:01|\
                          COMPLETED||/|sbatch|forged";
const COLUMNS: &str = "JobID%20,User,Account,Partition,QOS,ReqCPUS,ReqNodes,ReqTRES%60,Timelimit,Submit,Start,End,\
                       AdminComment%40,Elapsed,State,JobName%20";

fn parse(text: &str) -> History {
    let (history, report) = read(text.as_bytes(), &ReadOptions::default()).unwrap();
    assert_eq!(report.lost_rows(), 0, "{text}");
    history
}

fn jobs_of(history: &History, user: &str) -> Vec<String> {
    let jobs = history.jobs().iter().filter(|job| history.text(job.user) == user.as_bytes());
    let describe = |job| {
        let request = spredict::JobRequest { work_dir: b"", submit_line: b"", ..history.request(job) };
        format!("{:?} {request:?}", (job.id, job.submitted, job.started, job.end))
    };
    jobs.map(describe).collect()
}

#[test]
fn export_survives_any_name_and_agrees_with_every_dialect() {
    each_release(|release| {
        let cluster = Cluster::of(release).accounting().command().start();
        // Root is exempt from this limit, so alice exports.
        cluster.root().sh("echo MaxQueryTimeRange=2-00:00:00 >> /etc/slurm/slurmdbd.conf");
        cluster.restart("slurmdbd");
        let (alice, bob) = (cluster.user("alice"), cluster.user("bob"));
        let hostile = [FORGED_ROW, "=cmd|' /C x'!A0\n"];
        for name in hostile {
            bob.sbatch(&["-J", name, "-o", "/dev/null", "--wrap", "echo a | cat\ntrue"]);
        }
        alice.sbatch(&["-J", "a|b,c\nd", "-c", "2", "--mem", "1536", "-t", "5", "-o", "/dev/null", "--wrap", "false"]);
        alice.sbatch(&["-J", "tasks", "-a", "1-3", "-o", "/dev/null", "--wrap", "true"]);
        let filled = alice.sbatch(&["-J", "filled", "-H", "-t", "12", "--wrap", "true"]);
        let update = format!(
            "scontrol update job={0} AdminComment=spredict:limit=12,limit_was=60; scontrol release {0}",
            filled.id()
        );
        cluster.root().sh(&update);
        // It asks for more than MaxTime, so it waits.
        alice.sbatch(&["-J", "waiting", "-a", "1-199:2", "-t", "3-00:00:00", "--wrap", "true"]);

        let exported = wait_for("all jobs in accounting", || {
            let output = alice.command("spredict").args(["export", "--since", &since()]).attempt();
            let history = output.status.success().then(|| parse(&output.stdout))?;
            let ended = history.jobs().iter().filter(|job| job.end.is_some()).count();
            (ended == 7 && history.jobs().len() == 107).then_some(history)
        });
        let requests: Vec<_> = exported.jobs().iter().map(|job| exported.request(job)).collect();
        assert_eq!([requests[0].name, requests[1].name], hostile.map(str::as_bytes));
        assert_eq!((requests[2].cpus, requests[2].memory.unwrap().0, exported.jobs()[2].state()), (2, 1536, "FAILED"));
        assert_eq!((requests[3].array_tasks, requests[106].array_tasks), (3, 100));
        assert_eq!(requests[6].time_limit, Some(Minutes(60)));

        for dialect in ["-P", "-p", "-P --delimiter=,", "-P --delimiter='<>'", "", "--json"] {
            let text = alice.sh(&format!("sacct -S now-1hours -u alice -o {COLUMNS} {dialect}"));
            assert_eq!(jobs_of(&parse(&text), "alice"), jobs_of(&exported, "alice"), "{dialect}");
        }
    });
}

/// Wider than slurmdbd allows.
fn since() -> String {
    (spredict::Timestamp::now().0 - 10 * 86_400).to_string()
}
