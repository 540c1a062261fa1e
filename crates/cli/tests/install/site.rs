//! A site that installs spredict as an admin would.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use spredict_testbed::{Cluster, Job, Release, Run, checkout, library, spredict, wait_for};

pub const NO_PLUGIN: &str = "so jobs pass through untouched. Run spredict-build-plugin";

/// A nudge shows on every release that the plugin has predicted.
const CONFIG: &str = "mode = 'estimate'\nnudge_head_start_minutes = 600\n";

pub static DEB: LazyLock<String> = LazyLock::new(|| package("deb"));
pub static RPM: LazyLock<String> = LazyLock::new(|| package("rpm"));

static MODEL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let script = r#""$0" synthetic --jobs 3000 --until now --user alice >history && "$0" train history --output model"#;
    Command::new("sh").args(["-c", script]).arg(spredict()).current_dir(&folder).succeed();
    fs::read(folder.path().join("model")).unwrap()
});

/// Packs the build under test; `make packages` runs the same script on a portable build.
fn package(kind: &str) -> String {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(kind);
    let _ = fs::remove_dir_all(&folder);
    let mut build = Command::new(checkout().join(format!("packaging/{kind}/build")));
    build.env("XZ_LEVEL", "0").args([spredict(), library(), folder.clone()]).succeed();
    fs::read_dir(folder).unwrap().next().unwrap().unwrap().path().display().to_string()
}

/// A cluster with neither spredict nor a running controller.
pub fn bare(release: &Release) -> Cluster {
    let cluster = Cluster::of(release).without_controller().start();
    // The machine's own triggers and path filters have nothing to do with us.
    cluster.root().sh(": >/var/lib/dpkg/triggers/File; rm -f /etc/dpkg/dpkg.cfg.d/*");
    cluster
}

/// Names the plugin in slurm.conf and starts the controller with a model in place.
pub fn enable(cluster: &Cluster) {
    cluster.write("etc/spredict.toml", CONFIG);
    cluster.set_conf("JobSubmitPlugins=spredict");
    cluster.start("slurmctld");
    let model = cluster.write("model", &*MODEL);
    cluster.slurm().sh(&format!(
        "install -D -m 600 {model} $SPREDICT_CLUSTER/state/spredict/model; PATH=$PATH:/usr/local/bin spredict facts"
    ));
}

/// A job whose name has a history of short runs.
pub fn submit(cluster: &Cluster) -> Job<'_> {
    cluster.user("alice").sbatch(&["-J", "steady_7", "-t", "60", "--hold", "--wrap", "true"])
}

pub fn is_nudged(job: &Job) -> bool {
    job.field("AdminComment").contains("site_factor=")
}

/// The plugin reads its files in the background, so the first jobs may pass untouched.
#[track_caller]
pub fn assert_predicts(cluster: &Cluster) -> Job<'_> {
    let job = wait_for("a job to be nudged", || Some(submit(cluster)).filter(is_nudged));
    let log = cluster.log("slurmctld");
    let prediction = log.lines().rfind(|line| line.contains("predicted:")).unwrap();
    assert!(prediction.contains(" history=") && !prediction.contains(" history=0 "), "{prediction}");
    job
}

/// The loader has said that it has no plugin, and a job runs as under Slurm alone.
#[track_caller]
pub fn assert_passes_through(cluster: &Cluster) {
    cluster.wait_for_log("slurmctld", NO_PLUGIN);
    let job = submit(cluster);
    assert_eq!(job.field("AdminComment"), "");
    assert_runs(cluster, &job);
}

#[track_caller]
pub fn assert_runs(cluster: &Cluster, job: &Job) {
    cluster.user("alice").run("scontrol", &["release", job.id()]);
    job.wait_for_state("COMPLETED");
}
