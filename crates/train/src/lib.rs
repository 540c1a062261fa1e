//! Replays a history through the library's own memory, to train models and to evaluate them.

mod backpropagation;
pub mod baselines;
mod boosting;
mod descent;
mod evaluate;
mod examples;
pub mod figures;
mod fit;
mod flag_threshold;
mod forecast;
mod goal;
mod labels;
pub mod lightgbm_text;
mod replay;
mod sample;
mod timeline;
mod timing;

pub use boosting::prepare_lightgbm;
pub use evaluate::{Evaluation, default_split, evaluate, test_figures, train};
pub use figures::Figures;
pub use fit::{MIN_COMPLETED_JOBS, Options, TrainError, fit};
pub use forecast::{Forecast, Forecaster, forecast_from, jobs_from, same_array, write_predictions};
pub use spredict::memory::DELAY;
pub use timeline::Timeline;
pub use timing::take_time_in_lightgbm;

/// Is told the name of each stage as it begins.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);
