//! Follows the journal while the service writes it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::{FAR_AHEAD, HEADER, JournalError, MAX_SEGMENT_BYTES, Segment, decode};
use crate::event::JobEvent;
use crate::units::Timestamp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    CaughtUp,
    More,
    /// Events that were read are no longer there and may be written again, so the reader's user must start afresh.
    Rewritten,
}

pub struct Reader {
    folder: PathBuf,
    /// Events are skipped until one is newer than this.
    covered: Option<Timestamp>,
    /// The segments reached so far, each with the length of its sound part.
    visited: Vec<(Segment, u64)>,
}

impl Reader {
    pub fn from_start(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), covered: None, visited: Vec::new() }
    }

    /// Reads what a model whose newest event is `as_of` has not seen.
    pub fn after(folder: &Path, as_of: Timestamp) -> Self {
        Self { covered: Some(as_of), ..Self::from_start(folder) }
    }

    /// How many bytes of each segment were read as whole events.
    pub fn sound_lengths(&self) -> &[(Segment, u64)] {
        &self.visited
    }

    /// Reads all there is. The result is never [`Progress::More`].
    pub fn catch_up(&mut self, mut each: impl FnMut(&JobEvent)) -> Result<Progress, JournalError> {
        loop {
            match self.step(&mut each)? {
                Progress::More => {}
                done => return Ok(done),
            }
        }
    }

    /// Reads at most one segment.
    pub fn step(&mut self, each: impl FnMut(&JobEvent)) -> Result<Progress, JournalError> {
        // Listed before reading: a segment that has a successor by now will not grow.
        let segments = Segment::list(&self.folder)?;
        let Some(&(current, offset)) = self.visited.last() else {
            let begins_covered = |segment: &&Segment| self.covered.is_some_and(|as_of| segment.newest_before <= as_of);
            let first = segments.iter().take_while(begins_covered).last().or(segments.first());
            self.visited.extend(first.map(|&segment| (segment, 0)));
            return Ok(if first.is_some() { Progress::More } else { Progress::CaughtUp });
        };
        if !self.still_holds(current, offset) {
            return Ok(Progress::Rewritten);
        }
        let read = self.read_segment(current, offset, each)?;
        self.visited.pop();
        self.visited.push((current, offset + read));
        let Some(&next) = segments.iter().find(|&&segment| segment > current) else { return Ok(Progress::CaughtUp) };
        // The writer repairs damage before it begins a segment, so this is the moment to look back.
        self.visited.retain(|&(segment, _)| segment >= segments[0]);
        if !self.visited.iter().all(|&(segment, length)| self.still_holds(segment, length)) {
            return Ok(Progress::Rewritten);
        }
        self.visited.push((next, 0));
        Ok(Progress::More)
    }

    fn still_holds(&self, segment: Segment, length: u64) -> bool {
        match segment.path(&self.folder).metadata() {
            Ok(file) => file.len() >= length,
            Err(error) => error.kind() != io::ErrorKind::NotFound,
        }
    }

    /// Returns how many bytes it consumed.
    fn read_segment(
        &mut self,
        segment: Segment,
        offset: u64,
        mut each: impl FnMut(&JobEvent),
    ) -> Result<u64, JournalError> {
        let mut file = File::open(segment.path(&self.folder))?;
        file.seek(SeekFrom::Start(offset))?;
        let mut bytes = Vec::new();
        file.take(MAX_SEGMENT_BYTES).read_to_end(&mut bytes)?;
        let mut rest = &bytes[..];
        if offset == 0 {
            let magic = &HEADER[..HEADER.len() - 1];
            rest = match bytes.split_at_checked(HEADER.len()) {
                Some((header, frames)) if header == HEADER => frames,
                Some((header, _)) if header.starts_with(magic) => return Err(JournalError::OtherVersion),
                _ => return Ok(0),
            };
        }
        while let Some((event, length)) = decode(rest) {
            let is_new = self.covered.is_none_or(|as_of| event.at > as_of);
            self.covered.take_if(|as_of| is_new && event.at.since(*as_of) <= FAR_AHEAD);
            if is_new {
                each(&event);
            }
            rest = &rest[length..];
        }
        Ok((bytes.len() - rest.len()) as u64)
    }
}
