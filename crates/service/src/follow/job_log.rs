//! Reads on in a jobcomp/filetxt log, which has the ends that `squeue` no longer shows.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use memchr::memmem;
use spredict_history::{History, ReadOptions};

use crate::Error;

const BYTES_PER_POLL: u64 = 8 << 20;

/// It starts at the top of the file, and again after a rotation; the journal drops what it already has.
#[derive(Default)]
pub struct JobLog {
    inode: u64,
    offset: u64,
    /// The file's length at the last poll. Lines after that may be of jobs that the guard has not seen yet.
    settled: u64,
}

impl JobLog {
    /// The next jobs, and whether more are waiting.
    pub fn read_on(&mut self, path: &Path) -> Result<(History, bool), Error> {
        let (records, is_behind) = self.next_records(path).map_err(Error::file(path))?;
        if records.trim_ascii().is_empty() {
            return Ok((History::default(), is_behind));
        }
        let (jobs, _) = spredict_history::read(&records[..], &ReadOptions::default())?;
        Ok((jobs, is_behind))
    }

    fn next_records(&mut self, path: &Path) -> io::Result<(Vec<u8>, bool)> {
        let mut file = File::open(path)?;
        let (inode, length) = file.metadata().map(|file| (file.ino(), file.len()))?;
        if inode != self.inode || length < self.settled {
            *self = Self { inode, offset: 0, settled: length };
        }
        let waiting = std::mem::replace(&mut self.settled, length) - self.offset;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.offset))?;
        file.take(waiting.min(BYTES_PER_POLL)).read_to_end(&mut bytes)?;
        let is_behind = waiting > BYTES_PER_POLL;
        if is_behind || !bytes.ends_with(b"\n") {
            // A name may hold line breaks, so the cut is made before a record. Slurm writes none as long as a step.
            let without_record = if is_behind { bytes.len() } else { 0 };
            bytes.truncate(memmem::rfind(&bytes, b"\nJobId=").map_or(without_record, |end| end + 1));
        }
        self.offset += bytes.len() as u64;
        Ok((bytes, is_behind))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn it_gives_whole_records_once_and_follows_a_rotation() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut log) = (folder.path().join("jobcomp"), JobLog::default());
        let mut after_writing = |text: &str| {
            fs::write(&path, text).unwrap();
            let polls = [(); 3].map(|()| log.next_records(&path).unwrap().0);
            String::from_utf8(polls.concat()).unwrap()
        };
        assert_eq!(after_writing("JobId=1 \nJobId=2 Name=a\nb"), "JobId=1 \n");
        assert_eq!(after_writing("JobId=1 \nJobId=2 Name=a\nb \n"), "JobId=2 Name=a\nb \n");
        assert_eq!(after_writing("JobId=3 \n"), "JobId=3 \n");
    }
}
