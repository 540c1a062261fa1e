//! Running a command to its end.

use std::process::{Command, ExitStatus};

/// What a finished command printed.
#[derive(Debug)]
pub struct Output {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Shorthands on [`Command`].
pub trait Run {
    /// Runs the command, whatever comes of it.
    fn attempt(&mut self) -> Output;

    /// Runs the command, which must succeed.
    fn succeed(&mut self) -> Output;
}

impl Run for Command {
    #[track_caller]
    fn attempt(&mut self) -> Output {
        let output = self.output().unwrap_or_else(|error| panic!("cannot run {self:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output { status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    fn succeed(&mut self) -> Output {
        let output = self.attempt();
        let Output { status, stdout, stderr } = &output;
        let words: Vec<_> = self.get_args().collect();
        assert!(status.success(), "{:?} {words:?} ended with {status}\n{stdout}{stderr}", self.get_program());
        output
    }
}
