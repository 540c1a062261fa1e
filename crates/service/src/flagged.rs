//! `spredict flagged`: the unfinished jobs that are likely to fail or time out.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use serde::Serialize;
use spredict::controller::admin_comment;
use spredict::controller::policy::LIKELY_TIMEOUT;
use spredict::live::Feed;
use spredict::live::versioned::Versioned;
use spredict::{JobId, JobPart, JobRequest, Model, Prediction, Seconds};
use spredict_history::{History, Job, Printable};

use crate::guard::Ledger;
use crate::queue::{Phase, Queue, QueuedJob};
use crate::record::{Run, first_requests};
use crate::{Error, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    Pending,
    Running,
}

/// A job must match every list that is not empty.
#[derive(Default)]
pub struct Filter {
    pub users: Vec<String>,
    pub accounts: Vec<String>,
    pub partitions: Vec<String>,
    pub qos: Vec<String>,
    pub names: Vec<String>,
    /// A job's number stands for all its tasks and components.
    pub jobs: Vec<JobId>,
    pub states: Vec<State>,
}

/// Most core-hours first.
#[derive(Serialize)]
pub struct Flagged {
    pub jobs: Vec<FlaggedJob>,
    pub jobs_examined: usize,
}

/// One job, or those tasks of an array that are in one state.
#[derive(Serialize)]
pub struct FlaggedJob {
    pub job_id: String,
    pub tasks: usize,
    pub state: State,
    pub user: String,
    pub partition: String,
    pub name: String,
    pub failure_probability: f32,
    pub timeout_probability: f32,
    /// The core-hours that are expected to go into runs that fail or time out.
    pub core_hours: f64,
    pub reason: String,
    pub advice: String,
}

impl Flagged {
    pub fn find(site: &Site, filter: &Filter) -> Result<Self, Error> {
        let queue = Queue::read(&site.slurm)?;
        let model = model_without_unfinished(site, &queue)?;
        let mut groups: BTreeMap<_, Vec<&QueuedJob>> = BTreeMap::new();
        for (queued, state) in queue.jobs.iter().filter_map(|queued| Some((queued, filter.admits(&queue, queued)?))) {
            let id = queued.job.id;
            let group = if matches!(id.part, JobPart::ArrayTask(_)) { JobId::whole(id.number) } else { id };
            groups.entry((group, state)).or_default().push(queued);
        }
        // squeue shows what a running job was given; the journal has what it asked for.
        let wanted: HashSet<_> = groups.values().map(|tasks| tasks[0].job.id).collect();
        let (recorded, shown) = (first_requests(&site.state.journal(), |id| wanted.contains(&id))?, queue.history());
        let requests: HashMap<_, _> = requests_of(&shown).chain(requests_of(&recorded)).collect();
        let originals = Ledger::load(&site.ledger_file()).unwrap_or_default().originals();
        let judge = |(&(group, state), tasks): (&(JobId, State), &Vec<&QueuedJob>)| {
            let QueuedJob { job, admin_comment, .. } = tasks[0];
            let commented = || admin_comment::original_limit(admin_comment, job.time_limit);
            let time_limit = originals.get(&job.id).copied().unwrap_or_else(commented);
            let request = JobRequest { time_limit, ..requests[&Run::from(job)] };
            let id = if tasks.len() == 1 { job.id } else { group };
            FlaggedJob::of(id, state, tasks, &request, &model.predict(&request, queue.at))
        };
        let mut jobs = Vec::from_iter(groups.iter().filter_map(judge));
        jobs.sort_by(|a, b| b.core_hours.total_cmp(&a.core_hours));
        Ok(Self { jobs, jobs_examined: groups.values().map(Vec::len).sum() })
    }
}

/// The model is trained to judge a job that it has not heard of, and would take each for a sibling of itself.
fn model_without_unfinished(site: &Site, queue: &Queue) -> Result<Model, Error> {
    let unfinished = queue.jobs.iter().filter(|queued| queued.phase != Phase::Ended);
    let unfinished: HashSet<_> = unfinished.map(|queued| Run::from(&queued.job)).collect();
    let path = site.state.model();
    let Feed { mut model, mut journal } = Feed::open(path, &site.state.journal()).map_err(Error::model(path))?;
    journal.catch_up(|event| {
        if !unfinished.contains(&Run::from(event)) {
            model.observe(event);
        }
    })?;
    Ok(model)
}

fn requests_of(history: &History) -> impl Iterator<Item = (Run, JobRequest<'_>)> {
    history.jobs().iter().map(|job| (Run::from(job), history.request(job)))
}

impl Filter {
    fn admits(&self, queue: &Queue, queued: &QueuedJob) -> Option<State> {
        let state = match queued.phase {
            Phase::Pending => State::Pending,
            Phase::Running { .. } => State::Running,
            Phase::Leaving | Phase::Ended => return None,
        };
        let Job { id, user, account, qos, name, .. } = queued.job;
        let in_list = |list: &str, wanted: &String| list.split(',').any(|item| item.eq_ignore_ascii_case(wanted));
        let admitted = any(&self.users, |wanted| wanted == queue.name(user))
            && any(&self.accounts, |wanted| in_list(queue.name(account), wanted))
            && any(&self.partitions, |wanted| in_list(queue.name(queued.partitions), wanted))
            && any(&self.qos, |wanted| in_list(queue.name(qos), wanted))
            && any(&self.names, |wanted| wanted.as_bytes() == queue.texts.get(name))
            && any(&self.jobs, |&wanted| wanted == id || wanted == JobId::whole(id.number))
            && any(&self.states, |&wanted| wanted == state);
        admitted.then_some(state)
    }
}

fn any<T>(wanted: &[T], matches: impl Fn(&T) -> bool) -> bool {
    wanted.is_empty() || wanted.iter().any(matches)
}

impl FlaggedJob {
    fn of(
        id: JobId,
        state: State,
        tasks: &[&QueuedJob],
        request: &JobRequest,
        prediction: &Prediction,
    ) -> Option<Self> {
        let Prediction { runtime, failure } = prediction;
        let times_out = failure.timeout_probability >= LIKELY_TIMEOUT;
        let mut advice = Vec::new();
        if failure.flagged {
            let lacks_memory = 2 * u32::from(failure.reason.out_of_memory) > failure.reason.failed.into();
            advice.push(if lacks_memory { "ask for more memory, and test small first" } else { "test small first" });
        }
        advice.extend(times_out.then_some("checkpoint, or ask for more time"));
        let lost = |chance: f32, time: Seconds| f64::from(chance) * f64::from(time.0) / 3600.0;
        // The chance of failure is among the runs that do not time out.
        let fails = (1.0 - failure.timeout_probability) * failure.probability;
        let hours = lost(fails, failure.fails_after.unwrap_or(runtime.likely))
            + lost(failure.timeout_probability, request.time_limit.unwrap_or_default().seconds());
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        (!advice.is_empty()).then(|| Self {
            job_id: id.to_string(),
            tasks: tasks.len(),
            state,
            user: text(request.user),
            partition: text(request.partition),
            name: text(request.name),
            failure_probability: failure.probability,
            timeout_probability: failure.timeout_probability,
            core_hours: hours * tasks.iter().map(|task| f64::from(task.job.cpus)).sum::<f64>(),
            reason: failure.reason.to_string(),
            advice: advice.join("; "),
        })
    }
}

impl fmt::Display for Flagged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.jobs.is_empty() {
            return writeln!(
                f,
                "None of {} queued and running jobs is likely to fail or time out.",
                self.jobs_examined
            );
        }
        let mut row = |[id, state, user, name, fail, timeout, hours, why]: [&str; 8]| {
            writeln!(f, "{id:<14} {state:<2} {user:<10} {name:<20.20} {fail:>4} {timeout:>7} {hours:>10}  {why}")
        };
        row(["JOBID", "ST", "USER", "NAME", "FAIL", "TIMEOUT", "CORE-HOURS", "REASON: ADVICE"])?;
        self.jobs.iter().try_for_each(|job| {
            let percent = |chance: f32| format!("{:.0}%", chance * 100.0);
            row([
                &if job.tasks > 1 { format!("{} x{}", job.job_id, job.tasks) } else { job.job_id.clone() },
                if job.state == State::Pending { "PD" } else { "R" },
                &Printable(job.user.as_bytes()).to_string(),
                &Printable(job.name.as_bytes()).to_string(),
                &percent(job.failure_probability),
                &percent(job.timeout_probability),
                &format!("{:.2}", job.core_hours),
                &format!("{}: {}", job.reason, job.advice),
            ])
        })
    }
}
