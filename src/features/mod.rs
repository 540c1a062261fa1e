//! From a request and the memory to the rows that the forests score.
//!
//! Trees see only the order of a feature's values, so nothing is put in logs. NaN means unknown.
//! A stored model depends on every feature's place and meaning: changing one needs a new file format version.

mod candidates;
mod context;
mod horizons;
mod outcome;
mod row;

pub use candidates::Candidates;
pub use horizons::Horizons;
pub use outcome::describe_outcome;
pub use row::{Rows, Sink};
