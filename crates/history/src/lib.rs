//! Job histories and their readers.

mod escape;
mod history;
mod read;
mod synthetic;
mod time;
mod write;

pub use history::{End, History, Job, Text, Texts};
pub use read::{ReadError, ReadOptions, ReadReport, read, read_files};
pub use synthetic::{Synthetic, SyntheticSite, synthetic};
pub use time::{TimeError, Zone};
pub use write::write_sacct;
