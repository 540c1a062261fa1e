//! Running commands in a cluster as one of its users.

use std::ffi::OsStr;
use std::process::Command;

use crate::cluster::Cluster;
use crate::job::Job;
use crate::output::Run;
use crate::paths::script;
use crate::process::Process;

/// Commands run in the user's home, `home/NAME` in the cluster's folder.
#[derive(Clone, Copy)]
pub struct User<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) name: &'a str,
}

impl<'a> User<'a> {
    /// A command to add arguments and variables to. Finish it with [`Run`].
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = script("enter");
        command.arg(self.cluster.path("")).arg(self.name).arg(program);
        command
    }

    /// Runs a command, which must succeed, and returns its standard output, trimmed.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &[&str]) -> String {
        self.command(program).args(arguments).succeed().stdout.trim().to_owned()
    }

    /// Like [`Self::run`], for a Bash script that stops at its first failure.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.run("bash", &["-eo", "pipefail", "-c", script])
    }

    /// Starts a command in the background. `name` is its name for [`Cluster::log`], [`Cluster::signal`] and the like.
    pub fn spawn(&self, name: &str, program: &str, arguments: &[&str]) -> Process<'a> {
        Process::start(*self, name, program, arguments)
    }

    /// Submits a job, which must be accepted.
    #[track_caller]
    pub fn sbatch(&self, arguments: &[&str]) -> Job<'a> {
        self.sbatch_with_message(arguments).0
    }

    /// Also returns what sbatch printed on standard error.
    #[track_caller]
    pub fn sbatch_with_message(&self, arguments: &[&str]) -> (Job<'a>, String) {
        let output = self.command("sbatch").arg("--parsable").args(arguments).succeed();
        (self.cluster.job(output.stdout.trim()), output.stderr)
    }

    pub fn uid(&self) -> u32 {
        self.run("id", &["-u"]).parse().expect("a uid is a number")
    }
}
