//! What the service's threads tell each other. No lock is held across a command or a file operation.

use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use spredict::controller::Facts;

use crate::Site;
use crate::guard::{Ledger, Round};
use crate::status::{Activity, Part};

pub const TICK: Duration = Duration::from_millis(200);

pub struct Shared {
    site: Mutex<Arc<Site>>,
    pub stop: Arc<AtomicBool>,
    pub off: AtomicBool,
    /// Only its users and accounting count.
    pub users: Mutex<Facts>,
    pub users_asked: AtomicBool,
    pub sighting: Mutex<Option<Arc<Sighting>>>,
    pub activity: Mutex<Activity>,
}

/// The guard's latest round.
pub struct Sighting {
    pub round: Round,
    pub ledger: Ledger,
}

impl Shared {
    pub fn new(site: Site) -> Self {
        Self {
            off: site.state.is_off().into(),
            site: Mutex::new(Arc::new(site)),
            stop: Arc::default(),
            users: Mutex::default(),
            users_asked: AtomicBool::default(),
            sighting: Mutex::default(),
            activity: Mutex::default(),
        }
    }

    pub fn site(&self) -> Arc<Site> {
        Arc::clone(&self.site.lock())
    }

    pub fn set_site(&self, site: Site) {
        *self.site.lock() = Arc::new(site);
    }

    pub fn poll_interval(&self) -> Duration {
        Duration::from_secs(self.site().config.service.poll.0.into())
    }

    /// The latest sighting, unless it is `seen`, which it then becomes.
    pub fn next_sighting(&self, seen: &mut Option<Arc<Sighting>>) -> Option<Arc<Sighting>> {
        let latest = self.sighting.lock().clone()?;
        seen.replace(Arc::clone(&latest)).is_none_or(|seen| !Arc::ptr_eq(&seen, &latest)).then_some(latest)
    }

    pub fn ask_to_stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Returns false, early, if the service is to stop.
    pub fn pause(&self, time: Duration) -> bool {
        let began = Instant::now();
        while !self.stop.load(Ordering::Relaxed) {
            match time.checked_sub(began.elapsed()) {
                Some(rest) => std::thread::sleep(rest.min(TICK)),
                None => return true,
            }
        }
        false
    }

    /// Keeps a part's problem for `spredict status`, and logs when it comes and when it goes.
    pub fn report<T>(&self, part: Part, result: Result<T, impl Display>) -> Option<T> {
        match result {
            Ok(value) => {
                if self.activity.lock().problems.remove(&part).is_some() {
                    tracing::info!("{part}: working again");
                }
                Some(value)
            }
            Err(error) => {
                let problem = error.to_string();
                if self.activity.lock().problems.insert(part, problem.clone()).as_ref() != Some(&problem) {
                    tracing::error!("{part}: {problem}");
                }
                None
            }
        }
    }
}
