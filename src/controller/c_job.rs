//! Reads the structs that C passes to the controller.

use std::ffi::{CStr, c_char};

use super::ffi::{CJobFlag, CScheduler, CSubmission};
use super::{GpuRequest, JobKind, Memory, Scheduler, SlurmVersion, Submission, TimeLimit, admin_comment};
use crate::ffi::{Failure, Status, bytes};
use crate::units::{Mebibytes, Minutes, Seconds, Timestamp};

/// # Safety
/// `text` is null or a terminated string that is valid for `'a`.
pub(super) unsafe fn text<'a>(text: *const c_char, what: &str) -> Result<&'a str, Failure> {
    // SAFETY: the caller's promise.
    str::from_utf8(unsafe { bytes(text, what) }?)
        .map_err(|_| Failure::new(Status::InvalidArgument, format_args!("{what} is not UTF-8")))
}

impl CScheduler {
    /// # Safety
    /// Each text is null or a terminated string.
    pub(super) unsafe fn parse(&self) -> Result<Scheduler, Failure> {
        // SAFETY: the caller's promise.
        let text = |pointer, what| unsafe { text(pointer, what) };
        let [_, year, month, micro] = self.version.to_be_bytes();
        let (version, max_age) = (SlurmVersion(year, month, micro), Seconds(self.priority_max_age_s));
        Ok(Scheduler { version, max_age, age_weight: self.priority_weight_age, ..Scheduler::default() }.with_plugins(
            text(self.scheduler_parameters, "scheduler_parameters")?,
            text(self.select_type, "select_type")?,
            text(self.job_submit_plugins, "job_submit_plugins")?,
            text(self.priority_type, "priority_type")?,
        ))
    }
}

impl CSubmission {
    /// The AdminComment without the marks that it came with, if it has any. Like the guard, this reads one of any
    /// length and encoding.
    ///
    /// # Safety
    /// `admin_comment` is null or a terminated string.
    pub(super) unsafe fn comment_without_marks(&self) -> Option<String> {
        // SAFETY: the caller's promise.
        let comment = (!self.admin_comment.is_null()).then(|| unsafe { CStr::from_ptr(self.admin_comment) })?;
        admin_comment::without_marks(&comment.to_string_lossy())
    }

    /// Leaves the user's name empty.
    ///
    /// # Safety
    /// Each text is null or a terminated string that is valid for `'a`.
    pub(super) unsafe fn parse<'a>(&self) -> Result<Submission<'a>, Failure> {
        // SAFETY: the caller's promise.
        let bytes = |pointer, what| unsafe { bytes(pointer, what) };
        // SAFETY: the caller's promise.
        let text = |pointer, what| unsafe { text(pointer, what) };
        let gpus = |pointer, what| text(pointer, what).map(GpuRequest::count_in);
        let has = |flag: CJobFlag| self.flags & flag as u32 != 0;
        let given = |number: u32| (number > 0).then_some(number);
        let time = |time: i64| (time > 0).then_some(Timestamp(time));
        let limit = |minutes| if minutes == u32::MAX { TimeLimit::Unlimited } else { Minutes(minutes).into() };
        Ok(Submission {
            user: "",
            name: bytes(self.name, "name")?,
            account: text(self.account, "account")?,
            partition: text(self.partition, "partition")?,
            qos: text(self.qos, "qos")?,
            work_dir: bytes(self.work_dir, "work_dir")?,
            // A long `--wrap` is a valid job, and its line is only one more hint.
            submit_line: bytes(self.submit_line, "submit_line").unwrap_or_default(),
            kind: match (has(CJobFlag::Cron), has(CJobFlag::Interactive)) {
                (true, _) => JobKind::Cron,
                (_, true) => JobKind::Interactive,
                _ => JobKind::Batch,
            },
            time_limit: given(self.time_limit_minutes).map(limit),
            time_min: given(self.time_min_minutes).map(Minutes),
            begin: time(self.begin_time),
            deadline: time(self.deadline),
            cpus: given(self.cpus),
            nodes: given(self.nodes),
            tasks: given(self.tasks),
            tasks_per_node: given(self.tasks_per_node),
            cpus_per_task: given(self.cpus_per_task),
            sockets_per_node: given(self.sockets_per_node),
            memory: has(CJobFlag::HasMemory)
                .then(|| Memory::new(Mebibytes(self.memory_mib), has(CJobFlag::MemoryPerCpu))),
            gpus: GpuRequest {
                per_job: gpus(self.tres_per_job, "tres_per_job")?,
                per_node: gpus(self.tres_per_node, "tres_per_node")?,
                per_socket: gpus(self.tres_per_socket, "tres_per_socket")?,
                per_task: gpus(self.tres_per_task, "tres_per_task")?,
                cpus_each: gpus(self.cpus_per_tres, "cpus_per_tres")?,
                memory_each: Mebibytes(gpus(self.memory_per_tres, "memory_per_tres")?.into()),
            },
            array: text(self.array, "array")?,
            heterogeneous: has(CJobFlag::Heterogeneous),
            in_reservation: !bytes(self.reservation, "reservation")?.is_empty(),
            signalled: has(CJobFlag::Signalled),
            site_factor: self.site_factor,
            partitions_changed: time(self.partitions_changed),
        })
    }
}
