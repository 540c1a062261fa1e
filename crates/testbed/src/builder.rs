//! Describes a cluster and starts it.

use std::ffi::OsString;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::cluster::Cluster;
use crate::paths::{library, script, spredict};
use crate::release::Release;

/// A cluster to be. By default: `node1` with 4 CPUs and 64,000 MiB, the partition `main` (DefaultTime 12 hours, MaxTime
/// 2 days), the users `alice` and `bob`, backfill every second, multifactor priority and no accounting.
#[must_use]
pub struct Builder {
    release: Release,
    options: Vec<OsString>,
    files: Vec<(String, Vec<u8>)>,
}

impl Builder {
    pub(crate) fn new(release: &Release) -> Self {
        Self { release: release.clone(), options: Vec::new(), files: Vec::new() }
    }

    fn flag(mut self, name: &str) -> Self {
        self.options.push(name.into());
        self
    }

    fn option(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.options.extend([name.into(), value.into()]);
        self
    }

    /// These users in place of the default ones, with uids from 2001. `root` and `slurm` always exist.
    pub fn users(self, names: &[&str]) -> Self {
        names.iter().fold(self, |builder, name| builder.option("--user", name))
    }

    pub fn nodes(self, count: u32) -> Self {
        self.option("--nodes", count.to_string())
    }

    /// CPUs per node.
    pub fn cpus(self, count: u32) -> Self {
        self.option("--cpus", count.to_string())
    }

    /// Memory per node.
    pub fn memory(self, mib: u64) -> Self {
        self.option("--memory", mib.to_string())
    }

    /// Fake GPUs of type `a100` per node.
    pub fn gpus(self, count: u32) -> Self {
        self.option("--gpus", count.to_string())
    }

    /// Starts MariaDB and slurmdbd, with every user in the account `science`.
    pub fn accounting(self) -> Self {
        self.flag("--accounting")
    }

    /// Adds a line to slurm.conf, in place of any default with the same key (`PartitionName` too).
    pub fn conf(self, line: &str) -> Self {
        self.option("--conf", line)
    }

    /// Puts a file beside slurm.conf, in `/etc/slurm`, before any daemon starts.
    pub fn file(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.files.push((name.to_owned(), contents.as_ref().to_owned()));
        self
    }

    /// Loads `job_submit/lua` with this script, ahead of our plugin.
    pub fn lua(self, script: &str) -> Self {
        self.file("job_submit.lua", script)
    }

    /// Puts `spredict` on the path.
    pub fn command(self) -> Self {
        self.option("--command", spredict())
    }

    /// Builds and loads the plugin, and puts `spredict` on the path.
    pub fn plugin(self) -> Self {
        self.command().option("--plugin", library())
    }

    /// Leaves slurmctld to [`Cluster::start`], so that files can be prepared first.
    pub fn without_controller(self) -> Self {
        self.flag("--no-controller")
    }

    /// Returns when the nodes are ready for jobs.
    pub fn start(self) -> Cluster {
        let folder = tempfile::Builder::new().prefix("spredict-cluster.").tempdir_in("/tmp").expect("/tmp is writable");
        let etc = folder.path().join("etc");
        fs::create_dir(&etc).expect("the folder is new");
        for (name, contents) in &self.files {
            fs::write(etc.join(name), contents).expect("the folder is writable");
        }
        // The cluster lives until its standard input closes, which the kernel sees to however this process ends.
        let mut supervisor = script("run")
            .args(["--outlive-thread", "--slurm", &self.release.name(), "--folder"])
            .arg(folder.path())
            .args(&self.options)
            .args(["--", "sh", "-c", "echo ready; exec cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("scripts/cluster runs");
        let mut answer = String::new();
        let stdout = supervisor.stdout.take().expect("it is piped");
        BufReader::new(stdout).read_line(&mut answer).expect("the answer is text");
        let cluster = Cluster { release: self.release, folder, supervisor };
        assert_eq!(answer, "ready\n", "the cluster did not start; see standard error");
        cluster
    }
}
