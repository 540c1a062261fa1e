//! Replays a history through a backfill scheduler, to show what predictions would have done to the queue.

pub mod scheduler;
pub mod site;
