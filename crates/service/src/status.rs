//! `spredict status`, and the file in which the service says what it is doing.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use spredict::controller::{Facts, Mode};
use spredict::live::versioned::Versioned;
use spredict::live::{BackOff, Heartbeat};
use spredict::{About, Model, Seconds, Timestamp};

use crate::follow::Source;
use crate::guard::Tally;
use crate::retrain::Training;
use crate::score::LiveFigures;
use crate::{Error, Site, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Configuration,
    Lock,
    State,
    Guard,
    History,
    Facts,
    Training,
    Metrics,
}

impl Part {
    pub const ALL: [Self; 8] = {
        use Part::*;
        [Configuration, Lock, State, Guard, History, Facts, Training, Metrics]
    };
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Counts are since the service started.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    pub at: Timestamp,
    pub source: Option<Source>,
    pub recorded_until: Option<Timestamp>,
    pub is_catching_up: bool,
    pub events: u64,
    pub guarded_jobs: usize,
    pub tally: Tally,
    pub model_trained_until: Option<Timestamp>,
    pub figures: LiveFigures,
    pub back_off: BackOff,
    pub problems: BTreeMap<Part, String>,
}

impl Versioned for Activity {
    const VERSION: u32 = 1;
}

/// Ages are in seconds.
#[derive(Serialize)]
pub struct Status {
    pub state_dir: PathBuf,
    pub mode: Mode,
    pub off: bool,
    pub service_running: bool,
    pub guard_alive: bool,
    pub model: Option<About>,
    pub model_problem: Option<String>,
    pub model_age_s: Option<Seconds>,
    pub history_age_s: Option<Seconds>,
    pub facts_age_s: Option<Seconds>,
    pub facts_fresh: bool,
    pub federated: bool,
    pub last_training: Option<Training>,
    /// As the service last wrote it.
    pub service: Option<Activity>,
}

impl Status {
    pub fn of(site: &Site) -> Self {
        let (state, now) = (&site.state, Timestamp::now());
        let model =
            Model::load_to_serve(state.model()).map(|model| model.about().clone()).map_err(Error::model(state.model()));
        let (facts, service) = (Facts::load(state.facts()).ok(), Activity::load(&site.activity_file()).ok());
        Self {
            state_dir: state.root().to_owned(),
            mode: site.config.highest_mode(),
            off: state.is_off(),
            service_running: lock::is_held(state.root(), lock::SERVICE),
            guard_alive: Heartbeat::load(&state.heartbeat()).is_ok_and(|heartbeat| heartbeat.remaining(now).0 > 0),
            model_age_s: model.as_ref().ok().map(|about| now.since(about.trained_until)),
            model_problem: model.as_ref().err().map(Error::to_string),
            model: model.ok(),
            history_age_s: service.as_ref().and_then(|service| service.recorded_until).map(|until| now.since(until)),
            facts_age_s: facts.as_ref().map(|facts| now.since(gathered(facts))),
            federated: facts.as_ref().is_some_and(|facts| facts.federated),
            facts_fresh: facts.is_some_and(|facts| facts.is_fresh(now, site.config.facts_max_age_minutes)),
            last_training: Training::load(&site.training_file()).ok(),
            service,
        }
    }
}

/// When the oldest part of the facts was gathered.
pub(crate) fn gathered(facts: &Facts) -> Timestamp {
    facts.accounting.as_ref().map_or(facts.gathered, |accounting| accounting.gathered.min(facts.gathered))
}

pub(crate) fn describe_back_off(back_off: BackOff) -> String {
    let features =
        [("estimates and nudges", back_off.estimates), ("fills", back_off.fills), ("warnings", back_off.warnings)];
    match Vec::from_iter(features.iter().filter(|feature| feature.1).map(|feature| feature.0)).join(", ") {
        paused if paused.is_empty() => "nothing is paused".to_owned(),
        paused => format!("paused: {paused}"),
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = |name: &str, text: fmt::Arguments| writeln!(f, "{name:<16}{text}");
        let switched = if self.off { ", but switched off (`spredict on` resumes)" } else { "" };
        line("Mode", format_args!("{}{switched}", self.mode))?;
        line("State", format_args!("{}", self.state_dir.display()))?;
        let service = match (self.service_running, self.guard_alive) {
            (true, true) => "running; the guard is alive",
            (true, false) => "running, but the guard is not alive",
            (false, _) => "not running",
        };
        line("Service", format_args!("{service}"))?;
        match self.model.as_ref().zip(self.model_age_s) {
            Some((about, age)) => {
                line("Model", format_args!("{age} old; {} jobs of {} users", about.jobs, about.users))
            }
            None => line("Model", format_args!("none: {}", self.model_problem.as_deref().unwrap_or_default())),
        }?;
        if let Some(training) = &self.last_training {
            line("Last training", format_args!("{} ago: {training}", Timestamp::now().since(training.at)))?;
        }
        match self.facts_age_s {
            Some(age) => line("Facts", format_args!("{age} old{}", if self.facts_fresh { "" } else { ": stale" })),
            None => line("Facts", format_args!("none")),
        }?;
        let Some(service) = &self.service else { return Ok(()) };
        if let Some((age, source)) = self.history_age_s.zip(service.source.as_ref()) {
            let catching_up = if service.is_catching_up { "; catching up" } else { "" };
            line("History", format_args!("current to {age} ago, from {source}{catching_up}"))?;
        }
        let (Activity { tally, figures, .. }, about) = (service, self.model.as_ref());
        let (extended, restored) = (tally.limits_extended, tally.limits_restored);
        line(
            "Filled limits",
            format_args!("{} guarded; {extended} extensions, {restored} restored", service.guarded_jobs),
        )?;
        line("Estimates", format_args!("{} withdrawn", tally.estimates_withdrawn))?;
        let live = [
            (
                "Accuracy",
                figures.accuracy,
                figures.completed_jobs,
                "tested",
                about.and_then(|it| it.test.as_ref()?.accuracy),
            ),
            (
                "Overruns",
                figures.outrun_share,
                figures.completed_jobs,
                "budget",
                about.map(|it| it.overrun_budget.into()),
            ),
            (
                "Flag precision",
                figures.flag_precision,
                figures.flagged_jobs,
                "aim",
                about.map(|it| it.flag_precision.into()),
            ),
        ];
        for (name, figure, jobs, word, reference) in live {
            let reference = reference.map(|value| format!(" ({word}: {value:.3})")).unwrap_or_default();
            match figure {
                Some(figure) => line(name, format_args!("{figure:.3} on the last {jobs} jobs{reference}")),
                None => line(name, format_args!("no jobs to score yet{reference}")),
            }?;
        }
        line("Back-off", format_args!("{}", describe_back_off(service.back_off)))?;
        service.problems.iter().try_for_each(|(part, problem)| line("Problem", format_args!("{part}: {problem}")))
    }
}
