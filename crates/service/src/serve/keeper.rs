//! The main thread: it holds the lock, watches the configuration, and writes down what the other threads find.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use spredict::controller::{Config, Facts};
use spredict::live::versioned::Versioned;
use spredict::live::{Heartbeat, Watched};
use spredict::{Seconds, Timestamp};

use super::shared::{Shared, Sighting};
use crate::guard::Ledger;
use crate::lock::{self, Lock};
use crate::status::{Activity, Part};
use crate::{Error, Site, metrics};

const STANDBY_RETRY: Duration = Duration::from_secs(1);
/// Facts that have not changed are written this often, to show that they are fresh.
const FACTS_EVERY: Duration = Duration::from_secs(20);
/// A draft this old was left by a writer that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Keeper {
    lock: Option<Lock>,
    config: Watched<Config>,
    seen: Option<Arc<Sighting>>,
    ledger: Option<Ledger>,
    facts: Option<(Facts, Instant)>,
    reported: Option<Instant>,
}

impl Keeper {
    /// Stands by while another service runs. Returns false if this one is told to stop first.
    pub fn wait_for_turn(&mut self, shared: &Shared) -> bool {
        if self.keep_lock(shared).is_err() {
            tracing::warn!("another service is running; standing by to take over when it ends");
            while self.keep_lock(shared).is_err() {
                if !shared.pause(STANDBY_RETRY) {
                    return false;
                }
                self.watch_config(shared);
            }
        }
        let site = shared.site();
        shared.off.store(site.state.is_off(), Ordering::Relaxed);
        shared.activity.lock().back_off = Activity::load(&site.activity_file()).unwrap_or_default().back_off;
        remove_abandoned_drafts(&site);
        true
    }

    pub fn round(&mut self, shared: &Shared) -> Result<(), Error> {
        self.watch_config(shared);
        self.keep_lock(shared)?;
        let site = shared.site();
        shared.off.store(site.state.is_off(), Ordering::Relaxed);
        if let Some(sighting) = shared.next_sighting(&mut self.seen) {
            shared.report(Part::State, self.write_state(&site, shared, &sighting));
        }
        if self.reported.is_none_or(|at| at.elapsed() >= shared.poll_interval()) {
            self.reported = Some(Instant::now());
            shared.report(Part::Metrics, write_reports(&site, shared));
        }
        Ok(())
    }

    /// Without a lock the service still guards: two guards do the same thing, and none loses jobs.
    fn keep_lock(&mut self, shared: &Shared) -> Result<(), Error> {
        let site = shared.site();
        let root = site.state.root();
        if !self.lock.as_ref().is_some_and(|lock| lock.holds(root)) {
            (self.lock, self.ledger, self.facts) = (None, None, None);
            if let Some(lock) = shared.report(Part::Lock, Lock::take(root, lock::SERVICE).map_err(Error::file(root))) {
                self.lock = Some(lock.ok_or(Error::Superseded)?);
            }
        }
        Ok(())
    }

    /// A configuration that has gone bad leaves the last good one in force.
    fn watch_config(&mut self, shared: &Shared) {
        let Some(news) = self.config.refresh(&Site::config_path(), Config::load) else { return };
        let site = news
            .map_err(str::to_owned)
            .and_then(|config| Site::with(config.clone()).map_err(|error| error.to_string()));
        if let Some(site) = shared.report(Part::Configuration, site) {
            tracing::info!("loaded the configuration {}", Site::config_path().display());
            shared.set_site(site);
        }
    }

    /// The heartbeat comes last: it vouches for the rest.
    fn write_state(&mut self, site: &Site, shared: &Shared, sighting: &Sighting) -> Result<(), Error> {
        let round = &sighting.round;
        self.write_ledger(site, &sighting.ledger)?;
        let Some(facts) = round.facts.clone().filter(|_| shared.users_asked.load(Ordering::Relaxed)) else {
            return Ok(());
        };
        let users = shared.users.lock().clone();
        let accounting = facts.accounting.map(|unread| users.accounting.unwrap_or(unread));
        self.write_facts(site, Facts { user_names: users.user_names, accounting, ..facts })?;
        if round.error.is_some() || round.unfinished {
            return Ok(());
        }
        let valid_for = Seconds(30 + 2 * site.config.service.poll.0);
        let heartbeat = Heartbeat { at: round.queue.at, valid_for, back_off: shared.activity.lock().back_off };
        heartbeat.save(&site.state.heartbeat(), None).map_err(Error::file(site.state.heartbeat()))
    }

    fn write_ledger(&mut self, site: &Site, ledger: &Ledger) -> Result<(), Error> {
        let path = site.ledger_file();
        if self.ledger.as_ref() != Some(ledger) || !path.exists() {
            ledger.save(&path, None).map_err(Error::file(path))?;
            self.ledger = Some(ledger.clone());
        }
        Ok(())
    }

    fn write_facts(&mut self, site: &Site, facts: Facts) -> Result<(), Error> {
        let (path, undated) = (site.state.facts(), Facts { gathered: Timestamp(0), ..facts.clone() });
        if self.facts.as_ref().is_none_or(|(written, at)| *written != undated || at.elapsed() >= FACTS_EVERY) {
            facts.save(path, None).map_err(Error::file(path))?;
            self.facts = Some((undated, Instant::now()));
        }
        Ok(())
    }

    /// Removing a file works on a full disk too.
    pub fn take_back_heartbeat(&self, site: &Site) {
        let _never_written = fs::remove_file(site.state.heartbeat());
    }

    pub fn sign_off(&mut self, site: &Site, shared: &Shared, ledger: &Ledger) {
        shared.report(Part::State, self.write_ledger(site, ledger).and_then(|()| write_reports(site, shared)));
    }
}

fn write_reports(site: &Site, shared: &Shared) -> Result<(), Error> {
    let activity = Activity { at: Timestamp::now(), ..shared.activity.lock().clone() };
    activity.save(&site.activity_file(), None).map_err(Error::file(site.activity_file()))?;
    metrics::write(site, &activity).map_err(Error::file(site.metrics_file()))
}

fn remove_abandoned_drafts(site: &Site) {
    for entry in site.state.root().read_dir().into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|modified| modified.elapsed().ok());
        if entry.file_name().as_encoded_bytes().starts_with(b".spredict-") && age > Some(ABANDONED_AFTER) {
            let _only_takes_space = fs::remove_file(entry.path());
        }
    }
}
