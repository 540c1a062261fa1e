//! Replays a history through a backfill scheduler.
