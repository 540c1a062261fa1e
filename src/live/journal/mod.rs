//! The event journal: every submission, start and end once, in the order in which the service learnt of them.
//!
//! It is a folder of append-only segments. A segment is a header and then one checksummed frame per event.
//! A model covers the journal up to the first event that is newer than all the model has seen, so the two need
//! no other link, and a late record after that point still counts.

mod reader;

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use reader::{Progress, Reader};

use crate::event::{EventKind, JobEvent, JobId};
use crate::request::JobRequest;
use crate::units::{Mebibytes, Minutes, Seconds, Timestamp};

/// The magic, and the format's version as the last byte.
pub const HEADER: &[u8; 16] = b"spredict-events\x01";
/// No segment is longer.
pub const MAX_SEGMENT_BYTES: u64 = 8 << 20;
/// An event that is this much newer than a model may bear the time of a clock that was wrong. It is replayed, but it
/// does not end what the model covers, and a model that is trained that long before its time leaves it out.
pub const FAR_AHEAD: Seconds = Seconds(86_400);

#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    #[error("the event journal was written by another version of spredict")]
    OtherVersion,
    #[error("the event journal: {0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    /// Rises from segment to segment, and is never used twice.
    pub serial: u64,
    /// The newest event in all earlier segments.
    pub newest_before: Timestamp,
}

impl Segment {
    /// Oldest first. A missing folder is an empty journal.
    pub fn list(folder: &Path) -> io::Result<Vec<Self>> {
        let entries = match folder.read_dir() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut segments = Vec::new();
        for entry in entries {
            let entry = entry?;
            if entry.file_type()?.is_file() {
                segments.extend(entry.file_name().to_str().and_then(Self::from_name));
            }
        }
        segments.sort_unstable();
        Ok(segments)
    }

    fn from_name(name: &str) -> Option<Self> {
        let (serial, newest) = name.strip_suffix(".events")?.split_once('_')?;
        Some(Self { serial: serial.parse().ok()?, newest_before: Timestamp(newest.parse().ok()?) })
    }

    pub fn path(self, folder: &Path) -> PathBuf {
        folder.join(format!("{}_{}.events", self.serial, self.newest_before.0))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "JobRequest")]
struct StoredRequest<'a> {
    user: &'a [u8],
    name: &'a [u8],
    account: &'a [u8],
    partition: &'a [u8],
    qos: &'a [u8],
    work_dir: &'a [u8],
    submit_line: &'a [u8],
    time_limit: Option<Minutes>,
    cpus: u32,
    nodes: u32,
    memory: Option<Mebibytes>,
    gpus: u32,
    array_tasks: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredEvent<'a> {
    job: JobId,
    submitted: Timestamp,
    at: Timestamp,
    kind: EventKind,
    #[serde(borrow, with = "StoredRequest")]
    request: JobRequest<'a>,
}

/// One frame: length, checksum, event.
pub fn encode(event: &JobEvent) -> Vec<u8> {
    let &JobEvent { job, submitted, at, kind, request } = event;
    let stored = StoredEvent { job, submitted, at, kind, request };
    let body = bincode::serde::encode_to_vec(stored, bincode::config::standard()).expect("plain data encodes");
    [&(body.len() as u32).to_le_bytes()[..], &checksum(&body), &body].concat()
}

/// The first frame's event and the frame's length; `None` if it is cut short or damaged.
pub fn decode(frames: &[u8]) -> Option<(JobEvent<'_>, usize)> {
    let (length, rest) = frames.split_first_chunk::<4>()?;
    let (sum, rest) = rest.split_first_chunk::<4>()?;
    let body = rest.get(..u32::from_le_bytes(*length) as usize).filter(|body| checksum(body) == *sum)?;
    let (StoredEvent { job, submitted, at, kind, request }, _) =
        bincode::serde::borrow_decode_from_slice(body, bincode::config::standard()).ok()?;
    Some((JobEvent { job, submitted, at, kind, request }, length.len() + sum.len() + body.len()))
}

fn checksum(body: &[u8]) -> [u8; 4] {
    (xxh3_64(body) as u32).to_le_bytes()
}
