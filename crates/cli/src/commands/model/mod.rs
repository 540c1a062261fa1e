//! Training and evaluating a model.

mod evaluate;
mod train;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use spredict_methods::Method;
use spredict_train::Options;

const DEFAULT_METHOD: &str = "default";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Train a model on a job history
    Train(train::Args),
    /// Measure predictions on the last part of a job history, beside simple rules
    Evaluate(evaluate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Train(args) => args.run(),
            Self::Evaluate(args) => args.run(),
        }
    }
}

#[derive(clap::Args)]
struct TrainingArgs {
    /// A published method to use in place of the default one
    #[arg(long, value_parser = method(), default_value = DEFAULT_METHOD)]
    method: std::option::Option<Method>,
    /// The share of completed jobs that may outrun their safe limit, as 0.01 or 1%; `evaluate` ignores it
    /// for a published method
    #[arg(long, value_name = "SHARE", value_parser = share, default_value_t = Options::default().overrun_budget)]
    overrun_budget: f32,
    /// The share of flagged jobs that should fail, as 0.7 or 70%; `evaluate` ignores it for a published method
    #[arg(long, value_name = "SHARE", value_parser = share, default_value_t = Options::default().flag_precision)]
    flag_precision: f32,
}

impl TrainingArgs {
    fn options(&self) -> Options {
        Options { overrun_budget: self.overrun_budget, flag_precision: self.flag_precision }
    }
}

fn method() -> impl TypedValueParser<Value = Option<Method>> {
    let names = [DEFAULT_METHOD].into_iter().chain(Method::ALL.map(Method::name));
    PossibleValuesParser::new(names).map(|name| name.parse().ok())
}

fn share(text: &str) -> Result<f32, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse::<f32>().map(|number| number / whole);
    share
        .ok()
        .filter(|share| 0.0 < *share && *share < 1.0)
        .ok_or("give a share between 0 and 1, or a percentage with %")
}

/// A figure with `decimals` places, or a dash.
fn figure(value: impl Into<Option<f64>>, decimals: usize) -> String {
    value.into().map_or_else(|| "-".into(), |value| format!("{value:.decimals$}"))
}

fn percent(share: impl Into<Option<f64>>) -> String {
    share.into().map_or_else(|| "-".into(), |share| format!("{:.2}%", 100.0 * share))
}
