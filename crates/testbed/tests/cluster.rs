//! The throw-away cluster itself.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use spredict_testbed::{Cluster, Release, Run, Version, checkout, each_release, on_release, wait_until};

const CAP_LIMITS: &str = "
function slurm_job_submit(job, partitions, uid) job.time_limit = 7 return slurm.SUCCESS end
function slurm_job_modify(request, job, partitions, uid) return slurm.SUCCESS end";

#[test]
fn runs_and_accounts_a_users_job_across_restarts() {
    each_release(|release| {
        let cluster = Cluster::of(release).users(&["u00000"]).gpus(2).accounting().lua(CAP_LIMITS).start();
        assert!(cluster.root().run("sinfo", &["--version"]).ends_with(&release.version().to_string()));
        let user = cluster.user("u00000");
        let job = user.sbatch(&["--hold", "-J", "two words", "--gres=gpu:1", "-o", "out", "--wrap", "id -un"]);
        assert_eq!(job.field("JobName"), "two words");
        assert_eq!(job.field("TimeLimit"), "00:07:00");

        cluster.restart("slurmdbd");
        cluster.restart("slurmctld");
        cluster.set_conf("MinJobAge=999");
        cluster.reconfigure();
        assert!(cluster.root().run("scontrol", &["show", "config"]).contains("= 999 sec"));
        assert!(cluster.resident_kib("slurmctld") > 0);

        user.run("scontrol", &["release", job.id()]);
        job.wait_for_state("COMPLETED");
        assert_eq!(user.run("cat", &["out"]), "u00000");
        wait_until("accounting", || job.sacct("User,Account,State") == "u00000|science|COMPLETED");
    });
}

#[test]
fn the_newest_release_has_harmless_soft_limits() {
    on_release(Release::Newest, |release| assert!(release.version() >= Version(25, 5, 4)));
}

#[test]
fn changes_stay_inside() {
    on_release(Release::Newest, |release| {
        let cluster = Cluster::of(release).without_controller().start();
        for file in ["/usr/bin/testbed-probe", "/etc/testbed-probe", "/var/lib/testbed-probe"] {
            cluster.root().run("touch", &[file]);
            assert!(cluster.inside(file).exists() && !Path::new(file).exists());
        }
        cluster.small_disk("/var/lib/small", 8);
        assert!(fs::write(cluster.inside("/var/lib/small/file"), [0; 9000]).is_err());

        let sleeper = cluster.user("alice").spawn("sleeper", "sleep", &["1000"]);
        assert_eq!(sleeper.status(), None);
        assert_eq!(sleeper.end("TERM"), 128 + 15);

        let (folder, init) = (cluster.path(""), cluster.inside("/"));
        drop(cluster);
        assert!(!folder.exists() && !init.exists());
    });
}

#[test]
fn nothing_is_left_when_the_parent_or_its_whole_group_is_killed() {
    on_release(Release::Newest, |_| {
        for whom in ["", "-"] {
            let mut parent = Command::new("sh")
                .args(["-c", r#""$0" run -- sh -c 'echo $SPREDICT_CLUSTER; sleep 1000' & wait"#])
                .arg(checkout().join("scripts/cluster"))
                .process_group(0)
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let folder = BufReader::new(parent.stdout.take().unwrap()).lines().next().unwrap().unwrap();
            let init = fs::read_to_string(format!("{folder}/init.pid")).unwrap();

            Command::new("bash").args(["-c", &format!("kill -KILL -- {whom}{}", parent.id())]).succeed();
            parent.wait().unwrap();
            wait_until("the processes to end", || !Path::new(&format!("/proc/{}/root/", init.trim())).exists());
            wait_until("the folder to go", || !Path::new(&folder).exists());
        }
    });
}
