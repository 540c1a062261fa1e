//! The ways to advise a scheduler that are compared.

use std::fmt;

use serde::{Deserialize, Serialize};
use spredict::controller::{Config, Mode};
use spredict::{JobRequest, Minutes, Model, Prediction, Seconds};
use spredict_train::baselines::RecentJobs;
use spredict_train::{DELAY, Forecaster, Timeline};

use crate::closed_loop::ClosedLoop;
use crate::plugin::{Plugin, certain};
use crate::scheduler::{Advice, Correction, Rules, Run};
use crate::setup::Setup;
use crate::tune::Choice;
use crate::workload::Workload;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    /// The scheduler plans with users' limits.
    User,
    /// It plans with the mean of the user's last two runtimes, corrected in steps (Tsafrir's EASY+).
    LastTwo,
    /// The same, and backfills the shortest job first, which stock Slurm cannot.
    EasyPlusPlus,
    /// The plugin with its nudge off.
    Estimates,
    /// The plugin's nudge, with each job's limit in place of a prediction.
    Nudge,
    /// The plugin in full.
    Spredict,
    /// The plugin in full, with each job's real runtime in place of a prediction.
    TrueRuntimes,
}

impl Policy {
    pub const ALL: [Self; 7] = [
        Self::User,
        Self::LastTwo,
        Self::EasyPlusPlus,
        Self::Estimates,
        Self::Nudge,
        Self::Spredict,
        Self::TrueRuntimes,
    ];

    pub fn needs_model(self) -> bool {
        matches!(self, Self::Estimates | Self::Spredict)
    }

    pub fn needs_config(self) -> bool {
        !matches!(self, Self::User | Self::LastTwo | Self::EasyPlusPlus)
    }

    /// Whether it does nothing but give the scheduler estimates.
    pub fn needs_soft_limits(self) -> bool {
        matches!(self, Self::LastTwo | Self::EasyPlusPlus | Self::Estimates)
    }

    /// A policy that shows one part of the plugin turns that part on, even where `config` leaves it off.
    fn config(self, config: &Config) -> Config {
        let mut config = config.clone();
        if self != Self::Spredict {
            config.partitions.clear();
            config.mode = Mode::Estimate;
            config.estimates = self != Self::Nudge;
            config.nudge_head_start_minutes = match (self, config.nudge_head_start_minutes) {
                (Self::Estimates, _) => Minutes(0),
                (_, Minutes(0)) => Choice::USUAL.head_start,
                (_, chosen) => chosen,
            };
        }
        config
    }
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::User => "users' limits",
            Self::LastTwo => "mean of the last two",
            Self::EasyPlusPlus => "EASY++",
            Self::Estimates => "spredict, estimates only",
            Self::Nudge => "nudge from users' limits",
            Self::Spredict => "spredict",
            Self::TrueRuntimes => "true runtimes",
        })
    }
}

/// What the policies know when a period begins.
pub struct Contenders<'a> {
    setup: &'a Setup,
    config: &'a Config,
    model: Option<&'a Model>,
    recent_jobs: RecentJobs,
}

impl<'a> Contenders<'a> {
    pub fn new(setup: &'a Setup, config: &'a Config, model: Option<&'a Model>, workload: &Workload) -> Self {
        let mut recent_jobs = RecentJobs::default();
        Timeline::new(workload.history).advance_to(workload.start.minus(DELAY), |event| recent_jobs.observe(event));
        Self { setup, config, model, recent_jobs }
    }

    pub fn replay(&self, policy: Policy, workload: &Workload) -> Vec<Run> {
        let setup = self.setup;
        let plugin = || Plugin::new(policy.config(self.config), setup, workload);
        let if_runtime_were = |runtime: &dyn Fn(usize) -> Option<Seconds>| {
            replay_predicted(setup, workload, &plugin(), |task| runtime(task).map(certain))
        };
        match policy {
            Policy::User => setup.replay(workload, Rules::default(), &mut |_| Advice::default()),
            Policy::LastTwo | Policy::EasyPlusPlus => {
                let rules = Rules { correction: Correction::Steps, shortest_first: policy == Policy::EasyPlusPlus };
                let advise = |recent: &RecentJobs, _, request: &JobRequest, now| Advice {
                    estimate: recent.forecast(request, now).runtime,
                    ..Advice::default()
                };
                setup.replay(workload, rules, &mut ClosedLoop::new(workload, self.recent_jobs.clone(), advise))
            }
            Policy::Estimates | Policy::Spredict => {
                let model = self.model.expect("a policy that needs a model is given one");
                replay_model(setup, workload, &plugin(), model, |_, _| {})
            }
            Policy::Nudge => if_runtime_were(&|task| workload.tasks[task].limit),
            Policy::TrueRuntimes => if_runtime_were(&|task| Some(workload.tasks[task].runtime)),
        }
    }
}

/// Replays with a copy of `model` in the loop, and shows `predicted` each task's prediction.
pub fn replay_model(
    setup: &Setup,
    workload: &Workload,
    plugin: &Plugin,
    model: &Model,
    mut predicted: impl FnMut(usize, &Prediction),
) -> Vec<Run> {
    // No event arrives within one second, so the tasks of an array, or of a burst, share one prediction.
    let mut last = None;
    let advise = |model: &Model, task, request: &_, now| {
        let asked = (*request, now);
        last.take_if(|(before, _)| *before != asked);
        let (_, prediction) = last.get_or_insert_with(|| (asked, model.predict(request, now)));
        predicted(task, prediction);
        plugin.advise(request, prediction)
    };
    setup.replay(workload, Rules::default(), &mut ClosedLoop::new(workload, model.clone(), advise))
}

/// Replays with predictions that are known beforehand.
pub fn replay_predicted(
    setup: &Setup,
    workload: &Workload,
    plugin: &Plugin,
    prediction: impl Fn(usize) -> Option<Prediction>,
) -> Vec<Run> {
    setup.replay(workload, Rules::default(), &mut |task| {
        let prediction = (task >= workload.carried).then(|| prediction(task)).flatten();
        prediction.map_or_else(Advice::default, |prediction| plugin.advise(&workload.request(task), &prediction))
    })
}
