//! `spredict facts`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::Serialize;
use spredict::controller::Facts;
use spredict_slurm::Slurm;

use super::site_config;
use crate::output::{Format, check_output};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them [default: where spredict.toml has the plugin look]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let slurm = Slurm::default();
        let facts = slurm.facts().context("cannot gather the cluster's facts")?;
        let slurm_uid = slurm.user()?;
        let path = match self.output {
            Some(path) => path,
            None => {
                let state = slurm.state_dir(&site_config(&slurm)?.unwrap_or_default())?;
                state.create(slurm_uid).with_context(|| format!("cannot create {}", state.root().display()))?;
                state.facts().to_owned()
            }
        };
        check_output(&path, &[])?;
        facts.save(&path, slurm_uid).with_context(|| format!("cannot write {}", path.display()))?;
        self.format.print(&Written { path: &path, facts: &facts })
    }
}

#[derive(Serialize)]
struct Written<'a> {
    path: &'a Path,
    facts: &'a Facts,
}

impl fmt::Display for Written<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, facts } = self;
        writeln!(f, "Wrote {} for Slurm {}.", path.display(), facts.scheduler.version)?;
        writeln!(f, "  partitions    {}", facts.partitions.len())?;
        writeln!(f, "  reservations  {}", facts.reservations.len())?;
        writeln!(f, "  users         {}", facts.user_names.len())?;
        writeln!(f, "  QOS           {}", facts.accounting.as_ref().map_or(0, |accounting| accounting.qos.len()))
    }
}
