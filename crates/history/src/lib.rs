//! Job histories: read from files, fetched from sacct, or made up.

mod escape;
mod history;
mod letters;
mod printable;
mod pseudonym;
mod read;
mod sacct;
mod synthetic;
mod time;
mod write;

pub use history::{End, History, Job, Text, Texts};
pub use printable::Printable;
pub use pseudonym::Pseudonyms;
pub use read::{
    ColumnMap, Effect, Field, FileReport, Problem, ReadError, ReadOptions, ReadReport, Reason, Remarks, Tally,
    UnknownField, limits, open_text, read, read_files, slurm_text,
};
pub use sacct::{Sacct, SacctError};
pub use synthetic::{Synthetic, SyntheticSite, synthetic};
pub use time::{TimeError, Zone};
pub use write::{save_sacct, write_sacct};
