//! From a request and the memory to the rows that the forests score, by way of the network's mixture.
//!
//! Each `describe` also returns a prior: what a plain rule would score. A forest only corrects it, so that a small
//! site, or a habit that training never saw, still gets a sensible answer.
//!
//! Trees see only the order of a feature's values, so few are put in logs. NaN means unknown.
//! A stored model depends on every feature's place and meaning: changing one needs a new file format version.

mod candidates;
mod columns;
mod context;
mod evidence;
mod horizons;
mod mixture;
mod neighbours;
mod outcome;
mod row;

pub use candidates::Candidates;
pub use evidence::{Anchors, describe_evidence};
pub use horizons::Horizons;
pub use mixture::{BUMPS, Bumps, Mixture, NARROWEST};
pub use neighbours::Neighbours;
pub use outcome::{OutcomePriors, describe_outcome};
pub use row::{Rows, Sink};
