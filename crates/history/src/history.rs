//! A site's jobs, held compactly.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use rayon::slice::ParallelSliceMut;
use spredict::{EventKind, JobEvent, JobId, JobRequest, Mebibytes, Minutes, Outcome, Seconds, Timestamp};

/// A string in [`Texts`]. Equal strings have equal ids, and the default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(u32);

impl Text {
    pub(crate) fn position(self) -> usize {
        self.0 as usize
    }
}

/// Every distinct string of a history, stored once.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    index: HashTable<Text>,
    hasher: DefaultHashBuilder,
}

impl Texts {
    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Text {
        if text.is_empty() {
            return Text::default();
        }
        let Self { bytes, ends, index, hasher } = self;
        let hash = hasher.hash_one(text);
        if let Some(&known) = index.find(hash, |&id| slice(bytes, ends, id) == text) {
            return known;
        }
        bytes.extend_from_slice(text);
        ends.push(bytes.len());
        let id = Text(ends.len() as u32);
        index.insert_unique(hash, id, |&id| hasher.hash_one(slice(bytes, ends, id)));
        id
    }

    pub fn get(&self, id: Text) -> &[u8] {
        slice(&self.bytes, &self.ends, id)
    }

    /// Every id, in order of [`Text::position`].
    pub(crate) fn iter(&self) -> impl Iterator<Item = Text> {
        (0..self.ends.len() as u32 + 1).map(Text)
    }
}

#[inline]
fn slice<'a>(bytes: &'a [u8], ends: &[usize], id: Text) -> &'a [u8] {
    match id.0 as usize {
        0 => &[],
        1 => &bytes[..ends[0]],
        n => &bytes[ends[n - 2]..ends[n - 1]],
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct End {
    pub at: Timestamp,
    pub outcome: Outcome,
    /// sacct's Elapsed; zero for a job that never started.
    pub runtime: Seconds,
}

/// One run of one job. The request's fields mean what they do in [`JobRequest`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Job {
    pub id: JobId,
    pub submitted: Timestamp,
    pub started: Option<Timestamp>,
    pub end: Option<End>,
    /// Tells apart the jobs of two clusters that share an id. Empty if the history does not say.
    pub cluster: Text,
    pub user: Text,
    pub name: Text,
    pub account: Text,
    pub partition: Text,
    pub qos: Text,
    pub work_dir: Text,
    pub submit_line: Text,
    pub time_limit: Option<Minutes>,
    pub cpus: u32,
    pub nodes: u32,
    pub memory: Option<Mebibytes>,
    pub gpus: u32,
    pub array_tasks: u32,
}

impl Job {
    /// The end of a job that started and has ended.
    pub fn ran(&self) -> Option<End> {
        self.started.and(self.end)
    }

    #[inline]
    pub(crate) fn texts_mut(&mut self) -> [&mut Text; 8] {
        let Self { cluster, user, name, account, partition, qos, work_dir, submit_line, .. } = self;
        [cluster, user, name, account, partition, qos, work_dir, submit_line]
    }

    #[inline]
    pub(crate) fn order(&self) -> impl Ord + use<> {
        (self.submitted, self.id, self.started)
    }

    /// The outcome's word, or else `RUNNING` or `PENDING`.
    pub fn state(&self) -> &'static str {
        match (self.started, self.end) {
            (_, Some(end)) => end.outcome.as_str(),
            (Some(_), None) => "RUNNING",
            (None, None) => "PENDING",
        }
    }
}

/// Jobs in order of submit time, then id. No job starts before its submission or ends before its start.
#[derive(Clone, Debug, Default)]
pub struct History {
    jobs: Vec<Job>,
    texts: Texts,
}

impl History {
    pub fn new(mut jobs: Vec<Job>, texts: Texts) -> Self {
        for job in &mut jobs {
            // Clocks step, and sacct's times then run backwards.
            job.started = job.started.map(|started| started.max(job.submitted));
            if let Some(end) = &mut job.end {
                end.at = end.at.max(job.started.unwrap_or(job.submitted));
            }
        }
        jobs.par_sort_unstable_by_key(Job::order);
        Self { jobs, texts }
    }

    /// For jobs that already are as [`Self::new`] would make them.
    pub(crate) fn of_ordered(jobs: Vec<Job>, texts: Texts) -> Self {
        debug_assert!(jobs.is_sorted_by_key(Job::order));
        Self { jobs, texts }
    }

    pub(crate) fn into_parts(self) -> (Vec<Job>, Texts) {
        (self.jobs, self.texts)
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    pub fn text(&self, id: Text) -> &[u8] {
        self.texts.get(id)
    }

    pub fn request(&self, job: &Job) -> JobRequest<'_> {
        JobRequest {
            user: self.text(job.user),
            name: self.text(job.name),
            account: self.text(job.account),
            partition: self.text(job.partition),
            qos: self.text(job.qos),
            work_dir: self.text(job.work_dir),
            submit_line: self.text(job.submit_line),
            time_limit: job.time_limit,
            cpus: job.cpus,
            nodes: job.nodes,
            memory: job.memory,
            gpus: job.gpus,
            array_tasks: job.array_tasks,
        }
    }

    pub fn event(&self, job: &Job, at: Timestamp, kind: EventKind) -> JobEvent<'_> {
        JobEvent { job: job.id, submitted: job.submitted, at, kind, request: self.request(job) }
    }
}
