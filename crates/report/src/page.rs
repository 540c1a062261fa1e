//! Fills in the template. Its name ends in `.html`, which makes it escape every value but the plots.

use minijinja::{Environment, UndefinedBehavior, Value, context};
use spredict::Timestamp;
use spredict::forests::Question;
use spredict_simulate::Policy;

use crate::{Findings, ReportError, wording};

impl Findings<'_> {
    pub fn render(&self) -> Result<String, ReportError> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_trim_blocks(true);
        templates.add_filter("count", wording::count);
        templates.add_filter("percent", wording::percent);
        templates.add_filter("duration", wording::duration);
        templates.add_template("page.html", include_str!("page.html"))?;

        let svg = |chart: Option<String>| chart.map(Value::from_safe_string);
        let plots = context! {
            waits_by_size => svg(self.waits_by_size()?),
            predicted_against_real => svg(self.predicted_against_real()?),
            accuracy_over_time => svg(self.accuracy_over_time()?),
            calibration => svg(self.calibration()?),
            precision_and_recall => svg(self.precision_and_recall()?),
        };
        let values = context! {
            style => Value::from_safe_string(include_str!("page.css").into()),
            version => env!("CARGO_PKG_VERSION"),
            title => self.title,
            first_day => self.date(self.comparison.split),
            last_day => self.date(self.comparison.last_submit),
            setup => self.setup,
            restrictions => self.restrictions,
            answer => self.answer(),
            choice => self.choice,
            lines => self.recommendation,
            replay => self.comparison,
            before => self.comparison.policies[&Policy::User],
            after => self.comparison.policies[&Policy::Spredict],
            policies => self.policy_rows(),
            earlier_jobs => self.evaluation.earlier_jobs,
            ours => self.evaluation.spredict.overall,
            limits => self.evaluation.user_limit.overall,
            runtime_features => self.top_features(Question::Runtime),
            failure_features => self.top_features(Question::Failure),
            clusters => self.largest_clusters(),
            users => self.largest_over_requesters(),
            plots,
        };
        Ok(templates.get_template("page.html")?.render(values)?)
    }

    pub(crate) fn date(&self, time: Timestamp) -> String {
        self.zone.format_time(time).chars().take_while(|&character| character != 'T').collect()
    }
}
