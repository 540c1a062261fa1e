//! The C ABI through which Slurm's plugin gets the policy's decisions.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use super::backlog::{self, Backlog};
use super::c_job::text;
use super::past_modes::PastModes;
use super::policy::{Update, UpdateDecision};
use super::{Config, admin_comment, hook};
use crate::ffi::{Failure, Growable, Status, guarded, path, read_struct, reference, write_struct};
use crate::live::{Live, Loaded, Severity};
use crate::units::{Minutes, Timestamp};

/// The configuration, facts and model that a background thread keeps current.
pub struct Controller {
    live: Live,
    past: PastModes,
    /// `None` without a log to write to later.
    backlog: Option<Backlog>,
}

/// Receives one line. It is called from the background thread too.
pub type CLog = Option<unsafe extern "C" fn(is_error: bool, line: *const c_char)>;

/// The running controller's settings, as in `slurm_conf`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CScheduler {
    pub size: u32,
    /// As `SLURM_VERSION_NUMBER`.
    pub version: u32,
    pub scheduler_parameters: *const c_char,
    pub select_type: *const c_char,
    pub job_submit_plugins: *const c_char,
    pub priority_type: *const c_char,
    pub priority_weight_age: u32,
    pub priority_max_age_s: u32,
}

/// A job as it is submitted, before any default. Zero and null mean that an option was left out.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CSubmission {
    pub size: u32,
    pub uid: u32,
    pub name: *const c_char,
    pub account: *const c_char,
    pub partition: *const c_char,
    pub qos: *const c_char,
    pub reservation: *const c_char,
    pub work_dir: *const c_char,
    pub submit_line: *const c_char,
    pub array: *const c_char,
    pub admin_comment: *const c_char,
    pub tres_per_job: *const c_char,
    pub tres_per_node: *const c_char,
    pub tres_per_socket: *const c_char,
    pub tres_per_task: *const c_char,
    pub cpus_per_tres: *const c_char,
    pub memory_per_tres: *const c_char,
    pub begin_time: i64,
    pub deadline: i64,
    /// slurmctld's `last_part_update`.
    pub partitions_changed: i64,
    /// With `SPREDICT_JOB_FLAG_HAS_MEMORY`, where 0 is the whole node.
    pub memory_mib: u64,
    /// `UINT32_MAX` is unlimited.
    pub time_limit_minutes: u32,
    pub time_min_minutes: u32,
    pub cpus: u32,
    pub nodes: u32,
    pub tasks: u32,
    pub tasks_per_node: u32,
    pub cpus_per_task: u32,
    pub sockets_per_node: u32,
    /// Without Slurm's offset.
    pub site_factor: i32,
    /// Any of `spredict_job_flag`.
    pub flags: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum CJobFlag {
    HasMemory = 1,
    MemoryPerCpu = 2,
    Interactive = 4,
    Cron = 8,
    Heterogeneous = 16,
    Signalled = 32,
}

/// A request to change a job.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CUpdate {
    pub size: u32,
    /// Of whoever asks.
    pub uid: u32,
    /// With `SPREDICT_FIELD_TIME_MIN`.
    pub time_min_minutes: u32,
    /// Those of `spredict_field` that it sets.
    pub fields: u32,
    pub slurm_uid: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub enum CField {
    TimeLimit = 1,
    TimeMin = 2,
    SiteFactor = 4,
    Partition = 8,
    Qos = 16,
    Account = 32,
    Reservation = 64,
    Deadline = 128,
}

/// What to do. Free its texts with `spredict_decision_free`; each is null if there is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CDecision {
    pub size: u32,
    /// Those of `spredict_field` to set.
    pub fields: u32,
    pub time_limit_minutes: u32,
    /// 0 clears it.
    pub time_min_minutes: u32,
    /// Without Slurm's offset.
    pub site_factor: i32,
    /// The whole new comment, which may be empty.
    pub admin_comment: *mut c_char,
    /// One line for the user.
    pub message: *mut c_char,
    /// One line for admins only. In `watch` mode, the line usually goes to the controller's `log` instead, soon after.
    pub log_line: *mut c_char,
}

// SAFETY: integers and raw pointers, `size` first.
unsafe impl Growable for CScheduler {}
// SAFETY: as above.
unsafe impl Growable for CSubmission {}
// SAFETY: as above.
unsafe impl Growable for CUpdate {}
// SAFETY: as above.
unsafe impl Growable for CDecision {}

/// Starts following `spredict.toml`, beside `slurm_conf`, and the files that it names. It succeeds even if they are
/// missing or bad: that is logged once, and decisions change nothing until it is mended.
///
/// # Safety
/// Pointers follow the conventions at the top of the header. `log` is null, or callable from any thread until closing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_controller_open(
    slurm_conf: *const c_char,
    state_save_location: *const c_char,
    log: CLog,
    controller: *mut *mut Controller,
) -> Status {
    let (backlog, pending) = backlog::open();
    let backlog = log.map(|_| backlog);
    let log = move |severity, line: &str| {
        if let (Some(log), Ok(line)) = (log, CString::new(line.replace(char::is_control, " "))) {
            // SAFETY: the caller's promise.
            unsafe { log(severity == Severity::Error, line.as_ptr()) }
        }
    };
    // SAFETY: the ABI's conventions; `controller` is checked before it is written.
    guarded(|| unsafe {
        reference(controller.cast::<MaybeUninit<*mut Controller>>(), "controller")?;
        let config = Config::path_beside(path(slurm_conf, "slurm_conf")?);
        let past = PastModes::starting_with(&config);
        let log_watched_jobs = move |loaded: &Loaded| pending.lines(loaded).for_each(|line| log(Severity::Info, &line));
        let live =
            Live::start(config, path(state_save_location, "state_save_location")?.to_owned(), log, log_watched_jobs)
                .map_err(|error| Failure::new(Status::Unreadable, format_args!("cannot start a thread: {error}")))?;
        controller.write(Box::into_raw(Box::new(Controller { live, past, backlog })));
        Ok(())
    })
}

/// The policy's decision on a new job. It touches no file or socket, and waits for nothing.
///
/// # Safety
/// Pointers follow the conventions at the top of the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_decide_submit(
    controller: *const Controller,
    scheduler: *const CScheduler,
    submission: *const CSubmission,
    decision: *mut CDecision,
) -> Status {
    // SAFETY: the ABI's conventions; `decision` is checked before anything is allocated for it.
    guarded(|| unsafe {
        let Controller { live, past, backlog } = reference(controller, "controller")?;
        let (scheduler, job) = (read_struct(scheduler, "scheduler")?.parse()?, read_struct(submission, "submission")?);
        let (blank, cleaned) = (read_struct(decision, "decision")?, job.comment_without_marks());
        let (comment, submission) = match (text(job.admin_comment, "admin_comment"), job.parse()) {
            (Ok(comment), Ok(submission)) => (cleaned.as_deref().unwrap_or(comment), submission),
            (Err(failure), _) | (_, Err(failure)) => {
                // Being unreadable must not save a job's forged mark.
                let admin_comment = give(Some(cleaned.ok_or(failure)?));
                let decided = CDecision { size: blank.size, admin_comment, ..std::mem::zeroed() };
                return write_struct(decision, &decided, "decision");
            }
        };
        let loaded = live.read();
        past.note(loaded.config.as_deref());
        let answer = hook::on_submit(&loaded, backlog.as_ref(), scheduler, job.uid, submission, Timestamp::now());
        let changes = answer.changes;
        let field = |field: CField, is_set: bool| if is_set { field as u32 } else { 0 };
        let decided = CDecision {
            fields: field(CField::TimeLimit, changes.limit.is_some())
                | field(CField::TimeMin, changes.time_min.is_some())
                | field(CField::SiteFactor, changes.site_factor.is_some()),
            time_limit_minutes: changes.limit.map_or(0, |change| change.to.0),
            time_min_minutes: changes.time_min.map_or(0, |change| change.to.0),
            site_factor: changes.site_factor.map_or(0, |change| change.to),
            admin_comment: give((!changes.is_empty()).then(|| admin_comment::replace(comment, &changes)).or(cleaned)),
            message: give(answer.message),
            log_line: give(answer.log),
            ..blank
        };
        write_struct(decision, &decided, "decision")
    })
}

/// The policy's decision on a change to a job. It touches no file or socket, and waits for nothing.
///
/// # Safety
/// Pointers follow the conventions at the top of the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_decide_update(
    controller: *const Controller,
    scheduler: *const CScheduler,
    update: *const CUpdate,
    decision: *mut CDecision,
) -> Status {
    use CField::{Account, Deadline, Partition, Qos, Reservation, TimeLimit, TimeMin};
    // SAFETY: the ABI's conventions; `decision` is checked before anything is allocated for it.
    guarded(|| unsafe {
        let Controller { live, past, .. } = reference(controller, "controller")?;
        let (scheduler, asked) = (read_struct(scheduler, "scheduler")?.parse()?, read_struct(update, "update")?);
        let size = read_struct(decision, "decision")?.size;
        let sets = |field: CField| asked.fields & field as u32 != 0;
        let loaded = live.read();
        let update = Update {
            user: "",
            privileged: asked.uid == 0 || asked.uid == asked.slurm_uid,
            voids_estimate: [TimeLimit, Partition, Qos, Account, Reservation, Deadline].into_iter().any(sets),
            time_min: sets(TimeMin).then_some(Minutes(asked.time_min_minutes)),
            may_be_estimated: past.may_have_estimated(loaded.config.as_deref()),
        };
        let answer = hook::on_update(&loaded, scheduler, asked.uid, update, Timestamp::now());
        let fields = if answer == UpdateDecision::Leave { 0 } else { TimeMin as u32 };
        let decided = CDecision { size, fields, message: give(answer.message()), ..std::mem::zeroed() };
        write_struct(decision, &decided, "decision")
    })
}

/// Frees a decision's texts and sets them to null. Null is ignored.
///
/// # Safety
/// The texts are as a `spredict_decide_` function wrote them, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_decision_free(decision: *mut CDecision) {
    // SAFETY: the caller's promise; each text came from `give`.
    guarded(|| unsafe {
        let mut freed = read_struct(decision, "decision")?;
        for text in [&mut freed.admin_comment, &mut freed.message, &mut freed.log_line] {
            if !text.is_null() {
                drop(CString::from_raw(std::mem::replace(text, std::ptr::null_mut())));
            }
        }
        write_struct(decision, &freed, "decision")
    });
}

/// Stops the background thread and frees the controller. Null is ignored.
///
/// # Safety
/// No other thread uses `controller`, now or later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_controller_close(controller: *mut Controller) {
    if !controller.is_null() {
        guarded(|| {
            // SAFETY: it came from `Box::into_raw` in `spredict_controller_open`.
            drop(unsafe { Box::from_raw(controller) });
            Ok(())
        });
    }
}

fn give(text: Option<String>) -> *mut c_char {
    text.and_then(|text| CString::new(text).ok()).map_or(std::ptr::null_mut(), CString::into_raw)
}
