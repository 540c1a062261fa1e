//! Why a method could not be trained or checked.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum MethodError {
    #[error("too little history: this method needs at least {needed} {what}, and there are {found}")]
    TooLittle { what: &'static str, needed: usize, found: usize },
    #[error("{}: {problem}", path.display())]
    Data { path: PathBuf, problem: String },
    #[error(transparent)]
    Read(#[from] spredict_history::ReadError),
    #[error(transparent)]
    Default(#[from] spredict_train::TrainError),
    #[error("smartcore: {0}")]
    Smartcore(#[from] smartcore::error::Failed),
    #[error("candle: {0}")]
    Candle(#[from] candle_core::Error),
    #[error("LightGBM: {0}")]
    LightGbm(#[from] lightgbm3::Error),
    #[error("cannot export the trained model: {0}")]
    Export(#[from] serde_json::Error),
}

pub type Result<T> = std::result::Result<T, MethodError>;

pub fn need(needed: usize, what: &'static str, found: usize) -> Result<()> {
    if found < needed { Err(MethodError::TooLittle { what, needed, found }) } else { Ok(()) }
}
