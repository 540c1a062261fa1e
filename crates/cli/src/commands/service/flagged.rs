//! `spredict flagged`, with the filters of `squeue`.

use spredict::JobId;
use spredict_history::slurm_text::{Ids, ids};
use spredict_service::Site;
use spredict_service::flagged::{Filter, Flagged, State};

use crate::output::Format;

#[derive(clap::Args)]
pub struct Args {
    /// Only these users' jobs; each filter takes a comma-separated list
    #[arg(short, long, alias = "users", value_delimiter = ',')]
    user: Vec<String>,
    /// Only jobs in these accounts
    #[arg(short = 'A', long, alias = "accounts", value_delimiter = ',')]
    account: Vec<String>,
    /// Only jobs in these partitions
    #[arg(short, long, alias = "partitions", value_delimiter = ',')]
    partition: Vec<String>,
    /// Only jobs with these QOS
    #[arg(short, long, value_delimiter = ',')]
    qos: Vec<String>,
    /// Only jobs with these names
    #[arg(short, long, value_delimiter = ',')]
    name: Vec<String>,
    /// Only these jobs, such as 17 or 18_2
    #[arg(short, long, value_delimiter = ',', value_parser = job_id)]
    jobs: Vec<JobId>,
    /// Only jobs in these states: PENDING (PD), RUNNING (R) or all
    #[arg(short = 't', long, value_delimiter = ',', value_parser = states)]
    states: Vec<&'static [State]>,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { user, account, partition, qos, name, jobs, states, format } = self;
        let states = states.concat();
        let filter = Filter { users: user, accounts: account, partitions: partition, qos, names: name, jobs, states };
        format.print(&Flagged::find(&Site::find()?, &filter)?)
    }
}

fn job_id(text: &str) -> Result<JobId, &'static str> {
    match ids(text.trim().as_bytes()) {
        Some(Ids::One(id)) => Ok(id),
        _ => Err("expected a job id such as 17, 18_2 or 19+1"),
    }
}

fn states(text: &str) -> Result<&'static [State], &'static str> {
    match text.trim().to_uppercase().as_str() {
        "PD" | "PENDING" => Ok(&[State::Pending]),
        "R" | "RUNNING" => Ok(&[State::Running]),
        "ALL" => Ok(&[State::Pending, State::Running]),
        _ => Err("expected PENDING (PD), RUNNING (R) or all"),
    }
}
