//! A running cluster: its files and daemons.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;

use tempfile::TempDir;

use crate::builder::Builder;
use crate::job::Job;
use crate::output::Run;
use crate::paths::checkout;
use crate::release::Release;
use crate::user::User;
use crate::wait::wait_until;

const LOG_LINES_SHOWN: usize = 30;

/// Ends, and is removed, when dropped. Its daemons are named `slurmctld`, `slurmdbd`, `mariadbd`, `munged`, `node1`, ...
pub struct Cluster {
    pub(crate) release: Release,
    pub(crate) folder: TempDir,
    pub(crate) supervisor: Child,
}

impl Cluster {
    pub fn of(release: &Release) -> Builder {
        Builder::new(release)
    }

    pub fn release(&self) -> &Release {
        &self.release
    }

    pub fn user<'a>(&'a self, name: &'a str) -> User<'a> {
        User { cluster: self, name }
    }

    pub fn root(&self) -> User<'_> {
        self.user("root")
    }

    /// SlurmUser.
    pub fn slurm(&self) -> User<'_> {
        self.user("slurm")
    }

    /// A job by its id, such as `7`, `7_2` or `7+1`.
    pub fn job(&self, id: impl ToString) -> Job<'_> {
        Job { cluster: self, id: id.to_string() }
    }

    /// A path in the cluster's folder, which is the same inside and outside, and which every user can read:
    ///
    /// - `etc/` is `/etc/slurm`, and `spredict/` is `/var/lib/spredict`, which `slurm` owns;
    /// - `state/` is StateSaveLocation;
    /// - `bin/spredict`, `lib/libspredict.so.0` and `plugins/` are copies that a test may spoil;
    /// - `env/DAEMON` may hold `NAME=value` lines for that daemon's next start.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// How this process reaches a path as the cluster sees it, with its private `/usr`, `/etc`, `/var` and `/run`.
    pub fn inside(&self, absolute: impl AsRef<Path>) -> PathBuf {
        let init = fs::read_to_string(self.path("init.pid")).expect("the cluster has started");
        format!("/proc/{}/root{}", init.trim(), absolute.as_ref().display()).into()
    }

    /// Writes a file in the cluster's folder, atomically, and returns its path for use in commands.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        let (path, draft) = (self.path(relative), self.path(format!("{relative}.draft")));
        fs::write(&draft, contents).and_then(|()| fs::rename(&draft, &path)).expect("the folder is writable");
        path.display().to_string()
    }

    /// Mounts an empty file system of this size, owned by `slurm`. Reach it through [`Self::inside`].
    pub fn small_disk(&self, absolute: impl AsRef<Path>, kib: u32) {
        let options = format!("X-mount.mkdir,size={kib}k,mode=755,uid={}", self.slurm().uid());
        self.root().command("mount").args(["-t", "tmpfs", "-o", &options, "tmpfs"]).arg(absolute.as_ref()).succeed();
    }

    /// Replaces the lines of slurm.conf that have this line's key. It takes a reconfigure or a restart to apply.
    pub fn set_conf(&self, line: &str) {
        let (key, _) = line.split_once('=').expect("the line is KEY=VALUE");
        self.remove_conf(key);
        self.edit_conf(|conf| format!("{conf}{line}\n"));
    }

    /// Removes the lines of slurm.conf that have this key.
    pub fn remove_conf(&self, key: &str) {
        let has_key = |line: &str| line.split('=').next().is_some_and(|start| start.eq_ignore_ascii_case(key));
        self.edit_conf(|conf| conf.split_inclusive('\n').filter(|line| !has_key(line)).collect());
    }

    fn edit_conf(&self, edit: impl FnOnce(&str) -> String) {
        let conf = fs::read_to_string(self.path("etc/slurm.conf")).expect("slurm.conf is there");
        self.write("etc/slurm.conf", edit(&conf));
    }

    /// `scontrol reconfigure`; returns when the controller answers again.
    pub fn reconfigure(&self) {
        self.root().run("scontrol", &["reconfigure"]);
        wait_until("slurmctld to answer", || self.controller_is_up());
    }

    pub fn controller_is_up(&self) -> bool {
        self.root().command("scontrol").arg("ping").attempt().stdout.contains(" UP")
    }

    #[track_caller]
    fn control(&self, words: &[&str]) {
        self.root().command(checkout().join("scripts/cluster")).args(words).succeed();
    }

    /// Starts a daemon, and returns when it answers.
    #[track_caller]
    pub fn start(&self, daemon: &str) {
        self.control(&["start", daemon]);
    }

    /// Stops a daemon cleanly, and returns when it is gone.
    #[track_caller]
    pub fn stop(&self, daemon: &str) {
        self.control(&["stop", daemon]);
    }

    #[track_caller]
    pub fn restart(&self, daemon: &str) {
        self.stop(daemon);
        self.start(daemon);
    }

    /// Sends `STOP`, `CONT`, `KILL`, ... to a daemon. After `KILL` it returns when the daemon is gone.
    #[track_caller]
    pub fn signal(&self, daemon: &str, signal: &str) {
        self.control(&["signal", daemon, signal]);
    }

    /// The daemon's process id inside the cluster.
    pub fn pid(&self, daemon: &str) -> u32 {
        let pid = fs::read_to_string(self.path("pid").join(daemon)).expect("the daemon has been started");
        pid.trim().parse().expect("a process id is a number")
    }

    /// The daemon's resident memory.
    pub fn resident_kib(&self, daemon: &str) -> u64 {
        let status = fs::read_to_string(self.inside(format!("/proc/{}/status", self.pid(daemon)))).expect("it runs");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("Linux reports it");
        line.trim_end_matches("kB").trim().parse().expect("it is a number")
    }

    /// All that the daemon has logged, across restarts.
    pub fn log(&self, daemon: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(format!("log/{daemon}.log"))).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn wait_for_log(&self, daemon: &str, text: &str) {
        wait_until(&format!("{daemon} to log {text:?}"), || self.log(daemon).contains(text));
    }

    fn print_log_ends(&self) {
        for entry in fs::read_dir(self.path("log")).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().trim_end_matches(".log").to_owned();
            if matches!(&*name, "munged" | "mariadbd" | "sacctmgr") {
                continue;
            }
            let log = self.log(&name);
            let end: Vec<_> = log.lines().skip(log.lines().count().saturating_sub(LOG_LINES_SHOWN)).collect();
            eprintln!("--- {name} on Slurm {}\n{}", self.release.name(), end.join("\n"));
        }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.print_log_ends();
        }
        // `wait` closes the supervisor's standard input first.
        let _ = self.supervisor.wait();
    }
}
