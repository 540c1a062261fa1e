//! The plugin inside real Slurm controllers, and `spredict predict`.

mod abi;
mod backfill;
mod estimate;
mod faults;
mod fill;
mod lua;
mod model;
mod nudge;
mod predict;
mod request;
mod site;
mod watch;
