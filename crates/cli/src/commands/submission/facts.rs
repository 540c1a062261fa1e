//! `spredict facts`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::Context;
use serde::Serialize;
use spredict::controller::Facts;
use spredict::private_file::HeldFolder;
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
        // The plugin distrusts facts from the second in which a partition changed, as one may have just now.
        let into_second = SystemTime::now().duration_since(UNIX_EPOCH)?.subsec_nanos();
        std::thread::sleep(Duration::from_secs(1) - Duration::from_nanos(into_second.into()));
        let facts = slurm.facts().context("cannot gather the cluster's facts")?;
        let slurm_uid = slurm.user()?;
        let (path, held) = match self.output {
            Some(path) => (path, None),
            None => {
                let state = slurm.state_dir(&site_config(&slurm)?.unwrap_or_default())?;
                state.create(slurm_uid).with_context(|| format!("cannot create {}", state.root().display()))?;
                let folder =
                    HeldFolder::open(state.root()).with_context(|| format!("cannot use {}", state.root().display()))?;
                let name = state.facts().strip_prefix(state.root()).ok();
                (state.facts().to_owned(), name.map(|name| (folder.path().join(name), folder)))
            }
        };
        check_output(&path, &[])?;
        let target = held.as_ref().map_or(&path, |(inside, _folder)| inside);
        facts.save(target, slurm_uid).with_context(|| format!("cannot write {}", path.display()))?;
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
