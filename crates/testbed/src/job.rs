//! A job, as the controller and accounting report it.

use std::fmt;

use crate::cluster::Cluster;
use crate::wait::wait_until;

/// Fields that stand alone on a line of `scontrol show job`, and may hold spaces.
const FREE_TEXT: [&str; 6] = ["AdminComment", "SystemComment", "Comment", "JobName", "WorkDir", "Command"];

const FINAL_STATES: [&str; 7] =
    ["COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "NODE_FAIL", "DEADLINE", "OUT_OF_MEMORY"];

/// Displays as its id.
#[derive(Clone)]
pub struct Job<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) id: String,
}

impl Job<'_> {
    pub fn id(&self) -> &str {
        &self.id
    }

    /// `scontrol show job`.
    #[track_caller]
    pub fn show(&self) -> String {
        self.cluster.root().run("scontrol", &["show", "job", &self.id])
    }

    /// A field of `scontrol show job`, such as `TimeMin`; empty if absent. Of an array, that of the first record.
    #[track_caller]
    pub fn field(&self, name: &str) -> String {
        let (shown, key) = (self.show(), format!(" {name}="));
        let Some((_, rest)) = shown.split_once(&key) else { return String::new() };
        let ends: &[char] = if FREE_TEXT.contains(&name) { &['\n'] } else { &['\n', ' '] };
        rest.split(ends).next().unwrap_or_default().trim_end().to_owned()
    }

    #[track_caller]
    pub fn state(&self) -> String {
        self.field("JobState")
    }

    /// Fails at once if the job ends in another state.
    #[track_caller]
    pub fn wait_for_state(&self, wanted: &str) {
        wait_until(&format!("job {self} to be {wanted}"), || {
            let state = self.state();
            assert!(state == wanted || !FINAL_STATES.contains(&&*state), "job {self} is {state}, not {wanted}");
            state == wanted
        });
    }

    /// `sacct`'s columns for the job, such as `State,Timelimit`, separated by `|`; empty until slurmdbd has heard of it.
    #[track_caller]
    pub fn sacct(&self, columns: &str) -> String {
        self.cluster.root().run("sacct", &["-nPX", "-j", &self.id, "-o", columns])
    }

    #[track_caller]
    pub fn cancel(&self) {
        self.cluster.root().run("scancel", &[&self.id]);
    }
}

impl fmt::Display for Job<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.id)
    }
}
