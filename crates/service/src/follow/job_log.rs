//! Reads on in a jobcomp/filetxt log, which has the ends that `squeue` no longer shows.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use memchr::memmem;
use spredict::Seconds;
use spredict_history::{History, Job, ReadOptions};

use crate::Error;
use crate::queue::Queue;
use crate::record::Run;

const BYTES_PER_POLL: u64 = 8 << 20;
const CLOCK_MARGIN: Seconds = Seconds(60);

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

/// A job's name can hold a line break and a whole record. These end in the future, or belie the controller on whose
/// job it is.
pub fn forged(jobs: &History, queue: &Queue) -> HashSet<Run> {
    let owners: HashMap<_, _> =
        queue.jobs.iter().map(|it| (Run::from(&it.job), queue.texts.get(it.job.user))).collect();
    let is_forged = |job: &&Job| {
        job.end.map_or(job.submitted, |end| end.at) > queue.at.plus(CLOCK_MARGIN)
            || owners.get(&Run::from(*job)).is_some_and(|&owner| owner != jobs.text(job.user))
    };
    jobs.jobs().iter().filter(is_forged).map(Run::from).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use spredict::{JobId, Minutes, Timestamp};
    use spredict_history::Texts;

    use super::*;
    use crate::queue::{Phase, QueuedJob};

    #[test]
    fn a_record_from_the_future_or_under_another_name_is_refused() {
        let mut texts = Texts::default();
        let [ann, eve] = [b"ann", b"eve"].map(|name| texts.intern(name));
        let job =
            |(number, user, at)| Job { id: JobId::whole(number), user, submitted: Timestamp(at), ..Job::default() };
        let queued = |job| QueuedJob {
            job,
            partitions: Default::default(),
            phase: Phase::Ended,
            time_min: Minutes(0),
            in_reservation: false,
            admin_comment: Vec::new(),
        };
        let jobs = [(1, ann, 10), (2, eve, 10)].map(job).map(queued).into();
        let queue = Queue { at: Timestamp(100), jobs, texts: texts.clone() };
        let logged = History::new([(1, ann, 10), (2, ann, 10), (3, ann, 10), (4, ann, 9000)].map(job).into(), texts);
        assert_eq!(forged(&logged, &queue), [(2, ann, 10), (4, ann, 9000)].map(|it| Run::from(&job(it))).into());
    }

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
