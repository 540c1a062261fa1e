//! Job histories and their readers.

mod history;

pub use history::{End, History, Job, Text, Texts};
