//! Each paper's own experiments: its variants, ablations and baselines.

mod elm;
mod extra_random;
mod lsn;
mod lstm;
mod mdff;

use spredict::methods::within_limit;
use spredict_train::figures::RuntimeFigures;

pub use self::elm::{elm, elm_on_coflows};
pub use self::extra_random::extra_random;
pub use self::lsn::lsn;
pub use self::lstm::{lstm, lstm_on_spark};
pub use self::mdff::{mdff, mdff_on_alibaba};
use crate::past::{Completed, Past};
use crate::report::Row;

/// Scores predicted seconds against a test set's runtimes.
struct Judge {
    /// Each test job's real seconds, and its own limit, above which no answer is served.
    jobs: Vec<(f32, Option<spredict::Minutes>)>,
}

impl Judge {
    fn of_jobs(jobs: &[Completed]) -> Self {
        Self { jobs: jobs.iter().map(|(job, runtime)| (runtime.0 as f32, job.time_limit)).collect() }
    }

    fn without_limits(seconds: impl Iterator<Item = f32>) -> Self {
        Self { jobs: seconds.map(|seconds| (seconds, None)).collect() }
    }

    fn figures(&self, predicted: impl IntoIterator<Item = f32>) -> Option<RuntimeFigures> {
        let pairs = predicted.into_iter().zip(&self.jobs);
        let pairs = pairs.map(|(seconds, &(real, limit))| (within_limit(seconds, limit).0.into(), real.into()));
        RuntimeFigures::of(&Vec::from_iter(pairs))
    }

    fn accuracy(&self, predicted: impl IntoIterator<Item = f32>) -> Option<f64> {
        self.figures(predicted).map(|figures| figures.accuracy)
    }

    fn row(&self, model: &str, predicted: impl IntoIterator<Item = f32>) -> Row {
        let row = Row::of("model", model);
        let Some(it) = self.figures(predicted) else { return row };
        let row = row.and("accuracy", it.accuracy).and("mae_s", it.mae_s).and("rmse_s", it.rmse_s);
        row.and("rmsle", it.rmsle).and("mape", it.mape).and("r2", it.r2)
    }
}

/// The jobs to learn from and to test on, under the evaluation protocol.
fn by_time<'a>(past: Past<'a>, max_jobs: usize) -> crate::error::Result<[Vec<Completed<'a>>; 2]> {
    Ok([past.completed(max_jobs)?, past.completed_later()?])
}
