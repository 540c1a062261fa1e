//! `spredict predict`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde::Serialize;
use spredict::controller::{Facts, Job, Submission, TimeLimit};
use spredict::live::{Feed, StateDir};
use spredict::{FailurePrediction, JobRequest, Mebibytes, Minutes, Model, PastJob, RuntimePrediction, Timestamp};
use spredict_history::Zone;
use spredict_slurm::Slurm;

use super::sbatch_options::SbatchOptions;
use super::site_config;
use crate::output::{Format, note};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Args {
    /// The model [default: the plugin's, with the latest jobs]
    #[arg(long)]
    model: Option<PathBuf>,
    /// Whose job it is
    #[arg(short, long, visible_alias = "uid", env = "USER")]
    user: String,
    /// The cluster's defaults, from `spredict facts` [default: the plugin's, if there are any]
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    /// The whole command line, as sacct shows it in SubmitLine; it counts if the history had that column
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    submit_line: OsString,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    job: SbatchOptions,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let slurm = Slurm::default();
        let config = site_config(&slurm)?;
        let state = match config.as_ref().map(|config| slurm.state_dir(config)).transpose() {
            Err(error) if self.model.is_some() => {
                note(format_args!("spredict: cannot find the plugin's files, so going without them: {error}"));
                None
            }
            found => found.context("cannot find the plugin's files")?,
        };
        let model = self.model(state.as_ref())?;
        let facts = match self.facts.as_deref().or(state.as_ref().map(StateDir::facts).filter(|path| path.exists())) {
            Some(path) => Facts::load(path).with_context(|| format!("cannot read {}", path.display()))?,
            None => Facts::default(),
        };
        let work_dir = self.job.work_dir().context("cannot find the working directory")?;
        let submission = Submission {
            user: self.user.parse().ok().and_then(|uid| facts.user_name(uid)).unwrap_or(&self.user),
            work_dir: work_dir.as_os_str().as_bytes(),
            submit_line: self.submit_line.as_bytes(),
            ..self.job.submission()
        };
        let job = Job::new(submission, &facts);
        let request = job.request();
        let prediction = model.predict(&request, Timestamp::now());
        let plan = prediction.runtime.plan_at(config.unwrap_or_default().settings(job.partition).plan_quantile);
        self.format.print(&Answer {
            request: Request::of(&request),
            runtime: RuntimePrediction { plan, ..prediction.runtime },
            failure: prediction.failure,
            reason_text: prediction.failure.reason.to_string(),
            past_jobs: model.past_jobs(&request).into_iter().map(Past::of).collect(),
        })
    }

    /// The plugin's own model comes with the events that the service has passed on since its training.
    fn model(&self, state: Option<&StateDir>) -> anyhow::Result<Model> {
        let cannot_load = |path: &Path| format!("cannot load the model {}", path.display());
        let is_same = |a: &Path, b: &Path| a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b));
        let plugins = state.filter(|state| self.model.as_ref().is_none_or(|given| is_same(given, state.model())));
        match (plugins, &self.model) {
            (Some(state), _) => Feed::current_model(state).with_context(|| cannot_load(state.model())),
            (None, Some(path)) => Model::load(path).with_context(|| cannot_load(path)),
            (None, None) => bail!("this machine has no spredict.toml, so name a model with --model"),
        }
    }
}

#[derive(Serialize)]
struct Answer<'a> {
    request: Request<'a>,
    #[serde(flatten)]
    runtime: RuntimePrediction,
    #[serde(flatten)]
    failure: FailurePrediction,
    reason_text: String,
    past_jobs: Vec<Past>,
}

/// What the model was asked, with the cluster's defaults applied.
#[derive(Serialize)]
struct Request<'a> {
    user: Cow<'a, str>,
    name: Cow<'a, str>,
    partition: Cow<'a, str>,
    account: Cow<'a, str>,
    qos: Cow<'a, str>,
    time_limit_minutes: Option<Minutes>,
    cpus: u32,
    nodes: u32,
    memory_mib: Option<Mebibytes>,
    gpus: u32,
    array_tasks: u32,
}

impl<'a> Request<'a> {
    fn of(request: &JobRequest<'a>) -> Self {
        let text = String::from_utf8_lossy;
        Self {
            user: text(request.user),
            name: text(request.name),
            partition: text(request.partition),
            account: text(request.account),
            qos: text(request.qos),
            time_limit_minutes: request.time_limit,
            cpus: request.cpus,
            nodes: request.nodes,
            memory_mib: request.memory,
            gpus: request.gpus,
            array_tasks: request.array_tasks,
        }
    }
}

#[derive(Serialize)]
struct Past {
    job_id: String,
    ended: String,
    runtime_s: spredict::Seconds,
    state: &'static str,
}

impl Past {
    fn of(job: PastJob) -> Self {
        let ended = Zone::default().format_time(job.ended);
        Self { job_id: job.job.to_string(), ended, runtime_s: job.runtime, state: job.outcome.as_str() }
    }
}

impl fmt::Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { request, runtime, failure, reason_text, past_jobs } = self;
        let Request { user, name, cpus, nodes, .. } = request;
        let limit = request.time_limit_minutes.map_or("none".into(), |limit| TimeLimit::from(limit).to_string());
        writeln!(f, "Job {name:?} of {user:?} (CPUs: {cpus}, nodes: {nodes}, limit: {limit})")?;
        writeln!(f, "  most likely runtime  {}", runtime.likely)?;
        writeln!(f, "  time to plan with    {}", runtime.plan)?;
        writeln!(f, "  safe limit           {}", runtime.limit)?;
        writeln!(f, "  similar completed    {}", runtime.history)?;
        let flag = if failure.flagged { ", flagged" } else { "" };
        writeln!(f, "  chance of failure    {:.0}%{flag} ({reason_text})", 100.0 * failure.probability)?;
        writeln!(f, "  chance of timeout    {:.0}%", 100.0 * failure.timeout_probability)?;
        if request.time_limit_minutes.is_none() {
            writeln!(f, "Give --time: without a limit, the time to plan with and the safe limit say little.")?;
        }
        if past_jobs.is_empty() {
            return writeln!(
                f,
                "No past job of this user is known, so the answer rests on the request and on the site."
            );
        }
        writeln!(f, "Past jobs, newest first:\n  {:<14} {:<19} {:>11}  State", "JobID", "End", "Elapsed")?;
        past_jobs.iter().try_for_each(|Past { job_id, ended, runtime_s, state }| {
            writeln!(f, "  {job_id:<14} {ended:<19} {:>11}  {state}", runtime_s.to_string())
        })
    }
}
