//! Picks the planning quantile and the nudge by replaying the training period.

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use spredict::controller::{Config, Mode};
use spredict::{Minutes, Model, Prediction, RuntimePrediction, Timestamp};
use spredict_history::History;
use spredict_train::{Options, Progress, fit, jobs_from};

use crate::SimulateError;
use crate::figures::{QueueFigures, Spread};
use crate::plugin::Plugin;
use crate::policy::{replay_model, replay_predicted};
use crate::scheduler::{Advice, Rules, Run};
use crate::setup::Setup;
use crate::workload::Workload;

/// The most jobs that are replayed for each candidate.
const MOST_JOBS: usize = 100_000;
/// Short periods are noisy and cheap, so they are replayed until this many jobs have run, within `RUNS`.
const JOBS_OF_ALL_RUNS: usize = 100_000;
const RUNS: std::ops::RangeInclusive<usize> = 2..=8;

/// The most that a choice may raise the 99.9th percentile of the wait.
pub const TAIL_BUDGET: f64 = 1.25;
/// A choice must cut the bounded slowdown to this share to be worth making.
const WORTHWHILE: f64 = 0.85;
/// Another choice must cut the slowdown of the one in hand to this share; smaller gaps rarely last.
const CLEARLY_BETTER: f64 = 0.85;

/// How often the search may move to a neighbouring choice before it finds an acceptable one.
const MOST_STEPS: usize = 2;
const QUANTILES: [Option<f32>; 5] = [None, Some(0.95), Some(0.9), Some(0.8), Some(0.6)];
const DAY: u32 = 24 * 60;
const HEAD_STARTS: [Minutes; 6] =
    [Minutes(0), Minutes(DAY / 4), Minutes(DAY), Minutes(2 * DAY), Minutes(3 * DAY), Minutes(5 * DAY)];
const SHORTS: [Minutes; 4] = [Minutes(20), Minutes(45), Minutes(60), Minutes(120)];

/// The plugin's settings that bear on the queue.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Choice {
    /// `None` turns estimates off.
    pub plan_quantile: Option<f32>,
    /// Zero turns the nudge off.
    #[serde(rename = "nudge_head_start_minutes")]
    pub head_start: Minutes,
    #[serde(rename = "nudge_short_minutes")]
    pub short: Minutes,
}

impl Choice {
    /// Where the search begins.
    pub const USUAL: Self = Self { plan_quantile: Some(0.9), head_start: Minutes(3 * DAY), short: Minutes(60) };
    pub const NOTHING: Self = Self { plan_quantile: None, head_start: Minutes(0), ..Self::USUAL };

    pub fn nudges(self) -> bool {
        self.head_start > Minutes(0)
    }

    pub fn acts(self) -> bool {
        self.nudges() || self.plan_quantile.is_some()
    }

    pub fn config(self) -> Config {
        Config {
            mode: if self.acts() { Mode::Estimate } else { Mode::Watch },
            estimates: self.plan_quantile.is_some(),
            plan_quantile: self.plan_quantile.unwrap_or(RuntimePrediction::DEFAULT_PLAN_QUANTILE),
            nudge_head_start_minutes: self.head_start,
            nudge_short_minutes: self.short,
            ..Config::default()
        }
    }

    /// The nearest choice that the plugin would act on at this site.
    fn possible_in(self, setup: &Setup) -> Self {
        let overtaken = |head_start: &Minutes| setup.as_plugin_sees_it().age_overtakes(head_start.seconds()).is_ok();
        let head_start =
            HEAD_STARTS.into_iter().filter(overtaken).rfind(|&it| it <= self.head_start).unwrap_or_default();
        Self { plan_quantile: self.plan_quantile.filter(|_| setup.soft_limits), head_start, short: self.short }
    }

    fn is_possible_in(self, setup: &Setup) -> bool {
        self == self.possible_in(setup)
    }

    /// The choices that differ from this one in one setting.
    fn neighbours(self) -> impl Iterator<Item = Self> {
        let quantiles = QUANTILES.map(|plan_quantile| Self { plan_quantile, ..self });
        let head_starts = HEAD_STARTS.map(|head_start| Self { head_start, ..self });
        let shorts = SHORTS.map(|short| Self { short, ..self }).into_iter().filter(|choice| choice.nudges());
        quantiles.into_iter().chain(head_starts).chain(shorts)
    }
}

/// A choice, with its figures as shares of those under users' limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub choice: Choice,
    pub slowdown_ratio: f64,
    pub wait_mean_ratio: f64,
    pub wait_p999_ratio: f64,
}

impl Trial {
    pub fn of(choice: Choice, figures: &QueueFigures, baseline: &QueueFigures) -> Self {
        // A minute on both sides keeps a site where next to nobody waits from showing huge ratios.
        let wait_ratio = |wait: f64, before: f64| wait.max(60.0) / before.max(60.0);
        Self {
            choice,
            slowdown_ratio: figures.bounded_slowdown / baseline.bounded_slowdown,
            wait_mean_ratio: wait_ratio(figures.wait_mean_s, baseline.wait_mean_s),
            wait_p999_ratio: wait_ratio(figures.wait_p999_s, baseline.wait_p999_s),
        }
    }

    /// The factor by which the worst figure exceeds what is acceptable.
    fn excess(&self) -> f64 {
        (self.slowdown_ratio / WORTHWHILE).max(self.wait_mean_ratio).max(self.wait_p999_ratio / TAIL_BUDGET)
    }

    fn is_acceptable(&self) -> bool {
        self.excess() <= 1.0
    }

    fn beats(&self, other: &Self) -> bool {
        match (self.is_acceptable(), other.is_acceptable()) {
            (true, true) => self.slowdown_ratio < CLEARLY_BETTER * other.slowdown_ratio,
            (false, false) => self.excess() < other.excess(),
            (acceptable, _) => acceptable,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    pub from: Timestamp,
    pub until: Timestamp,
    pub jobs: usize,
    pub chosen: Trial,
    pub trials: Vec<Trial>,
}

/// Replays the later half of the jobs before `until`, with a model that learnt from those before them.
pub fn tune(history: &History, until: Timestamp, setup: &Setup, progress: Progress) -> Result<Tuning, SimulateError> {
    let jobs = &history.jobs()[..history.jobs().len() - jobs_from(history, until).len()];
    let first = jobs.get(jobs.len() - (jobs.len() / 2).min(MOST_JOBS));
    let from = first.map_or(until, |job| job.submitted);
    let model = fit(history, from, &Options::default(), &|stage| progress(&format!("tuning: {stage}")))
        .map_err(SimulateError::TuningModel)?;
    let workload = Workload::new(history, &setup.site, from..until)?;
    progress("tuning: replaying the training period");
    let bench = Bench::new(&model, &workload, setup);
    let mut best = bench.trial(Choice::USUAL.possible_in(setup));
    let mut trials = vec![best];
    for step in 1..=MOST_STEPS {
        progress(&format!("tuning: trying other settings, step {step}"));
        let possible = best.choice.neighbours().filter(|&choice| choice.acts() && choice.is_possible_in(setup));
        let untried = possible.filter(|&choice| trials.iter().all(|trial| trial.choice != choice));
        let mut tried: Vec<_> = untried.collect_vec().into_par_iter().map(|choice| bench.trial(choice)).collect();
        tried.sort_by(|a, b| a.slowdown_ratio.total_cmp(&b.slowdown_ratio));
        best = tried.iter().fold(best, |best, &trial| if trial.beats(&best) { trial } else { best });
        trials.extend(tried);
        // A period has few congested spells, so going on would fit those rather than the site.
        if best.is_acceptable() {
            break;
        }
    }
    let chosen = if best.is_acceptable() { best } else { Trial::of(Choice::NOTHING, &bench.baseline, &bench.baseline) };
    Ok(Tuning { from, until, jobs: workload.measured().len(), chosen, trials })
}

/// Predicting costs far more than scheduling. So the loop is closed once, with the usual choice, and every trial
/// reuses those predictions.
struct Bench<'a> {
    setup: &'a Setup,
    workloads: Vec<Workload<'a>>,
    /// By index into the history, less `first_job`.
    predictions: Vec<Option<Prediction>>,
    first_job: usize,
    baseline: QueueFigures,
}

impl<'a> Bench<'a> {
    fn new(model: &Model, workload: &Workload<'a>, setup: &'a Setup) -> Self {
        let runs = (JOBS_OF_ALL_RUNS / workload.tasks.len()).clamp(*RUNS.start(), *RUNS.end());
        let workloads: Vec<_> = (0..runs as u32).map(|run| workload.perturbed(run)).collect();
        let first_job = workload.jobs[workload.carried];
        let mut predictions = vec![None; workload.jobs[workload.jobs.len() - 1] + 1 - first_job];
        let plugin = Plugin::new(Choice::USUAL.possible_in(setup).config(), setup, workload);
        let keep =
            |task: usize, prediction: &Prediction| predictions[workload.jobs[task] - first_job] = Some(*prediction);
        let unadvised = |workload: &Workload| setup.replay(workload, Rules::default(), &mut |_| Advice::default());
        let (_, baseline) = rayon::join(
            || replay_model(setup, workload, &plugin, model, keep),
            || mean_figures(setup, &workloads, unadvised),
        );
        Self { setup, workloads, predictions, first_job, baseline }
    }

    fn trial(&self, choice: Choice) -> Trial {
        let plugin = Plugin::new(choice.config(), self.setup, &self.workloads[0]);
        let figures = mean_figures(self.setup, &self.workloads, |workload| {
            replay_predicted(self.setup, workload, &plugin, |task| {
                self.predictions[workload.jobs[task] - self.first_job]
            })
        });
        Trial::of(choice, &figures, &self.baseline)
    }
}

fn mean_figures(setup: &Setup, workloads: &[Workload], replay: impl Fn(&Workload) -> Vec<Run> + Sync) -> QueueFigures {
    let figures: Vec<_> = workloads.par_iter().map(|workload| setup.figures(workload, &replay(workload))).collect();
    Spread::of(&figures).mean
}
