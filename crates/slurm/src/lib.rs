//! Runs Slurm's commands with timeouts, and parses what they print. `run` and `gather` run; the rest only parses.

mod accounting;
pub mod conf_lines;
mod gather;
mod locate;
mod records;
mod run;
mod settings;

pub use locate::slurm_user;
pub use run::{Finished, Slurm, SlurmError};
pub use settings::SlurmSettings;

/// Output that is not as any known version of Slurm prints it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read {what} in Slurm's output: {text:?}")]
pub struct ParseError {
    what: &'static str,
    text: String,
}

impl ParseError {
    fn new(what: &'static str, text: &str) -> Self {
        Self { what, text: text.chars().take(200).collect() }
    }
}

fn parse<T: std::str::FromStr>(what: &'static str, text: &str) -> Result<T, ParseError> {
    text.parse().map_err(|_| ParseError::new(what, text))
}

/// Whether a comma-separated list of flags has this one.
fn has_flag(flags: &str, flag: &str) -> bool {
    flags.split(',').any(|given| given.eq_ignore_ascii_case(flag))
}
