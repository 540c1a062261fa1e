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
use crate::retrain::{Training, Verdict};
use crate::status::{Activity, Part};

const PAUSE_AFTER_DYING: Duration = Duration::from_secs(600);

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
        let last = Training::load(&site.training_file()).ok();
        let age = |at: Timestamp| Duration::from_secs(Timestamp::now().0.abs_diff(at.0));
        let Some(trained_until) = activity.model_trained_until else {
            let just_died =
                last.is_some_and(|last| last.verdict == Verdict::Unfinished && age(last.at) < PAUSE_AFTER_DYING);
            return !just_died && self.tried_with.replace(activity.events) != Some(activity.events);
        };
        self.tried_with = None;
        age(last.map_or(trained_until, |last| last.at)).as_secs() >= u64::from(hours) * 3600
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

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;
    use crate::fixtures::site_in;
    use crate::retrain::retrain;

    #[test]
    fn training_that_died_is_not_due_again_after_a_restart() {
        for model_trained_until in [None, Some(Timestamp(0))] {
            let folder = tempfile::tempdir().unwrap();
            let activity = Activity { recorded_until: Some(Timestamp(0)), model_trained_until, ..Activity::default() };
            let site = site_in(folder.path());
            assert!(Trainer::default().is_due(&site, &activity));
            assert!(catch_unwind(AssertUnwindSafe(|| retrain(&site, &|_| panic!("on purpose")))).is_err());
            assert!(!Trainer::default().is_due(&site, &activity));
        }
    }
}
