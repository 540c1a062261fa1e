//! Readers for the kinds of data on which three of the papers tested their methods.

mod alibaba;
mod coflows;
mod spark;

use std::fmt::Display;
use std::path::Path;

use serde::de::DeserializeOwned;
use spredict_history::open_text;

pub use self::alibaba::AlibabaTasks;
pub use self::coflows::Coflows;
pub use self::spark::SparkRuns;
use crate::error::{MethodError, Result};

fn problem(path: &Path, problem: impl Display) -> MethodError {
    MethodError::Data { path: path.to_owned(), problem: problem.to_string() }
}

/// `layout` describes the file to someone who gave another kind.
fn records<T: DeserializeOwned>(path: &Path, format: &mut csv::ReaderBuilder, layout: &str) -> Result<Vec<T>> {
    let records = format.trim(csv::Trim::All).from_reader(open_text(path)?).into_deserialize();
    records.collect::<csv::Result<_>>().map_err(|error| problem(path, format!("{error}; expected {layout}")))
}
