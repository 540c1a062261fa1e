//! A request as C passes it.

use std::ffi::c_char;

use super::boundary::{Failure, Growable, bytes};
use crate::request::JobRequest;
use crate::units::{Mebibytes, Minutes, Timestamp};

/// What a job asks for, with the cluster's defaults applied. Zero and null mean unknown.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CRequest {
    pub size: u32,
    /// The user's limit, or else the default one; 0 if there is none.
    pub time_limit_minutes: u32,
    /// The user's name, as sacct prints it.
    pub user: *const c_char,
    pub name: *const c_char,
    pub account: *const c_char,
    pub partition: *const c_char,
    pub qos: *const c_char,
    pub work_dir: *const c_char,
    pub submit_line: *const c_char,
    /// Unix time; 0 is now.
    pub submit_time: i64,
    /// For the whole job.
    pub memory_mib: u64,
    /// 0 counts as 1.
    pub cpus: u32,
    /// 0 counts as 1.
    pub nodes: u32,
    /// For the whole job.
    pub gpus: u32,
    /// 0 unless the job is an array.
    pub array_tasks: u32,
}

// SAFETY: integers and raw pointers, `size` first.
unsafe impl Growable for CRequest {}

impl CRequest {
    /// # Safety
    /// Each text is null or a terminated string that is valid for `'a`.
    pub(super) unsafe fn parse<'a>(&self) -> Result<(JobRequest<'a>, Timestamp), Failure> {
        // SAFETY: the caller's promise.
        let text = |text, what| unsafe { bytes(text, what) };
        let request = JobRequest {
            user: text(self.user, "user")?,
            name: text(self.name, "name")?,
            account: text(self.account, "account")?,
            partition: text(self.partition, "partition")?,
            qos: text(self.qos, "qos")?,
            work_dir: text(self.work_dir, "work_dir")?,
            submit_line: text(self.submit_line, "submit_line")?,
            time_limit: (self.time_limit_minutes > 0).then_some(Minutes(self.time_limit_minutes)),
            cpus: self.cpus.max(1),
            nodes: self.nodes.max(1),
            memory: (self.memory_mib > 0).then_some(Mebibytes(self.memory_mib)),
            gpus: self.gpus,
            array_tasks: self.array_tasks,
        };
        Ok((request, time_or_now(self.submit_time)))
    }
}

pub(super) fn time_or_now(time: i64) -> Timestamp {
    if time == 0 { Timestamp::now() } else { Timestamp(time) }
}
