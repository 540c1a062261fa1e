//! Commands about single submissions, and what the plugin needs to judge them.

mod facts;
mod predict;
mod sbatch_options;

use std::io::ErrorKind;

use anyhow::Context;
use spredict::controller::{Config, ConfigError};
use spredict_slurm::Slurm;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Predict one job's runtime and failure, and show the past jobs behind the answer
    Predict(Box<predict::Args>),
    /// Write the cluster's limits, reservations and user names to the file that the plugin reads
    Facts(facts::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Predict(args) => args.run(),
            Self::Facts(args) => args.run(),
        }
    }
}

/// This machine's spredict.toml, if it has one.
fn site_config(slurm: &Slurm) -> anyhow::Result<Option<Config>> {
    let path = slurm.config_path();
    match Config::load(&path) {
        Err(ConfigError::Read(error)) if error.kind() == ErrorKind::NotFound => Ok(None),
        loaded => loaded.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}
