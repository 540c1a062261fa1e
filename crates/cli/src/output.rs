//! How commands print: text or JSON on standard output, progress on a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

#[derive(clap::Args)]
pub struct Format {
    /// Print JSON instead of text
    #[arg(long)]
    pub json: bool,
}

impl Format {
    pub fn print(&self, report: &(impl Serialize + Display)) -> anyhow::Result<()> {
        let text = if self.json { serde_json::to_string_pretty(report)? } else { report.to_string() };
        Ok(writeln!(io::stdout(), "{}", text.trim_end())?)
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic if that is closed or full.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A line on standard error that names the current stage. It shows only on a terminal and goes when dropped.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Self {
        let style = ProgressStyle::with_template("{spinner} [{elapsed}] {msg}").expect("the template is valid");
        let bar = ProgressBar::new_spinner().with_style(style);
        bar.enable_steady_tick(Duration::from_millis(120));
        Self(bar)
    }

    pub fn stage(&self, stage: &str) {
        self.0.set_message(stage.to_owned());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// True if the reader went away, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|io| io.kind() == io::ErrorKind::BrokenPipe)
}

/// Refuses, before any long work, an output file that is `-`, has no folder or would replace one of the `inputs`.
pub fn check_output(output: &Path, inputs: &[PathBuf]) -> anyhow::Result<()> {
    ensure!(output != Path::new("-"), "cannot write -: this option takes a file's name, not standard output");
    let (shown, whole) = (output.display(), std::path::absolute(output)?);
    ensure!(whole.parent().is_some_and(Path::is_dir), "cannot write {shown}: its folder does not exist");
    ensure!(!whole.is_dir(), "cannot write {shown}: it is a folder");
    let is_input = |output| inputs.iter().flat_map(|input| input.canonicalize()).any(|input| input == output);
    ensure!(!output.canonicalize().is_ok_and(is_input), "cannot write {shown}: it is also an input");
    Ok(())
}
