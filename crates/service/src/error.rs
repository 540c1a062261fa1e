use std::io;
use std::path::{Path, PathBuf};

use spredict::ModelFileError;
use spredict::controller::ConfigError;
use spredict::live::journal::JournalError;
use spredict_history::{ReadError, SacctError};
use spredict_slurm::SlurmError;
use spredict_train::TrainError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: io::Error },
    #[error("{}: {problem}", path.display())]
    Config { path: PathBuf, problem: ConfigError },
    #[error("{}: {problem}", path.display())]
    Model { path: PathBuf, problem: ModelFileError },
    #[error(transparent)]
    Journal(#[from] JournalError),
    #[error(transparent)]
    Slurm(#[from] SlurmError),
    #[error(transparent)]
    Sacct(#[from] SacctError),
    #[error("the job log's {0}")]
    JobLog(#[from] ReadError),
    #[error(transparent)]
    Train(#[from] TrainError),
    #[error("this needs root or Slurm's user (SlurmUser in slurm.conf)")]
    NotPrivileged,
    #[error("cannot become Slurm's user: {0}")]
    CannotSwitchUser(io::Error),
    #[error("a model is being trained; try again when that has finished")]
    Training,
    #[error("there is no earlier model to go back to: {} does not exist", .0.display())]
    NoEarlierModel(PathBuf),
    #[error("another service has taken over the state folder")]
    Superseded,
    #[error(
        "some jobs may still carry spredict's changes; run `spredict off` when the controller answers. The cause: {0}"
    )]
    NotUndone(SlurmError),
    #[error("the jobs are as they were, but the switch is not set, so the plugin may change new ones: {0}")]
    SwitchNotSet(Box<Error>),
}

impl Error {
    /// For `map_err`.
    pub(crate) fn file(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |problem| Self::File { path: path.as_ref().to_owned(), problem }
    }

    pub(crate) fn model(path: impl AsRef<Path>) -> impl FnOnce(ModelFileError) -> Self {
        move |problem| Self::Model { path: path.as_ref().to_owned(), problem }
    }
}
