//! The controller's jobs, through `squeue`.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use memchr::memmem;
use spredict::controller::TimeLimit;
use spredict::{JobPart, Minutes, Outcome, Timestamp};
use spredict_history::slurm_text::{self, Ids, State, Tres};
use spredict_history::{End, History, Job, Text, Texts};
use spredict_slurm::{Slurm, SlurmError};

const FIELDS: [&str; 17] = [
    "JobArrayID",
    "State",
    "SubmitTime",
    "StartTime",
    "EndTime",
    "TimeLimit",
    "MinTime",
    "NumCPUs",
    "NumNodes",
    "tres-alloc",
    "UserName",
    "Account",
    "Partition",
    "QOS",
    "Reservation",
    "Name",
    "WorkDir",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Pending,
    /// It holds its nodes, or is suspended on them, until `end`.
    Running {
        end: Option<Timestamp>,
    },
    /// Its processes are being ended or it is being requeued, so it may yet wait again.
    Leaving,
    Ended,
}

#[derive(Clone, Debug)]
pub struct QueuedJob {
    /// Its `time_limit` is the one in force, which may be ours.
    pub job: Job,
    /// All that it may run in, separated by commas; `job` has the first.
    pub partitions: Text,
    pub phase: Phase,
    pub time_min: Minutes,
    pub in_reservation: bool,
    pub admin_comment: Vec<u8>,
}

/// Every job that the controller holds, which includes those that ended within `MinJobAge`.
#[derive(Clone, Debug, Default)]
pub struct Queue {
    /// Just before `squeue` was asked.
    pub at: Timestamp,
    pub jobs: Vec<QueuedJob>,
    pub texts: Texts,
}

impl Queue {
    pub fn read(slurm: &Slurm) -> Result<Self, SlurmError> {
        // No user can put this into a name, and so pass off a row or a comment as another.
        let separator = format!("|{:016x}|", RandomState::new().hash_one(0));
        let format = FIELDS.iter().chain(&["admin_comment"]).map(|field| format!("{field}:0{separator}"));
        let format = format!("--Format={}", Vec::from_iter(format).join(","));
        let at = Timestamp::now();
        let output =
            slurm.output("squeue", &["--all", "--array", "--local", "--noheader", "--states=all", &format])?.stdout;
        Ok(Self::parse(at, &output, &separator))
    }

    fn parse(at: Timestamp, output: &[u8], separator: &str) -> Self {
        let mut queue = Self { at, ..Self::default() };
        let mut start = 0;
        let mut row = Vec::with_capacity(FIELDS.len() + 1);
        for end in memmem::find_iter(output, separator) {
            row.push(&output[std::mem::replace(&mut start, end + separator.len())..end]);
            if let Ok(fields) = row[..].try_into() {
                match parse_row(fields, &mut queue.texts) {
                    Some(job) => queue.jobs.push(job),
                    None => tracing::warn!("cannot read squeue's row for job {}", row[0].trim_ascii().escape_ascii()),
                }
                row.clear();
            }
        }
        let mut tasks = HashMap::new();
        let is_task = |queued: &&mut QueuedJob| matches!(queued.job.id.part, JobPart::ArrayTask(_));
        queue.jobs.iter_mut().filter(is_task).for_each(|task| *tasks.entry(task.job.id.number).or_default() += 1);
        queue.jobs.iter_mut().filter(is_task).for_each(|task| task.job.array_tasks = tasks[&task.job.id.number]);
        queue
    }

    pub fn history(&self) -> History {
        History::new(self.jobs.iter().map(|queued| queued.job).collect(), self.texts.clone())
    }

    /// For the names that admins choose: users, accounts, partitions and QOS.
    pub fn name(&self, text: Text) -> &str {
        str::from_utf8(self.texts.get(text)).unwrap_or_default()
    }
}

impl QueuedJob {
    pub fn limit(&self) -> TimeLimit {
        self.job.time_limit.into()
    }
}

fn parse_row(fields: [&[u8]; FIELDS.len() + 1], texts: &mut Texts) -> Option<QueuedJob> {
    let fields = fields.map(|field| if field == b"(null)" { &[] } else { field });
    let [plain @ .., user, account, partition, qos, reservation, name, work_dir, admin_comment] = fields;
    let [id, state, submit, start, end, limit, time_min, cpus, nodes, tres] =
        plain.map(|field| str::from_utf8(field).unwrap_or_default().trim());
    let time = |text: &str| text.parse().ok().map(Timestamp);
    let minutes = |text: &str| text.parse().ok().and_then(TimeLimit::minutes);
    // Before a job starts, these can be ranges.
    let least = |text: &str| text.split('-').next().and_then(|least| least.parse().ok()).unwrap_or(1);
    let Ids::One(id) = slurm_text::ids(id.as_bytes())? else { return None };
    let tres = Tres::parse(tres.as_bytes()).unwrap_or_default();
    let outcome = match slurm_text::state(state.as_bytes()) {
        Some(State::Ended(outcome)) => Some(outcome),
        _ => None,
    };
    let phase = match state {
        "PENDING" | "REQUEUED" | "REQUEUE_HOLD" | "REQUEUE_FED" | "RESV_DEL_HOLD" | "SPECIAL_EXIT" => Phase::Pending,
        "RESIZING" => Phase::Running { end: time(end) },
        "COMPLETING" | "STAGE_OUT" | "REVOKED" => Phase::Leaving,
        _ if outcome.is_some() => Phase::Ended,
        // Any state that a later Slurm adds is guarded too.
        _ => Phase::Running { end: time(end) },
    };
    // A job that is cancelled while it waits gets a start that equals its end.
    let ran = phase == Phase::Ended && !(outcome == Some(Outcome::Cancelled) && start == end);
    let started = time(start).filter(|_| ran || matches!(phase, Phase::Running { .. }));
    let ended = time(end).zip(outcome).filter(|_| phase == Phase::Ended);
    let job = Job {
        id,
        submitted: time(submit)?,
        started,
        end: ended.map(|(at, outcome)| End { at, outcome, runtime: at.since(started.unwrap_or(at)) }),
        user: texts.intern(user),
        name: texts.intern(name),
        account: texts.intern(account),
        partition: texts.intern(partition.split(|&byte| byte == b',').next()?),
        qos: texts.intern(qos),
        work_dir: texts.intern(work_dir),
        submit_line: Text::default(),
        cluster: Text::default(),
        time_limit: minutes(limit),
        cpus: least(cpus),
        nodes: least(nodes),
        memory: Some(tres.memory).filter(|memory| memory.0 > 0),
        gpus: tres.gpus(),
        array_tasks: 0,
    };
    Some(QueuedJob {
        job,
        partitions: texts.intern(partition),
        phase,
        time_min: minutes(time_min).unwrap_or_default(),
        in_reservation: !reservation.is_empty(),
        admin_comment: admin_comment.into(),
    })
}
