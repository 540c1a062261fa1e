//! The service that runs beside slurmctld, and what admins ask of it.

mod disk;
pub mod doctor;
mod error;
#[cfg(test)]
mod fixtures;
pub mod flagged;
mod follow;
mod guard;
mod lock;
mod metrics;
mod queue;
pub mod record;
pub mod retrain;
mod score;
mod serve;
mod site;
pub mod status;
pub mod switch;

pub use error::Error;
pub use serve::serve;
pub use site::Site;
