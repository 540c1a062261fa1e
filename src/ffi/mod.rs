//! The C ABI. Its conventions are stated once, at the top of the header (`cbindgen.toml`).

mod boundary;
mod event;
mod predict;
mod predictor;
mod request;

pub use boundary::{Failure, Growable, Status, bytes, guarded, path, read_struct, reference, write_struct, write_text};
pub use event::{CEvent, CEventKind, COutcome};
pub use predict::{CFailure, CRuntime, predict_failure, predict_runtime};
pub use predictor::{Predictor, spredict_close, spredict_observe, spredict_open, spredict_reload};
pub use request::CRequest;

/// Changes only when a caller built against an older header would break.
pub const ABI_VERSION: u32 = 1;

/// The `SPREDICT_ABI_VERSION` of the loaded library.
#[unsafe(no_mangle)]
pub extern "C" fn spredict_abi_version() -> u32 {
    ABI_VERSION
}
