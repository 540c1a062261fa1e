//! From a request and the memory to the rows that the forests score.
//!
//! Each `describe` also returns a prior: what a plain rule would score. A forest only corrects it, so that a small
//! site, or a habit that training never saw, still gets a sensible answer.
//!
//! Trees see only the order of a feature's values, so nothing is put in logs. NaN means unknown.
//! A stored model depends on every feature's place and meaning: changing one needs a new file format version.

mod candidates;
mod columns;
mod context;
mod horizons;
mod neighbours;
mod outcome;
mod row;

pub use candidates::Candidates;
pub use horizons::Horizons;
pub use neighbours::Neighbours;
pub use outcome::{OutcomePriors, describe_outcome};
pub use row::{Rows, Sink};
