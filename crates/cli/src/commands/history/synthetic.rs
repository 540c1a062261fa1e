//! `spredict synthetic`.

use std::io;

use spredict::Timestamp;
use spredict_history::{Synthetic, TimeError, Zone, write_sacct};

use crate::output::note;

#[derive(clap::Args)]
pub struct Args {
    /// How many jobs
    #[arg(long, value_name = "N", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..=20_000_000))]
    jobs: u32,
    /// The same seed gives the same history
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// When the history ends: a time, or `now` [default: 2025-01-01T00:00:00Z]
    #[arg(long, value_name = "TIME", value_parser = local_time)]
    until: Option<Timestamp>,
    /// Who submits the `steady`, `crash` and `overrun` jobs
    #[arg(long, value_name = "NAME", default_value = Synthetic::DEFAULT_USER)]
    user: String,
}

fn local_time(text: &str) -> Result<Timestamp, TimeError> {
    Zone::default().parse_time(text)
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let until = self.until.unwrap_or(Synthetic::DEFAULT_END);
        let site = Synthetic { jobs: self.jobs as usize, seed: self.seed, until, user: self.user }.generate();
        write_sacct(&site.history, io::stdout().lock())?;
        note(format_args!("{} synthetic jobs, queued on a machine of {} CPUs", self.jobs, site.cpus));
        Ok(())
    }
}
