//! The one interface to all the methods.

use std::fmt;
use std::str::FromStr;

use spredict::methods::Published;
use spredict::{JobEvent, JobRequest, Model, Seconds, Timestamp};
use spredict_history::History;
use spredict_train::{
    DELAY, Forecast, Forecaster, Options, Progress, Timeline, TrainError, forecast_from, jobs_from, test_figures,
};

use crate::error::{MethodError, Result};
use crate::lsn::Learner;
use crate::past::Past;
use crate::{elm, extra_random, lsn, lstm, mdff};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    LsnSvr,
    LsnTree,
    LsnForest,
    ExtraRandom,
    Mdff,
    Lstm,
    Elm,
}

impl Method {
    pub const ALL: [Self; 7] =
        [Self::LsnSvr, Self::LsnTree, Self::LsnForest, Self::ExtraRandom, Self::Mdff, Self::Lstm, Self::Elm];

    pub fn name(self) -> &'static str {
        match self {
            Self::LsnSvr => "lsn-svr",
            Self::LsnTree => "lsn-tree",
            Self::LsnForest => "lsn-forest",
            Self::ExtraRandom => "extra-random",
            Self::Mdff => "mdff",
            Self::Lstm => "lstm",
            Self::Elm => "elm",
        }
    }

    /// Learns from the jobs that ended before `before`, and remembers the events that had arrived by then.
    pub fn fit(self, history: &History, before: Timestamp, progress: Progress) -> Result<Published> {
        let past = Past { history, before };
        progress(&format!("{self}: training"));
        let progress: Progress = &|stage| progress(&format!("{self}: {stage}"));
        let mut published = match self {
            Self::LsnSvr => lsn::fit(past, Learner::Svr),
            Self::LsnTree => lsn::fit(past, Learner::Tree),
            Self::LsnForest => lsn::fit(past, Learner::Forest),
            Self::ExtraRandom => extra_random::fit(past, progress),
            Self::Mdff => mdff::fit(past, progress),
            Self::Lstm => lstm::fit(past, progress),
            Self::Elm => elm::fit(past),
        }?;
        Timeline::new(history).advance_to(before.minus(DELAY), |event| published.observe(event));
        Ok(published)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Self, String> {
        named(name, &Self::ALL, Self::name)
    }
}

/// The choice that is spelled `name`, or a message that lists them.
pub fn named<T: Copy>(name: &str, all: &[T], spelling: fn(T) -> &'static str) -> std::result::Result<T, String> {
    let found = all.iter().copied().find(|&choice| spelling(choice).eq_ignore_ascii_case(name));
    found.ok_or_else(|| format!("choose one of {}", Vec::from_iter(all.iter().copied().map(spelling)).join(", ")))
}

/// A model for production, in which `method` answers its half and the default the other.
pub fn train(method: Method, history: &History, options: &Options, progress: Progress) -> Result<Model> {
    let default = spredict_train::train(history, options, progress)?;
    let after_all = default.as_of().plus(DELAY).plus(Seconds(1));
    let mut model = default.with_published(method.fit(history, after_all, progress)?);
    let Some(default_test) = model.about_mut().test.take() else { return Ok(model) };

    let split = default_test.split;
    let mut test = match forecast(method, history, split, &|stage| progress(&format!("testing: {stage}"))) {
        Ok(forecasts) => test_figures(history, split, &forecasts),
        Err(MethodError::TooLittle { .. }) => return Ok(model),
        Err(error) => return Err(error),
    };
    test.accuracy = test.accuracy.or(default_test.accuracy);
    test.outrun_share = default_test.outrun_share;
    if method != Method::ExtraRandom {
        (test.auc, test.flag_precision) = (default_test.auc, default_test.flag_precision);
    }
    model.about_mut().test = Some(test);
    Ok(model)
}

/// One forecast for each job from `split` on, under the evaluation protocol. What `method` does not predict is `None`.
pub fn forecast(method: Method, history: &History, split: Timestamp, progress: Progress) -> Result<Vec<Forecast>> {
    need_test_jobs(history, split)?;
    let published = method.fit(history, split, progress)?;
    progress(&format!("{method}: predicting the test period"));
    Ok(forecast_from(history, split, &mut Alone(published)))
}

pub fn need_test_jobs(history: &History, split: Timestamp) -> Result<()> {
    let all_earlier = jobs_from(history, split).is_empty() && !history.jobs().is_empty();
    if all_earlier { Err(TrainError::NothingToTest.into()) } else { Ok(()) }
}

/// A method without the default beside it.
pub struct Alone(pub Published);

impl Forecaster for Alone {
    fn observe(&mut self, event: &JobEvent) {
        self.0.observe(event);
    }

    fn forecast(&self, request: &JobRequest, now: Timestamp) -> Forecast {
        let (failure_probability, flagged) = self.0.failure(request, now).unzip();
        Forecast { runtime: self.0.runtime(request, now), failure_probability, flagged, ..Forecast::default() }
    }
}
