//! Runs `spredict retrain` when it is due. As a process of its own, it can neither stall nor crash the guard.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use spredict::Timestamp;
use spredict::live::versioned::Versioned;

use super::Worker;
use super::shared::{Shared, TICK};
use crate::Site;
use crate::retrain::Training;
use crate::status::{Activity, Part};

#[derive(Default)]
pub struct Trainer {
    /// How many events there were at the last attempt to train a missing model.
    tried_with: Option<u64>,
    last_news: String,
}

impl Worker for Trainer {
    fn round(&mut self, shared: &Shared) -> Duration {
        let (site, activity, began) = (shared.site(), shared.activity.lock().clone(), Instant::now());
        if self.is_due(&site, &activity) {
            // Training that keeps failing takes no more than a tenth of the time.
            let Some(news) = shared.report(Part::Training, run_child(shared)) else {
                return shared.poll_interval().max(began.elapsed() * 9);
            };
            if let Some(news) = news.filter(|news| *news != self.last_news) {
                tracing::info!("{news}");
                self.last_news = news;
            }
        }
        shared.poll_interval()
    }
}

impl Trainer {
    fn is_due(&mut self, site: &Site, activity: &Activity) -> bool {
        let hours = site.config.service.retrain_hours;
        if hours == 0 || activity.recorded_until.is_none() || activity.is_catching_up {
            return false;
        }
        let Some(trained_until) = activity.model_trained_until else {
            return self.tried_with.replace(activity.events) != Some(activity.events);
        };
        self.tried_with = None;
        let last = Training::load(&site.training_file()).map_or(trained_until, |training| training.at);
        Timestamp::now().0.abs_diff(last.0) >= u64::from(hours) * 3600
    }
}

/// What the child said; `None` if the service stops first.
fn run_child(shared: &Shared) -> io::Result<Option<String>> {
    // This very program, even after an upgrade has replaced its file.
    let mut command = Command::new("/proc/self/exe");
    let mut child = command.arg0("spredict").arg("retrain").stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    while child.try_wait()?.is_none() {
        if !shared.pause(TICK) {
            child.kill()?;
            return child.wait().map(|_| None);
        }
    }
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!("`spredict retrain` ended with {}; see the log", output.status)));
    }
    Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()))
}
