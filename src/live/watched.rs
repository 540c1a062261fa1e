//! A file that is loaded again whenever it changes.

use std::fmt::Display;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A failure may have been the machine's, such as too many open files.
const RETRY_AFTER: Duration = Duration::from_secs(60);

pub struct Watched<T> {
    value: Option<T>,
    tried: Option<(Stamp, Instant)>,
    problem: Option<String>,
}

/// Compared only for equality, so a clock step cannot hide a change.
#[derive(PartialEq, Eq)]
struct Stamp {
    path: PathBuf,
    file: Option<(u64, u64, i64, i64)>,
}

impl<T> Default for Watched<T> {
    fn default() -> Self {
        Self { value: None, tried: None, problem: None }
    }
}

impl<T> Watched<T> {
    pub fn get(&self) -> Option<&T> {
        self.value.as_ref()
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.value.as_mut()
    }

    /// Has the next [`Self::refresh`] load the file even if it is unchanged.
    pub fn invalidate(&mut self) {
        self.tried = None;
    }

    /// Loads the file if it changed, and returns any news: a new value, or a problem unlike the last one.
    pub fn refresh<E: Display>(
        &mut self,
        path: &Path,
        load: impl FnOnce(&Path) -> Result<T, E>,
    ) -> Option<Result<&T, &str>> {
        let metadata = path.metadata();
        let file = metadata.as_ref().ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
        let stamp = Stamp { path: path.to_owned(), file };
        if let Some((known, at)) = &self.tried
            && *known == stamp
            && (self.value.is_some() || at.elapsed() < RETRY_AFTER)
        {
            return None;
        }
        self.tried = Some((stamp, Instant::now()));
        self.value = None;
        let loaded = match metadata {
            Ok(file) if file.is_file() => load(path).map_err(|error| error.to_string()),
            // Opening a pipe would block for ever.
            Ok(_) => Err("it is not a regular file".to_owned()),
            Err(error) => Err(error.to_string()),
        };
        let path = path.display().to_string();
        match loaded.map_err(|problem| if problem.contains(&path) { problem } else { format!("{path}: {problem}") }) {
            Ok(value) => {
                self.problem = None;
                Some(Ok(self.value.insert(value)))
            }
            Err(problem) if self.problem.as_ref() == Some(&problem) => None,
            Err(problem) => Some(Err(self.problem.insert(problem))),
        }
    }
}
