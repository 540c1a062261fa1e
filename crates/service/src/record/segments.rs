//! The journal's files: appending, repairing and pruning.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use spredict::live::journal::{HEADER, MAX_SEGMENT_BYTES, Segment, encode};
use spredict::{JobEvent, Timestamp};

use crate::disk::ensure_room;

const SEGMENT_BYTES: u64 = if cfg!(test) { 1024 } else { MAX_SEGMENT_BYTES };

pub struct Segments {
    folder: PathBuf,
    written: Vec<Written>,
    /// The last segment, once this writer has begun one. It never continues another's, whose end readers rely on.
    current: Option<BufWriter<File>>,
    uncommitted: bool,
    newest: Timestamp,
}

#[derive(PartialEq, Eq)]
struct Written {
    segment: Segment,
    length: u64,
    modified: SystemTime,
}

impl Written {
    fn look(folder: &Path, segment: Segment) -> io::Result<Self> {
        let file = segment.path(folder).metadata()?;
        Ok(Self { segment, length: file.len(), modified: file.modified()? })
    }
}

impl Segments {
    /// Cuts each segment to its sound part. `newest` is the newest event in them.
    pub fn repair(folder: &Path, sound_lengths: &[(Segment, u64)], newest: Timestamp) -> io::Result<Self> {
        let mut written = Vec::new();
        for &(segment, sound) in sound_lengths {
            let path = segment.path(folder);
            let excess = path.metadata()?.len().saturating_sub(sound);
            if excess > 0 {
                tracing::warn!("dropping {excess} torn or damaged bytes at the end of {}", path.display());
                File::options().write(true).open(&path)?.set_len(sound)?;
            }
            written.push(Written::look(folder, segment)?);
        }
        let newest = written.iter().map(|file| file.segment.newest_before).fold(newest, Timestamp::max);
        Ok(Self { folder: folder.to_owned(), written, current: None, uncommitted: false, newest })
    }

    /// The newest event that has been pruned.
    pub fn pruned_up_to(&self) -> Timestamp {
        self.written.first().map(|file| file.segment.newest_before).unwrap_or_default()
    }

    pub fn are_intact(&self) -> bool {
        let look = |segment| Written::look(&self.folder, segment).ok();
        let found = Segment::list(&self.folder).ok().and_then(|list| list.into_iter().map(look).collect());
        found.is_some_and(|found: Vec<_>| found == self.written)
    }

    pub fn append(&mut self, event: &JobEvent) -> io::Result<()> {
        let frame = encode(event);
        let length = frame.len() as u64;
        let (file, last) = match (&mut self.current, self.written.last_mut()) {
            (Some(file), Some(last)) if last.length + length <= SEGMENT_BYTES => (file, last),
            _ => self.begin()?,
        };
        file.write_all(&frame)?;
        last.length += length;
        (self.uncommitted, self.newest) = (true, self.newest.max(event.at));
        Ok(())
    }

    pub fn commit(&mut self) -> io::Result<()> {
        if let (true, Some(file), Some(last)) = (self.uncommitted, &mut self.current, self.written.last_mut()) {
            file.flush()?;
            file.get_ref().sync_data()?;
            last.modified = file.get_ref().metadata()?.modified()?;
            self.uncommitted = false;
        }
        Ok(())
    }

    fn begin(&mut self) -> io::Result<(&mut BufWriter<File>, &mut Written)> {
        self.commit()?;
        ensure_room(&self.folder, MAX_SEGMENT_BYTES)?;
        // Taken from the clock, so that a journal that was deleted does not come back under the same names.
        let now = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64);
        let serial = self.written.last().map_or(now, |last| now.max(last.segment.serial + 1));
        let segment = Segment { serial, newest_before: self.newest };
        let mut file = File::options().create_new(true).write(true).mode(0o600).open(segment.path(&self.folder))?;
        file.write_all(HEADER)?;
        File::open(&self.folder)?.sync_all()?;
        let written = Written::look(&self.folder, segment)?;
        self.written.push(written);
        Ok((self.current.insert(BufWriter::new(file)), self.written.last_mut().expect("one was just pushed")))
    }

    pub fn prune(&mut self, most_bytes: u64) -> io::Result<()> {
        // A reader may still be in the last but one.
        while self.written.len() > 2 && self.written.iter().map(|file| file.length).sum::<u64>() > most_bytes {
            fs::remove_file(self.written.remove(0).segment.path(&self.folder))?;
        }
        Ok(())
    }
}
