//! A cluster whose plugin has a configuration, facts and the tests' model.

use std::ops::Deref;

use spredict_testbed::{Builder, Cluster, Job, wait_for, wait_until};

use crate::model;

pub const SOFT_LIMITS: &str = "SchedulerParameters=bf_interval=1,sched_interval=1,time_min_as_soft_limit";
pub const MODEL: &str = "state/spredict/model";

pub struct Site(Cluster);

/// A job, with what its user was told and what the plugin logged.
pub struct Submitted<'a> {
    pub job: Job<'a>,
    pub message: String,
    pub logged: String,
}

impl Deref for Site {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.0
    }
}

impl Site {
    pub fn start(cluster: Builder, config: &str) -> Self {
        let site = Self(cluster.plugin().file("spredict.toml", config).start());
        site.refresh_facts();
        model::save(&site.path(MODEL), Some(site.slurm().uid()));
        site.wait_for_log("slurmctld", "spredict: loaded the model");
        site
    }

    pub fn count_in_log(&self, text: &str) -> usize {
        self.log("slurmctld").matches(text).count()
    }

    /// Returns when `action` has led the controller to log `text` once more.
    #[track_caller]
    pub fn expect_log(&self, text: &str, action: impl FnOnce()) {
        let before = self.count_in_log(text);
        action();
        wait_until(&format!("slurmctld to log {text:?}"), || self.count_in_log(text) > before);
    }

    /// Returns when it is in force, and with it every file that was written before.
    pub fn configure(&self, config: &str) {
        self.expect_log("spredict: loaded the configuration", || drop(self.write("etc/spredict.toml", config)));
    }

    pub fn refresh_facts(&self) {
        self.root().run("spredict", &["facts"]);
        self.configure(&std::fs::read_to_string(self.path("etc/spredict.toml")).expect("it is there"));
    }

    /// Applies a line of slurm.conf.
    pub fn restart_with(&self, line: &str) {
        self.set_conf(line);
        self.expect_log("spredict: loaded the model", || self.restart("slurmctld"));
    }

    /// Queues a held job. `options` are split at spaces.
    #[track_caller]
    pub fn hold<'a>(&'a self, user: &'a str, options: &str) -> (Job<'a>, String) {
        let options: Vec<_> = ["--hold"].into_iter().chain(options.split_whitespace()).chain(["--wrap=true"]).collect();
        self.user(user).sbatch_with_message(&options)
    }

    /// As [`Self::hold`], for a job that the plugin predicts.
    #[track_caller]
    pub fn submit<'a>(&'a self, user: &'a str, options: &str) -> Submitted<'a> {
        let ((job, message), logged) = self.logged(|| self.hold(user, options));
        Submitted { job, message, logged }
    }

    /// What `submit` returns, and the plugin's line about its first job.
    #[track_caller]
    pub fn logged<T>(&self, submit: impl FnOnce() -> T) -> (T, String) {
        let lines = || {
            self.log("slurmctld")
                .lines()
                .filter(|line| line.contains(" runtime_s="))
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let before = lines().len();
        (submit(), wait_for("the plugin to log the job", || lines().into_iter().nth(before)))
    }

    /// `spredict predict --json`, run on the cluster.
    pub fn predict(&self, user: &str, options: &str) -> serde_json::Value {
        let output = self.slurm().sh(&format!("spredict predict --json --user {user} {options}"));
        serde_json::from_str(&output).expect("it is JSON")
    }
}

impl Submitted<'_> {
    #[track_caller]
    pub fn assert_logged(&self, text: &str) {
        assert!(self.logged.contains(text), "{text:?} is not in {}", self.logged);
    }
}

/// The value of `key=` in one of the plugin's log lines, without its quotes.
#[track_caller]
pub fn value<'a>(line: &'a str, key: &str) -> &'a str {
    let (_, rest) = line.split_once(&format!(" {key}=")).unwrap_or_else(|| panic!("no {key} in {line}"));
    rest.split([' ', ';']).next().unwrap_or_default().trim_matches('"')
}

/// Asserts that the job has this limit and nothing of ours.
#[track_caller]
pub fn assert_untouched(job: &Job, limit: &str) {
    assert_eq!(["TimeLimit", "TimeMin", "AdminComment"].map(|name| job.field(name)), [limit, "N/A", ""]);
}
