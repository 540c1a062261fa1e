//! Jobs that are only watched. Nothing waits for their prediction, so it is made outside slurmctld's locks.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::log_line::LogLine;
use super::{Decision, Skip};
use crate::live::Loaded;
use crate::request::JobRequest;
use crate::units::Timestamp;

/// Past either limit, the hook predicts a job itself.
const MOST_JOBS: usize = 2048;
const MOST_TEXT_BYTES: usize = 4096;

pub struct Backlog(SyncSender<WatchedJob>);

/// The background thread's end.
pub struct Pending(Receiver<WatchedJob>);

pub struct WatchedJob {
    uid: u32,
    /// Its texts are in `texts`, end to end.
    request: JobRequest<'static>,
    texts: Vec<u8>,
    lengths: [usize; 7],
    submitted: Timestamp,
    plan_quantile: f32,
    every_job: bool,
}

pub fn open() -> (Backlog, Pending) {
    let (sender, receiver) = sync_channel(MOST_JOBS);
    (Backlog(sender), Pending(receiver))
}

impl Backlog {
    /// Never waits, and wakes no thread.
    pub fn accepts(&self, job: WatchedJob) -> bool {
        job.texts.len() <= MOST_TEXT_BYTES && self.0.try_send(job).is_ok()
    }
}

impl Pending {
    /// Predicts the jobs that have come in, and gives their lines for the log.
    pub fn lines(&self, loaded: &Loaded) -> impl Iterator<Item = String> {
        self.0.try_iter().take(MOST_JOBS).filter_map(|job| {
            let WatchedJob { uid, submitted, plan_quantile, every_job, .. } = job;
            let (request, decision) = (job.request(), &Decision::leave(Skip::NotEnabled));
            let prediction = &loaded.model.as_ref()?.predict(&request, submitted);
            LogLine { uid, request, plan_quantile, prediction, decision }.text(every_job)
        })
    }
}

impl WatchedJob {
    pub fn new(uid: u32, request: &JobRequest, submitted: Timestamp, plan_quantile: f32, every_job: bool) -> Self {
        let JobRequest {
            user,
            name,
            account,
            partition,
            qos,
            work_dir,
            submit_line,
            time_limit,
            cpus,
            nodes,
            memory,
            gpus,
            array_tasks,
        } = *request;
        let texts = [user, name, account, partition, qos, work_dir, submit_line];
        let request = JobRequest { time_limit, cpus, nodes, memory, gpus, array_tasks, ..JobRequest::default() };
        Self {
            uid,
            request,
            texts: texts.concat(),
            lengths: texts.map(<[u8]>::len),
            submitted,
            plan_quantile,
            every_job,
        }
    }

    fn request(&self) -> JobRequest<'_> {
        let mut rest = &self.texts[..];
        let [user, name, account, partition, qos, work_dir, submit_line] =
            self.lengths.map(|length| rest.split_off(..length).unwrap_or_default());
        JobRequest { user, name, account, partition, qos, work_dir, submit_line, ..self.request }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn watched(request: &JobRequest) -> WatchedJob {
        WatchedJob::new(1, request, Timestamp(5), 0.8, true)
    }

    #[test]
    fn a_request_comes_back_whole() {
        let request = JobRequest {
            user: b"ann",
            name: b"\xff",
            qos: b"q",
            submit_line: b"sbatch a",
            cpus: 3,
            ..Default::default()
        };
        assert_eq!(watched(&request).request(), request);
    }

    #[test]
    fn it_refuses_what_would_make_it_grow() {
        let (backlog, pending) = open();
        assert!(!backlog.accepts(watched(&JobRequest { name: &[b'x'; MOST_TEXT_BYTES + 1], ..Default::default() })));
        let offer = || backlog.accepts(watched(&JobRequest::default()));
        assert_eq!((0..2 * MOST_JOBS).filter(|_| offer()).count(), MOST_JOBS);
        pending.lines(&Loaded::default()).for_each(drop);
        assert!(offer());
    }
}
