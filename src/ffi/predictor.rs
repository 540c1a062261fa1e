//! Opening, feeding and closing a predictor.

use std::ffi::c_char;

use parking_lot::Mutex;

use super::boundary::{Failure, Status, guarded, path, read_struct, reference};
use super::event::CEvent;
use crate::model::Model;
use crate::model_file::ModelFileError;
use crate::snapshot::Snapshot;

/// A loaded model and its memory of recent jobs.
pub struct Predictor {
    pub(super) model: Snapshot<Model>,
    /// Held from reading a model to publishing its successor, so that no update is lost.
    updating: Mutex<()>,
}

unsafe fn load(model_path: *const c_char) -> Result<Model, Failure> {
    // SAFETY: the ABI's conventions.
    let path = unsafe { path(model_path, "model_path") }?;
    Model::load_to_serve(path).map_err(|error| {
        let status = if matches!(error, ModelFileError::Unreadable(_)) { Status::Unreadable } else { Status::BadModel };
        Failure::new(status, format_args!("cannot load the model {}: {error}", path.display()))
    })
}

/// Loads a model that `spredict train` wrote. Close `*predictor` with `spredict_close`.
///
/// # Safety
/// Pointers follow the conventions at the top of the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_open(model_path: *const c_char, predictor: *mut *mut Predictor) -> Status {
    // SAFETY: the ABI's conventions; `predictor` is checked before it is written.
    guarded(|| unsafe {
        reference(predictor.cast::<std::mem::MaybeUninit<*mut Predictor>>(), "predictor")?;
        let opened = Predictor { model: Snapshot::new(load(model_path)?), updating: Mutex::new(()) };
        predictor.write(Box::into_raw(Box::new(opened)));
        Ok(())
    })
}

/// Replaces the model and its memory while other threads go on predicting. On failure the old model stays.
///
/// # Safety
/// Pointers follow the conventions at the top of the header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_reload(predictor: *const Predictor, model_path: *const c_char) -> Status {
    // SAFETY: the ABI's conventions.
    guarded(|| unsafe {
        let predictor = reference(predictor, "predictor")?;
        let _updating = predictor.updating.lock();
        predictor.model.replace(load(model_path)?);
        Ok(())
    })
}

/// Feeds `count` events, in order of time and each end once. Either all are taken in or, on failure, none.
/// Each call publishes a new view of the memory, so batches are much faster than single events.
///
/// # Safety
/// `events` is an array of `count` structs of one `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_observe(predictor: *const Predictor, events: *const CEvent, count: usize) -> Status {
    // SAFETY: the ABI's conventions; each event's `size` leads to the next.
    guarded(|| unsafe {
        let predictor = reference(predictor, "predictor")?;
        let _updating = predictor.updating.lock();
        let (mut model, mut next) = (predictor.model.read().clone(), events);
        for _ in 0..count {
            let event = read_struct(next, "event")?;
            model.observe(&event.parse()?);
            next = next.byte_add(event.size as usize);
        }
        predictor.model.replace(model);
        Ok(())
    })
}

/// Frees a predictor. Null is ignored.
///
/// # Safety
/// No other thread uses `predictor`, now or later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spredict_close(predictor: *mut Predictor) {
    if !predictor.is_null() {
        guarded(|| {
            // SAFETY: it came from `Box::into_raw` in `spredict_open`.
            drop(unsafe { Box::from_raw(predictor) });
            Ok(())
        });
    }
}
