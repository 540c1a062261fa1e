//! One round of looking at the files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::journal::Progress;
use super::versioned::Versioned;
use super::{BackOff, Feed, Heartbeat, ServiceState, StateDir, Watched};
use crate::controller::{Config, Facts};
use crate::{JobEvent, Model, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Info,
    Error,
}

/// What the hook reads. `None` is a file that is missing or bad, which has been logged.
#[derive(Clone, Default)]
pub struct Loaded {
    pub config: Option<Arc<Config>>,
    pub facts: Option<Arc<Facts>>,
    pub model: Option<Arc<Model>>,
    off: bool,
    pulse: Option<Pulse>,
}

/// A heartbeat on the monotonic clock, so that it runs out even if the clock steps or the loader hangs.
#[derive(Clone, Copy)]
struct Pulse {
    until: Instant,
    back_off: BackOff,
}

impl Loaded {
    pub fn service(&self) -> ServiceState {
        ServiceState {
            off: self.off,
            guard_alive: self.pulse.is_some_and(|pulse| Instant::now() < pulse.until),
            back_off: self.pulse.map(|pulse| pulse.back_off).unwrap_or_default(),
        }
    }
}

pub(super) type Log<'a> = &'a dyn Fn(Severity, &str);

pub(super) struct Loader {
    config_path: PathBuf,
    state_save_location: PathBuf,
    state: Option<StateDir>,
    config: Watched<Arc<Config>>,
    facts: Watched<Arc<Facts>>,
    feed: Watched<Feed>,
    pulse: Watched<Pulse>,
    /// The model in use. It stays so while its successor catches up with the journal.
    model: Option<Arc<Model>>,
    /// The feed's model has seen events that this one has not.
    model_is_behind: bool,
    model_is_new: bool,
    off: bool,
    guard_alive: bool,
    journal_problem: Option<String>,
}

impl Loader {
    pub fn new(config_path: PathBuf, state_save_location: PathBuf) -> Self {
        Self {
            config_path,
            state_save_location,
            state: None,
            config: Watched::default(),
            facts: Watched::default(),
            feed: Watched::default(),
            pulse: Watched::default(),
            model: None,
            model_is_behind: false,
            model_is_new: false,
            off: false,
            guard_alive: false,
            journal_problem: None,
        }
    }

    pub fn loaded(&self) -> Loaded {
        Loaded {
            config: self.config.get().cloned(),
            facts: self.facts.get().cloned(),
            model: self.model.clone(),
            off: self.off,
            pulse: self.pulse.get().copied(),
        }
    }

    /// Does a bounded amount of work, and publishes the result. Returns whether more is waiting.
    pub fn refresh(&mut self, publish: impl Fn(Loaded), log: Log) -> bool {
        // News is logged once it is in force.
        let mut news = Vec::new();
        let mut note = |severity, text: String| news.push((severity, text));
        self.refresh_config(&mut note);
        let more = self.state.clone().is_some_and(|state| {
            self.refresh_facts(&state, &mut note);
            self.refresh_service(&state, &mut note);
            self.refresh_model(&state, &mut note)
        });
        publish(self.loaded());
        news.iter().for_each(|(severity, text)| log(*severity, text));
        more
    }

    fn refresh_config(&mut self, note: &mut impl FnMut(Severity, String)) {
        match self.config.refresh(&self.config_path, |path| Config::load(path).map(Arc::new)) {
            None => {}
            Some(Err(problem)) => note(Severity::Error, format!("{problem}; jobs pass through untouched")),
            Some(Ok(config)) => {
                note(Severity::Info, format!("loaded the configuration {}", self.config_path.display()));
                let state = Some(StateDir::of(config, &self.state_save_location));
                if self.state != state {
                    self.state = state;
                    self.feed.invalidate();
                }
            }
        }
    }

    fn refresh_facts(&mut self, state: &StateDir, note: &mut impl FnMut(Severity, String)) {
        let had_facts = self.facts.get().is_some();
        match self.facts.refresh(state.facts(), |path| Facts::load(path).map(Arc::new)) {
            Some(Ok(_)) if !had_facts => note(Severity::Info, format!("loaded the facts {}", state.facts().display())),
            Some(Err(problem)) => note(Severity::Error, format!("{problem}; jobs pass through untouched")),
            _ => {}
        }
    }

    fn refresh_service(&mut self, state: &StateDir, note: &mut impl FnMut(Severity, String)) {
        // Running without the service is normal, so a heartbeat that cannot be read is only a guard that is not there.
        self.pulse.refresh(&state.heartbeat(), |path| {
            Heartbeat::load(path).map(|heartbeat| Pulse {
                until: Instant::now() + Duration::from_secs(heartbeat.remaining(Timestamp::now()).0.into()),
                back_off: heartbeat.back_off,
            })
        });
        let guard_alive = self.pulse.get().is_some_and(|pulse| Instant::now() < pulse.until);
        if std::mem::replace(&mut self.guard_alive, guard_alive) != guard_alive {
            note(Severity::Info, if guard_alive { "the guard is alive" } else { "the guard is gone" }.to_owned());
        }
        let off = state.is_off();
        if std::mem::replace(&mut self.off, off) != off {
            note(Severity::Info, if off { "switched off" } else { "switched on" }.to_owned());
        }
    }

    fn refresh_model(&mut self, state: &StateDir, note: &mut impl FnMut(Severity, String)) -> bool {
        match self.feed.refresh(state.model(), |path| Feed::open(path, &state.journal())) {
            None => {}
            Some(Ok(_)) => self.model_is_new = true,
            Some(Err(problem)) => note(Severity::Error, format!("{problem}; jobs pass through untouched")),
        }
        let Some(Feed { model, journal }) = self.feed.get_mut() else {
            self.model = None;
            return false;
        };
        let observe = |event: &JobEvent| {
            self.model_is_behind = true;
            model.observe(event);
        };
        match journal.step(observe) {
            Ok(Progress::More) => return true,
            Ok(Progress::Rewritten) => {
                note(Severity::Info, "the event journal was rewritten; reading it again".to_owned());
                self.feed.invalidate();
                return true;
            }
            Ok(Progress::CaughtUp) => self.journal_problem = None,
            Err(error) => {
                let problem = format!("{error}; predicting without the latest jobs");
                if self.journal_problem.replace(problem.clone()).as_ref() != Some(&problem) {
                    note(Severity::Error, problem);
                }
            }
        }
        if std::mem::take(&mut self.model_is_behind) || self.model_is_new || self.model.is_none() {
            self.model = Some(Arc::new(model.clone()));
        }
        if std::mem::take(&mut self.model_is_new) {
            note(Severity::Info, format!("loaded the model {}", state.model().display()));
        }
        false
    }
}
