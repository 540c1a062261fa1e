//! Prints a history as Slurm and spreadsheets would, faults and all. The benchmark uses this too.

use std::fmt::Write;

use serde_json::{Value, json};
use spredict::{JobPart, Outcome, Seconds, Timestamp};
use spredict_history::{History, Job, Zone};

pub const COLUMNS: [&str; 16] = [
    "JobID",
    "User",
    "Account",
    "Partition",
    "QOS",
    "ReqCPUS",
    "ReqNodes",
    "ReqTRES",
    "Timelimit",
    "Submit",
    "Start",
    "End",
    "Elapsed",
    "WorkDir",
    "State",
    "JobName",
];

fn text(history: &History, id: spredict_history::Text) -> String {
    String::from_utf8_lossy(history.text(id)).into_owned()
}

fn state(job: &Job) -> &'static str {
    if job.end.is_some_and(|end| end.outcome == Outcome::Interrupted) { "NODE_FAIL" } else { job.state() }
}

fn time(at: Option<Timestamp>) -> String {
    at.map_or("Unknown".into(), |at| Zone::UTC.format_time(at))
}

fn tres(job: &Job) -> String {
    let gpus = if job.gpus > 0 { format!(",gres/gpu={}", job.gpus) } else { String::new() };
    let memory = job.memory.map(|memory| format!(",mem={}M", memory.0)).unwrap_or_default();
    format!("billing={0},cpu={0}{gpus}{memory},node={1}", job.cpus, job.nodes)
}

/// The header, then the values of each job.
fn cells(history: &History) -> impl Iterator<Item = [String; 16]> {
    let values = |job: &Job| {
        let cancelled = job.end.is_some_and(|end| end.outcome == Outcome::Cancelled);
        [
            job.id.to_string(),
            text(history, job.user),
            text(history, job.account),
            text(history, job.partition),
            text(history, job.qos),
            job.cpus.to_string(),
            job.nodes.to_string(),
            tres(job),
            job.time_limit.map_or("UNLIMITED".into(), |limit| limit.to_string()),
            time(Some(job.submitted)),
            time(job.started),
            time(job.end.map(|end| end.at)),
            job.end.map_or(Seconds(0), |end| end.runtime).to_string(),
            text(history, job.work_dir),
            if cancelled { "CANCELLED by 1060117917" } else { state(job) }.to_owned(),
            text(history, job.name),
        ]
    };
    std::iter::once(COLUMNS.map(String::from)).chain(history.jobs().iter().map(values))
}

/// `sacct -P`, or `-p` if `trailing`.
pub fn parsable(history: &History, delimiter: &str, trailing: bool) -> String {
    cells(history).map(|row| row.join(delimiter) + if trailing { delimiter } else { "" } + "\n").collect()
}

pub fn csv(history: &History, delimiter: &str) -> String {
    let quote = |value: String| match value.contains(delimiter) || value.contains(['"', '\n']) {
        true => format!("\"{}\"", value.replace('"', "\"\"")),
        false => value,
    };
    cells(history).map(|row| row.map(quote).join(delimiter) + "\r\n").collect()
}

/// Wide enough for everything but the state.
pub fn fixed_width(history: &History) -> String {
    const WIDTHS: [usize; 16] = [14, 10, 12, 10, 10, 8, 8, 56, 12, 19, 19, 19, 10, 28, 10, 24];
    let line = |row: [String; 16]| {
        let cell = |(value, width): (String, usize)| match width.checked_sub(value.len()) {
            Some(padding) => format!("{}{value} ", " ".repeat(padding)),
            None => format!("{}+ ", &value[..width - 1]),
        };
        row.into_iter().zip(WIDTHS).map(cell).collect::<String>() + "\n"
    };
    let mut rows = cells(history);
    let header = rows.next();
    header.into_iter().chain([WIDTHS.map(|width| "-".repeat(width))]).chain(rows).map(line).collect()
}

/// `sacct --json`: with `wrapped` numbers and lists of states as since 23.11, or else as in 21.08 and 22.05.
pub fn sacct_json(history: &History, wrapped: bool) -> String {
    let number = |value: Option<u32>| match wrapped {
        true => json!({"set": value.is_some(), "infinite": false, "number": value.unwrap_or(0)}),
        false => json!(value),
    };
    let object = |job: &Job| {
        let (task, offset) = match job.id.part {
            JobPart::Whole => (None, None),
            JobPart::ArrayTask(task) => (Some(task), None),
            JobPart::Component(offset) => (None, Some(offset)),
        };
        let leader = |part: Option<u32>| part.map_or(0, |_| job.id.number);
        let epoch = |at: Option<Timestamp>| at.map_or(0, |at| at.0);
        let resource = |kind, name, count: u64| json!({"type": kind, "name": name, "id": 1, "count": count});
        json!({
            "job_id": job.id.number + task.or(offset).unwrap_or(0),
            "array": {"job_id": leader(task), "task_id": number(task), "task": Value::Null},
            "het": {"job_id": leader(offset), "job_offset": number(offset)},
            "user": text(history, job.user), "account": text(history, job.account), "qos": text(history, job.qos),
            "partition": text(history, job.partition), "name": text(history, job.name),
            "working_directory": text(history, job.work_dir),
            "state": {"current": if wrapped { json!([state(job)]) } else { json!(state(job)) }, "reason": "None"},
            "time": {
                "submission": job.submitted.0, "start": epoch(job.started), "end": epoch(job.end.map(|end| end.at)),
                "elapsed": job.end.map_or(0, |end| end.runtime.0), "limit": number(job.time_limit.map(|limit| limit.0)),
            },
            "required": {"CPUs": job.cpus},
            "steps": [{"step": {"id": "batch"}, "time": {"elapsed": 1}}],
            "tres": {"requested": [
                resource("cpu", "", job.cpus.into()), resource("mem", "", job.memory.map_or(0, |memory| memory.0)),
                resource("node", "", job.nodes.into()), resource("gres", "gpu", job.gpus.into()),
            ]},
        })
    };
    let jobs: Vec<_> = history.jobs().iter().map(|job| format!("{:#}", object(job))).collect();
    format!("{{\n\"meta\": {{\"command\": [\"sacct\"]}},\n\"jobs\": [\n{}\n],\n\"errors\": []\n}}\n", jobs.join(",\n"))
}

/// Only the jobs that have ended.
pub fn jobcomp(history: &History) -> String {
    let mut log = String::new();
    for (job, end) in history.jobs().iter().filter_map(|job| Some((job, job.end?))) {
        let [user, name, partition, work_dir, account, qos] =
            [job.user, job.name, job.partition, job.work_dir, job.account, job.qos].map(|id| text(history, id));
        let [submit, start, end] = [job.submitted, job.started.unwrap_or(end.at), end.at].map(|at| time(Some(at)));
        let (number, state, tres) = (job.id.number, state(job), tres(job));
        let limit = job.time_limit.map_or("UNLIMITED".into(), |limit| limit.0.to_string());
        let nodes = job.started.map_or(0, |_| job.nodes);
        let part = match job.id.part {
            JobPart::Whole => String::new(),
            JobPart::ArrayTask(task) => format!(" ArrayJobId={number} ArrayTaskId={task}"),
            JobPart::Component(offset) => format!(" HetJobId={number} HetJobOffset={offset}"),
        };
        writeln!(
            log,
            "JobId={number} UserId={user}(500) GroupId=staff(50) Name={name} JobState={state} Partition={partition} \
             TimeLimit={limit} StartTime={start} EndTime={end} NodeList=n1 NodeCnt={nodes} ProcCnt=128 \
             WorkDir={work_dir} ReservationName= Tres={tres} Account={account} QOS={qos} WcKey= Cluster=lab \
             SubmitTime={submit} EligibleTime={submit}{part} DerivedExitCode=0:0 ExitCode=0:0 "
        )
        .unwrap();
    }
    log
}

/// Only the jobs that ran, renumbered, and without their texts.
pub fn swf(history: &History) -> String {
    let mut log = String::from("; Version: 2.2\n; UnixStartTime: 1000000000\n");
    for (number, (job, end)) in (1..).zip(history.jobs().iter().filter_map(|job| Some((job, job.ran()?)))) {
        let (submit, wait) = (job.submitted.0 - 1_000_000_000, job.started.unwrap().since(job.submitted).0);
        let (runtime, cpus) = (end.runtime.0, job.cpus);
        let limit: i64 = job.time_limit.map_or(-1, |limit| limit.seconds().0.into());
        let status = u8::from(end.outcome == Outcome::Completed);
        writeln!(
            log,
            "{number:6} {submit} {wait:6} {runtime:6} {cpus} -1 -1 {cpus} {limit} -1 {status} 3 4 5 1 -1 -1 -1"
        )
        .unwrap();
    }
    log
}
