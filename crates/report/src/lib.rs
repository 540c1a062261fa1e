//! One self-contained HTML page that says what spredict would have done for a site.

mod answer;
mod charts;
mod page;
mod plot;
mod tables;
mod wording;

use spredict::Model;
use spredict_history::{End, History, Job, Zone};
use spredict_simulate::{Choice, Comparison, Recommendation, Setup};
use spredict_train::{Evaluation, Forecast, jobs_from};

pub use answer::{Answer, Failures, OverRequest, Queue, Verdict};

/// All that the page is made from. `evaluation` and `comparison` cover the same test period.
pub struct Findings<'a> {
    pub title: String,
    pub history: &'a History,
    pub zone: &'a Zone,
    pub setup: &'a Setup,
    /// A sentence for each part of the plugin that the site cannot use.
    pub restrictions: Vec<String>,
    pub model: &'a Model,
    pub evaluation: &'a Evaluation,
    pub choice: Choice,
    pub recommendation: Recommendation,
    /// Has at least users' limits and spredict.
    pub comparison: &'a Comparison,
}

impl Findings<'_> {
    /// The test jobs that ran to an end.
    fn cases(&self) -> impl Iterator<Item = (&Job, End, &Forecast)> {
        let jobs = jobs_from(self.history, self.evaluation.split).iter().zip(&self.evaluation.forecasts);
        jobs.filter_map(|(job, forecast)| Some((job, job.ran()?, forecast)))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("cannot draw a plot")]
    Plot(#[from] plotters::drawing::DrawingAreaErrorKind<std::io::Error>),
    #[error("cannot fill in the page")]
    Template(#[from] minijinja::Error),
}
