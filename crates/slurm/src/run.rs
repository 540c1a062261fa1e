//! Running one command.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use crate::ParseError;

/// Variables that would change what the commands select or how they print it.
const UNWANTED_VARIABLES: [&str; 5] = ["SACCT", "SCONTROL_", "SINFO_", "SQUEUE_", "SLURM_CLUSTERS"];

/// The local cluster, reached through the commands on the path. They print times as Unix times.
#[derive(Clone, Debug)]
pub struct Slurm {
    /// For each command.
    pub timeout: Duration,
    /// In place of `$SLURM_CONF`.
    pub conf: Option<PathBuf>,
    /// Further variables for each command.
    pub env: Vec<(&'static str, &'static str)>,
}

impl Default for Slurm {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(30), conf: None, env: Vec::new() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SlurmError {
    #[error("cannot run {program}: {cause}")]
    NotRun { program: String, cause: io::Error },
    #[error("{program} gave no answer within {} s", timeout.as_secs())]
    TimedOut { program: String, timeout: Duration },
    #[error("{program} failed ({status}): {}", output.escape_debug())]
    Failed { program: String, status: ExitStatus, output: String },
    #[error(transparent)]
    Parse(#[from] ParseError),
}

/// A command that has ended, well or not.
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Slurm {
    /// The standard output of a command that succeeds in time. Bytes that are not UTF-8 are replaced.
    pub fn run(&self, program: &str, arguments: &[impl AsRef<OsStr>]) -> Result<String, SlurmError> {
        Ok(String::from_utf8_lossy(&self.output(program, arguments)?.stdout).into_owned())
    }

    /// Both outputs of a command that succeeds in time.
    pub fn output(&self, program: &str, arguments: &[impl AsRef<OsStr>]) -> Result<Finished, SlurmError> {
        let finished = self.attempt(program, arguments)?;
        if finished.status.success() {
            return Ok(finished);
        }
        let Finished { status, stdout, stderr } = finished;
        let output = String::from_utf8_lossy(if stderr.is_empty() { &stdout } else { &stderr });
        let output = output.lines().take(3).collect::<Vec<_>>().join("; ");
        Err(SlurmError::Failed { program: program.to_owned(), status, output })
    }

    /// Runs a command, whose exit status is left to the caller.
    pub fn attempt(&self, program: &str, arguments: &[impl AsRef<OsStr>]) -> Result<Finished, SlurmError> {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        for (name, _) in std::env::vars_os() {
            if UNWANTED_VARIABLES.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
                command.env_remove(name);
            }
        }
        command.env("SLURM_TIME_FORMAT", "%s").envs(self.conf.iter().map(|conf| ("SLURM_CONF", conf)));
        finish_within(command.envs(self.env.iter().copied()), self.timeout)
            .map_err(|cause| SlurmError::NotRun { program: program.to_owned(), cause })?
            .ok_or_else(|| SlurmError::TimedOut { program: program.to_owned(), timeout: self.timeout })
    }
}

/// Slurm's commands close their output only by exiting, so the timeout is on reading it.
fn finish_within(command: &mut Command, timeout: Duration) -> io::Result<Option<Finished>> {
    let mut child = command.spawn()?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let (send, receive) = mpsc::channel();
    std::thread::spawn(move || {
        let errors = std::thread::spawn(|| read_all(stderr));
        send.send(read_all(stdout).and_then(|stdout| Ok((stdout, errors.join().expect("reading does not panic")?))))
    });
    let output = receive.recv_timeout(timeout).ok();
    if output.is_none() {
        child.kill()?;
    }
    let status = child.wait()?;
    Ok(output.transpose()?.map(|(stdout, stderr)| Finished { status, stdout, stderr }))
}

fn read_all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.expect("it is piped").read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hanging_command_is_ended() {
        let slurm = Slurm { timeout: Duration::from_millis(50), ..Slurm::default() };
        assert!(matches!(slurm.run("sleep", &["1000"]), Err(SlurmError::TimedOut { .. })));
    }

    #[test]
    fn output_larger_than_a_pipe_is_read_whole() {
        let output = Slurm::default().run("sh", &["-c", "seq 100000 >&2; seq 100000"]).unwrap();
        assert_eq!(output.lines().count(), 100_000);
    }

    #[test]
    fn a_failure_says_what_the_command_said() {
        let error = Slurm::default().run("sh", &["-c", "echo no controller >&2; exit 3"]).unwrap_err();
        assert_eq!(error.to_string(), "sh failed (exit status: 3): no controller");
    }
}
