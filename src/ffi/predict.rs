//! The two predictions.

use std::ffi::c_char;

use super::boundary::{Growable, Status, guarded, read_struct, reference, write_struct, write_text};
use super::predictor::Predictor;
use super::request::CRequest;

/// No time exceeds the job's own limit, and none exceeds `limit_seconds`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CRuntime {
    pub size: u32,
    /// The most likely runtime.
    pub runtime_seconds: u32,
    /// The time for backfill to plan with.
    pub plan_seconds: u32,
    /// A limit that is safe to kill at, within the model's overrun budget.
    pub limit_seconds: u32,
    /// How many of this user's jobs with a similar name have completed.
    pub history_jobs: u32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct CFailure {
    pub size: u32,
    /// The chance of FAILED or OUT_OF_MEMORY rather than COMPLETED.
    pub probability: f32,
    /// The chance that the job hits its own limit.
    pub timeout_probability: f32,
    /// 1 if `probability` reaches the model's flag threshold.
    pub flagged: u32,
    /// In ASCII. It cites only this user's own jobs.
    pub reason: [c_char; 128],
}

// SAFETY: plain numbers, `size` first.
unsafe impl Growable for CRuntime {}
// SAFETY: plain numbers, `size` first.
unsafe impl Growable for CFailure {}

/// Predicts how long a job will run. It neither allocates nor waits.
///
/// # Safety
/// Pointers follow the conventions at the top of the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn predict_runtime(
    predictor: *const Predictor,
    request: *const CRequest,
    runtime: *mut CRuntime,
) -> Status {
    // SAFETY: the ABI's conventions.
    guarded(|| unsafe {
        let (request, now) = read_struct(request, "request")?.parse()?;
        let predicted = reference(predictor, "predictor")?.model.read().predict_runtime(&request, now);
        let answer = CRuntime {
            size: 0,
            runtime_seconds: predicted.likely.0,
            plan_seconds: predicted.plan.0,
            limit_seconds: predicted.limit.0,
            history_jobs: predicted.history,
        };
        write_struct(runtime, &answer, "runtime")
    })
}

/// Predicts whether a job will fail. It neither allocates nor waits.
///
/// # Safety
/// Pointers follow the conventions at the top of the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn predict_failure(
    predictor: *const Predictor,
    request: *const CRequest,
    failure: *mut CFailure,
) -> Status {
    // SAFETY: the ABI's conventions.
    guarded(|| unsafe {
        let (request, now) = read_struct(request, "request")?.parse()?;
        let predicted = reference(predictor, "predictor")?.model.read().predict_failure(&request, now);
        let answer = CFailure {
            size: 0,
            probability: predicted.probability,
            timeout_probability: predicted.timeout_probability,
            flagged: predicted.flagged.into(),
            reason: write_text(predicted.reason),
        };
        write_struct(failure, &answer, "failure")
    })
}
