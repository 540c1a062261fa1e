//! The one thread that spredict runs inside slurmctld.

use std::io;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::loader::{Loaded, Loader, Severity};
use crate::snapshot::Snapshot;

const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(60);
/// A controller that starts waits no longer than this for the first load.
const FIRST_LOAD: Duration = Duration::from_secs(2);

/// Keeps what the hook reads current until it is dropped.
pub struct Live {
    loaded: Arc<Snapshot<Loaded>>,
    running: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

impl Live {
    /// The time between looks at the files.
    pub const INTERVAL: Duration = Duration::from_millis(500);

    /// `chore` is given what is loaded just before that is replaced, and once more at the end.
    pub fn start(
        config_path: PathBuf,
        state_save_location: PathBuf,
        log: impl Fn(Severity, &str) + Send + 'static,
        chore: impl Fn(&Loaded) + Send + 'static,
    ) -> io::Result<Self> {
        let loaded = Arc::new(Snapshot::new(Loaded::default()));
        let (keep_running, stop) = mpsc::channel::<()>();
        let (loading, first_load) = mpsc::channel::<()>();
        let published = Arc::clone(&loaded);
        let thread = std::thread::Builder::new().name("spredict".into()).spawn(move || {
            let new_loader = || Loader::new(config_path.clone(), state_save_location.clone());
            let (mut loader, mut loading, mut panicked) = (new_loader(), Some(loading), false);
            // A panic has been reported, and costs one job its line.
            let chore = || _ = catch_unwind(AssertUnwindSafe(|| chore(&published.read())));
            let publish = |loaded| {
                chore();
                published.replace(loaded);
            };
            loop {
                let round = AssertUnwindSafe(|| loader.refresh(publish, &log));
                let pause = match catch_unwind(round) {
                    Ok(true) => Duration::ZERO,
                    Ok(false) => Self::INTERVAL,
                    Err(_) => {
                        loader = new_loader();
                        publish(Loaded::default());
                        if !std::mem::replace(&mut panicked, true) {
                            log(Severity::Error, "internal error while loading files; jobs pass through untouched");
                        }
                        PAUSE_AFTER_PANIC
                    }
                };
                if !pause.is_zero() {
                    drop(loading.take());
                }
                if stop.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                    return chore();
                }
            }
        })?;
        let _loaded_or_late = first_load.recv_timeout(FIRST_LOAD);
        Ok(Self { loaded, running: Some((keep_running, thread)) })
    }

    /// Never waits or allocates.
    pub fn read(&self) -> impl Deref<Target = Loaded> + '_ {
        self.loaded.read()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        if let Some((keep_running, thread)) = self.running.take() {
            drop(keep_running);
            // A panic has been reported by then, and must go no further.
            let _ = thread.join();
        }
    }
}
