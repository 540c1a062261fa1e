//! The journal as a history to learn from.

use std::collections::HashMap;
use std::path::Path;

use spredict::live::journal::{FAR_AHEAD, JournalError, Reader};
use spredict::{EventKind, JobEvent, JobId, Timestamp};
use spredict_history::{End, History, Job, Texts};

use super::Run;

/// The journal up to its last event that is newer than all before it, and without that one.
///
/// A model of this history covers exactly that part, so the plugin resumes without a gap or a repeat.
pub fn settled_history(folder: &Path) -> Result<History, JournalError> {
    let horizon = Timestamp::now().plus(FAR_AHEAD);
    let (mut newest, mut count, mut settled) = (Timestamp::default(), 0_u64, 0);
    Reader::from_start(folder).catch_up(|event| {
        if newest < event.at && event.at <= horizon {
            (newest, settled) = (event.at, count);
        }
        count += 1;
    })?;
    let mut index = 0;
    collect(folder, |event| {
        index += 1;
        index <= settled && event.at <= horizon
    })
}

/// These jobs, as they were when first seen.
pub fn first_requests(folder: &Path, wanted: impl Fn(JobId) -> bool) -> Result<History, JournalError> {
    collect(folder, |event| wanted(event.job))
}

fn collect(folder: &Path, mut wanted: impl FnMut(&JobEvent) -> bool) -> Result<History, JournalError> {
    let (mut jobs, mut texts, mut open) = (Vec::new(), Texts::default(), HashMap::new());
    Reader::from_start(folder).catch_up(|event| {
        if !wanted(event) {
            return;
        }
        let index = *open.entry(Run::from(event)).or_insert_with(|| {
            jobs.push(job_of(event, &mut texts));
            jobs.len() - 1
        });
        match event.kind {
            EventKind::Submitted => {}
            EventKind::Started => jobs[index].started = Some(event.at),
            EventKind::Ended { outcome, runtime } => {
                let job = &mut jobs[index];
                // The start may have been pruned.
                job.started = job.started.or(runtime.map(|runtime| event.at.minus(runtime)));
                job.end = Some(End { at: event.at, outcome, runtime: runtime.unwrap_or_default() });
                open.remove(&Run::from(event));
            }
        }
    })?;
    Ok(History::new(jobs, texts))
}

fn job_of(event: &JobEvent, texts: &mut Texts) -> Job {
    let request = event.request;
    Job {
        id: event.job,
        submitted: event.submitted,
        started: None,
        end: None,
        user: texts.intern(request.user),
        name: texts.intern(request.name),
        account: texts.intern(request.account),
        partition: texts.intern(request.partition),
        qos: texts.intern(request.qos),
        work_dir: texts.intern(request.work_dir),
        submit_line: texts.intern(request.submit_line),
        cluster: Default::default(),
        time_limit: request.time_limit,
        cpus: request.cpus,
        nodes: request.nodes,
        memory: request.memory,
        gpus: request.gpus,
        array_tasks: request.array_tasks,
    }
}
