//! A job event as C passes it.

use super::boundary::{Failure, Growable, Status, read_struct};
use super::request::{CRequest, time_or_now};
use crate::event::{EventKind, JobEvent, JobId, JobPart, Outcome};
use crate::units::Seconds;

#[repr(C)]
pub enum CEventKind {
    Submitted = 1,
    Started = 2,
    Ended = 3,
}

#[repr(C)]
pub enum COutcome {
    Completed = 1,
    Failed = 2,
    OutOfMemory = 3,
    Timeout = 4,
    Cancelled = 5,
    /// Node failure, preemption or requeue.
    Interrupted = 6,
    /// Left the queue without running.
    NeverStarted = 7,
}

/// One event of one job. Its events belong together by `job_id`, `array_task` and the request's `submit_time`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CEvent {
    pub size: u32,
    /// A `spredict_event_kind`.
    pub kind: u32,
    pub request: *const CRequest,
    /// Unix time; 0 is now.
    pub time: i64,
    pub job_id: u32,
    /// Read only if the request has `array_tasks`.
    pub array_task: u32,
    /// For an end: a `spredict_outcome`.
    pub outcome: u32,
    /// For an end: how long the job ran.
    pub runtime_seconds: u32,
}

// SAFETY: integers and raw pointers, `size` first.
unsafe impl Growable for CEvent {}

impl CEvent {
    /// # Safety
    /// `request` is null or valid for `'a`, with its texts.
    pub(super) unsafe fn parse<'a>(&self) -> Result<JobEvent<'a>, Failure> {
        let invalid = |text| Failure::new(Status::InvalidArgument, text);
        // SAFETY: the caller's promise.
        let (raw, (request, submitted)) = unsafe {
            let raw = read_struct(self.request, "event.request")?;
            (raw, raw.parse()?)
        };
        if raw.submit_time == 0 {
            return Err(invalid("an event's request needs its submit_time"));
        }
        let kind = match self.kind {
            kind if kind == CEventKind::Submitted as u32 => EventKind::Submitted,
            kind if kind == CEventKind::Started as u32 => EventKind::Started,
            kind if kind == CEventKind::Ended as u32 => {
                self.end().ok_or_else(|| invalid("event.outcome is unknown"))?
            }
            _ => return Err(invalid("event.kind is unknown")),
        };
        let part = if request.array_tasks > 0 { JobPart::ArrayTask(self.array_task) } else { JobPart::Whole };
        Ok(JobEvent { job: JobId { number: self.job_id, part }, submitted, at: time_or_now(self.time), kind, request })
    }

    fn end(&self) -> Option<EventKind> {
        let ran = Some(Seconds(self.runtime_seconds));
        let ends = [
            (COutcome::Completed as u32, Outcome::Completed, ran),
            (COutcome::Failed as u32, Outcome::Failed, ran),
            (COutcome::OutOfMemory as u32, Outcome::OutOfMemory, ran),
            (COutcome::Timeout as u32, Outcome::Timeout, ran),
            (COutcome::Cancelled as u32, Outcome::Cancelled, ran),
            (COutcome::Interrupted as u32, Outcome::Interrupted, ran),
            (COutcome::NeverStarted as u32, Outcome::Cancelled, None),
        ];
        ends.into_iter()
            .find(|end| end.0 == self.outcome)
            .map(|(_, outcome, runtime)| EventKind::Ended { outcome, runtime })
    }
}
