//! A model together with the journal that keeps its memory current.

use std::path::Path;

use super::StateDir;
use super::journal::{JournalError, Progress, Reader};
use crate::{Model, ModelFileError};

#[derive(Debug, thiserror::Error)]
pub enum FeedError {
    #[error(transparent)]
    Model(#[from] ModelFileError),
    #[error(transparent)]
    Journal(#[from] JournalError),
}

pub struct Feed {
    pub model: Model,
    pub journal: Reader,
}

impl Feed {
    /// The model as its file has it, and a reader at the first event that it has not seen.
    pub fn open(model: &Path, journal: &Path) -> Result<Self, ModelFileError> {
        let model = Model::load_to_serve(model)?;
        Ok(Self { journal: Reader::after(journal, model.as_of()), model })
    }

    /// The model as the plugin has it now.
    pub fn current_model(state: &StateDir) -> Result<Model, FeedError> {
        loop {
            let Self { mut model, mut journal } = Self::open(state.model(), &state.journal())?;
            if journal.catch_up(|event| model.observe(event))? == Progress::CaughtUp {
                return Ok(model);
            }
        }
    }
}
