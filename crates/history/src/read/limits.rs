//! What a history may not exceed.

/// Twice the longest submit line that Slurm can be set to accept.
pub const MAX_LINE_BYTES: usize = 4 << 20;
/// `sacct --json` nests 9 deep.
pub const MAX_JSON_DEPTH: usize = 32;
/// One job of `sacct --json`, with its steps.
pub const MAX_JSON_JOB_BYTES: usize = 64 << 20;
/// A compressed file may expand to [`FREE_EXPANSION_BYTES`] and this many times its size.
pub const MAX_EXPANSION: u64 = 500;
pub const FREE_EXPANSION_BYTES: u64 = 64 << 20;
pub const MAX_JOBS: usize = 30_000_000;
/// Tasks that rows such as `123_[1-9]` may stand for, in all. Slurm's largest array has 4,000,001.
pub const MAX_RANGE_TASKS: u64 = 5_000_000;
/// A file that is mostly unreadable is refused after this many such rows, without reading on.
pub const MAX_HOPELESS_ROWS: u64 = 100_000;
