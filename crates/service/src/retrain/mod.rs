//! Trains a model from the journal, puts it in place if it is no worse, and goes back on request.

use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};
use spredict::about::TestFigures;
use spredict::live::versioned::Versioned;
use spredict::{Model, Outcome, Seconds, Timestamp};
use spredict_history::History;
use spredict_train::{
    DELAY, Options, Progress, Timeline, TrainError, default_split, fit, forecast_from, jobs_from, test_figures, train,
};

use crate::disk::ensure_room;
use crate::lock::Lock;
use crate::record::settled_history;
use crate::{Error, Site};

/// A verdict rests on at least this many completed jobs, and on at most this many jobs.
const JUDGED_LEAST: usize = 100;
const JUDGED_MOST: usize = 50_000;
/// A loss of accuracy or AUC that a gain in the other can make up for.
const SMALL_LOSS: f64 = 0.01;
const PREVIOUS: &str = ".previous";

/// The last thing that was done about the model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub at: Timestamp,
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Versioned for Training {
    const VERSION: u32 = 1;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    /// Written first, so that training which gets killed is not due again at once.
    Unfinished,
    First {
        jobs: u64,
    },
    Replaced {
        old: TestFigures,
        new: TestFigures,
    },
    Kept {
        old: TestFigures,
        new: TestFigures,
    },
    Skipped {
        reason: String,
    },
    RolledBack,
}

/// Lowers this thread's priority, and that of the threads it starts, as far as it goes.
pub fn yield_to_everything() -> io::Result<()> {
    // If memory runs out, the kernel is to end this process and not slurmctld. One that was root may not ask for that.
    let _refused = fs::write("/proc/self/oom_score_adj", "1000");
    Ok(rustix::process::setpriority_process(None, 19)?)
}

pub fn retrain(site: &Site, progress: Progress) -> Result<Training, Error> {
    let _only_trainer = lock(site)?;
    note(site, Verdict::Unfinished)?;
    let path = site.state.model();
    let stamp = || path.metadata().ok().map(|file| (file.len(), file.modified().ok()));
    let (before, old) = (stamp(), Model::load(path).ok());
    progress("reading the journal");
    let history = settled_history(&site.state.journal())?;
    let outcome = match &old {
        Some(old) => challenge(old, &history, progress),
        None => train(&history, &Options::default(), progress)
            .map(|new| (Verdict::First { jobs: new.about().jobs }, Some(new))),
    };
    let verdict = match outcome {
        Err(error @ TrainError::TooLittleHistory { .. }) => skipped(error),
        Err(error) => return Err(error.into()),
        Ok(_) if stamp() != before => skipped("someone else replaced the model meanwhile"),
        Ok((verdict, None)) => verdict,
        Ok((verdict, Some(new))) => swap(site, old.as_ref(), &new).map(|()| verdict)?,
    };
    note(site, verdict)
}

/// Exchanges the model and the one before it, so a second rollback undoes the first.
pub fn roll_back(site: &Site) -> Result<Training, Error> {
    let _only_trainer = lock(site)?;
    let path = site.beside_model(PREVIOUS);
    if !path.exists() {
        return Err(Error::NoEarlierModel(path));
    }
    let previous = Model::load(&path).map_err(Error::model(&path))?;
    swap(site, Model::load(site.state.model()).ok().as_ref(), &previous)?;
    note(site, Verdict::RolledBack)
}

/// Splits the jobs that `old` has never seen: the challenger learns from the earlier ones too, and both are judged
/// on the later ones. The winner is returned as it was judged, with its memory brought up to date.
fn challenge(old: &Model, history: &History, progress: Progress) -> Result<(Verdict, Option<Model>), TrainError> {
    if old.published().is_some() {
        return Ok((skipped("the model was trained with --method, and only the default is retrained"), None));
    }
    let unseen = jobs_from(history, old.as_of().max(old.about().trained_until).plus(DELAY).plus(Seconds(1)));
    let first_judged = unseen.get(unseen.len() - (unseen.len() / 2).min(JUDGED_MOST));
    let split = first_judged.map_or(Timestamp(i64::MAX), |job| job.submitted.max(default_split(history)));
    let ends = jobs_from(history, split).iter().filter_map(|job| job.ran());
    let judged = ends.filter(|end| end.outcome == Outcome::Completed).count();
    if judged < JUDGED_LEAST {
        return Ok((skipped(format!("too few new completed jobs to judge on: {judged} of {JUDGED_LEAST}")), None));
    }
    let options = Options { overrun_budget: old.about().overrun_budget, flag_precision: old.about().flag_precision };
    let mut challenger = fit(history, split, &options, progress)?;
    progress("comparing the two models");
    let judge = |model: &Model| {
        let mut model = model.clone();
        catch_up(&mut model, history, split.minus(DELAY));
        test_figures(history, split, &forecast_from(history, split, &mut model))
    };
    let (old, new) = (judge(old), judge(&challenger));
    if !is_no_worse(&old, &new, options.overrun_budget.into()) {
        return Ok((Verdict::Kept { old, new }, None));
    }
    catch_up(&mut challenger, history, Timestamp(i64::MAX));
    challenger.about_mut().test = Some(new.clone());
    Ok((Verdict::Replaced { old, new }, Some(challenger)))
}

fn catch_up(model: &mut Model, history: &History, until: Timestamp) {
    let mut timeline = Timeline::new(history);
    timeline.skip_to(model.as_of());
    timeline.advance_to(until, |event| model.observe(event));
}

/// Accuracy and AUC together must not fall, and neither by much. Overruns within the budget are as good
/// as fewer.
fn is_no_worse(old: &TestFigures, new: &TestFigures, overrun_budget: f64) -> bool {
    let gain =
        |figure: fn(&TestFigures) -> Option<f64>| figure(new).zip(figure(old)).map_or(0.0, |(new, old)| new - old);
    let (accuracy, auc) = (gain(|figures| figures.accuracy), gain(|figures| figures.auc));
    let overruns = |figures: &TestFigures| figures.outrun_share.map(|share| share.max(overrun_budget));
    accuracy + auc >= 0.0 && accuracy.min(auc) >= -SMALL_LOSS && overruns(new) <= overruns(old)
}

/// The model's name always leads to a whole model, and the one that it replaces is never lost.
fn swap(site: &Site, old: Option<&Model>, new: &Model) -> Result<(), Error> {
    let (path, previous) = (site.state.model(), site.beside_model(PREVIOUS));
    let size = path.metadata().map_or(0, |file| file.len());
    ensure_room(site.model_folder(), 2 * size).map_err(Error::file(path))?;
    let aside = site.beside_model(".replaced");
    match old {
        Some(old) => old.save(&aside, None).map_err(Error::file(&aside))?,
        // It may be a later version's, so it is kept.
        None if path.is_file() => fs::rename(path, site.beside_model(".unreadable")).map_err(Error::file(path))?,
        None => {}
    }
    new.save(path, None).map_err(Error::file(path))?;
    old.map_or(Ok(()), |_| fs::rename(&aside, &previous).map_err(Error::file(&previous)))
}

fn lock(site: &Site) -> Result<Lock, Error> {
    let root = site.state.root();
    Lock::take(root, "training.lock").map_err(Error::file(root))?.ok_or(Error::Training)
}

fn note(site: &Site, verdict: Verdict) -> Result<Training, Error> {
    let training = Training { at: Timestamp::now(), verdict };
    training.save(&site.training_file(), None).map_err(Error::file(site.training_file()))?;
    Ok(training)
}

fn skipped(reason: impl ToString) -> Verdict {
    Verdict::Skipped { reason: reason.to_string() }
}

impl fmt::Display for Training {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, old, new) = match &self.verdict {
            Verdict::First { jobs } => return write!(f, "trained a first model on {jobs} jobs"),
            Verdict::Skipped { reason } => return write!(f, "not trained: {reason}"),
            Verdict::Unfinished => return f.write_str("began, and has not finished"),
            Verdict::RolledBack => return f.write_str("went back to the previous model"),
            Verdict::Replaced { old, new } => ("replaced the model", old, new),
            Verdict::Kept { old, new } => ("kept the model, since a new one was worse", old, new),
        };
        write!(f, "{what}; old against new on {} recent jobs", new.jobs)?;
        let figures = [
            ("accuracy", old.accuracy.zip(new.accuracy)),
            ("AUC", old.auc.zip(new.auc)),
            ("overruns", old.outrun_share.zip(new.outrun_share)),
        ];
        let mut known = figures.into_iter().filter_map(|(name, pair)| Some((name, pair?)));
        known.try_for_each(|(name, (old, new))| write!(f, ", {name} {old:.3} / {new:.3}"))
    }
}

#[cfg(test)]
mod tests;
