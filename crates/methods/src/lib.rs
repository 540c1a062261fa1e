//! Trains five published prediction methods, compares them with the default, and repeats their papers' experiments.
//!
//! What is trained here is exported to the plain forms in `spredict::methods`, and is evaluated only in those.

mod compare;
pub mod datasets;
mod elm;
mod error;
mod extra_random;
mod learners;
mod lsn;
mod lstm;
mod mdff;
mod method;
pub mod names;
mod past;
mod report;
mod sampling;
mod statistics;
pub mod study;
#[cfg(test)]
mod testing;

pub use compare::compare;
pub use error::MethodError;
pub use method::{Method, forecast, train};
pub use report::Report;
