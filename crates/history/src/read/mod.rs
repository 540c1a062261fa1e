//! Reads a history in any format.
//!
//! Bytes become text (`input`), which is cut into blocks (`stream`). A `dialect` finds the rows in a block, and turns
//! each into a `Record`, mostly by way of a `Row` of text fields. The `Collector` merges the blocks and the files.

mod batch;
mod collect;
mod dialect;
mod error;
mod field;
mod huge_pages;
mod input;
pub mod limits;
mod recent_texts;
mod record;
mod relay;
mod report;
mod row;
mod runs;
mod stream;
mod value;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

pub(crate) use collect::Collector;
pub use error::{Problem, ReadError};
pub use field::{ColumnMap, Field, UnknownField};
pub use report::{Effect, FileReport, ReadReport, Reason, Remarks, Tally};

use crate::history::History;
use crate::time::Zone;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub zone: Zone,
    pub columns: ColumnMap,
    /// A strftime format, for times that are neither ISO 8601 nor epoch seconds.
    pub time_format: Option<String>,
}

pub fn read(input: impl Read + Send, options: &ReadOptions) -> Result<(History, ReadReport), ReadError> {
    let mut collector = Collector::default();
    collector.read("input", input, options)?;
    Ok(collector.finish())
}

/// Merges files, which may overlap and differ in format. The path `-` is standard input.
pub fn read_files(paths: &[PathBuf], options: &ReadOptions) -> Result<(History, ReadReport), ReadError> {
    let mut collector = Collector::default();
    for path in paths {
        let (name, input) = open(path)?;
        collector.read(&name, input, options)?;
    }
    Ok(collector.finish())
}

/// Opens any other text as a history is opened: decompressed within the limits, and without a byte-order mark.
pub fn open_text(path: &Path) -> Result<impl BufRead + use<>, ReadError> {
    let (file, input) = open(path)?;
    input::text(input).map(BufReader::new).map_err(|problem| ReadError { file, problem })
}

/// The name to print, and the bytes.
fn open(path: &Path) -> Result<(String, Box<dyn Read + Send>), ReadError> {
    if path == Path::new("-") {
        return Ok(("standard input".to_owned(), Box::new(io::stdin())));
    }
    let name = path.display().to_string().replace(char::is_control, "?");
    match File::open(path) {
        Ok(file) => Ok((name, Box::new(file))),
        Err(error) => Err(ReadError { file: name, problem: error.into() }),
    }
}

/// Parsers of single values, for the output of Slurm's other commands.
pub mod slurm_text {
    pub use super::value::id::{Ids, Tasks, ids};
    pub use super::value::resources::Tres;
    pub use super::value::state::{State, state};
}
