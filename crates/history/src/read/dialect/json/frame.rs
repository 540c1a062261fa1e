//! Finds the jobs in a JSON document of any size by its brackets alone, so that they can be parsed one by one.

use std::ops::Range;

use memchr::{memchr_iter, memchr2};

use crate::read::error::Problem;
use crate::read::limits::{MAX_JSON_DEPTH, MAX_JSON_JOB_BYTES};
use crate::read::stream::{Block, Stream};

/// Enough of the text before a list to hold its key.
const KEY_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Jobs {
    block: Block,
    spans: Vec<Range<usize>>,
}

impl Jobs {
    /// Each job's first line and its text.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let (mut line, mut counted) = (self.block.first_line, 0);
        self.spans.iter().map(move |span| {
            line += memchr_iter(b'\n', &self.block.text[counted..span.start]).count() as u64;
            counted = span.start;
            (line, &self.block.text[span.clone()])
        })
    }
}

pub(super) struct Framer<'a> {
    stream: Stream<'a>,
    /// How much of the stream's text has been scanned.
    at: usize,
    in_string: bool,
    /// The closing brackets that are due.
    open: Vec<u8>,
    /// The depth of the list of jobs, while inside it.
    list_depth: Option<usize>,
    found_list: bool,
    /// Where the job that is being scanned starts.
    job_start: Option<usize>,
}

impl<'a> Framer<'a> {
    pub fn new(stream: Stream<'a>) -> Self {
        Self { stream, at: 0, in_string: false, open: Vec::new(), list_depth: None, found_list: false, job_start: None }
    }

    /// Refills `jobs`. False if there are no more.
    pub fn next_jobs(&mut self, jobs: &mut Jobs) -> Result<bool, Problem> {
        loop {
            jobs.spans = self.scan()?;
            let scanned = self.at.min(self.stream.ahead().len());
            let done = self.job_start.unwrap_or(scanned.saturating_sub(KEY_BYTES));
            let done = done.max(jobs.spans.last().map_or(0, |span| span.end));
            if done > 0 {
                self.stream.take(done, &mut jobs.block);
                self.at -= done;
                self.job_start = self.job_start.map(|start| start - done);
            }
            if !jobs.spans.is_empty() {
                return Ok(true);
            }
            if self.stream.ahead().len() > MAX_JSON_JOB_BYTES {
                return Err(Problem::LargeJsonJob(self.stream.line_at(0)));
            }
            if !self.stream.fill()? {
                return match (self.open.is_empty(), self.found_list) {
                    (false, _) => Err(Problem::BrokenJson(self.stream.line_at(self.stream.ahead().len()))),
                    (_, false) => Err(Problem::NotSacctJson),
                    _ => Ok(false),
                };
            }
        }
    }

    /// Scans what has been read, and returns the jobs that ended in it.
    fn scan(&mut self) -> Result<Vec<Range<usize>>, Problem> {
        let (text, mut spans) = (self.stream.ahead(), Vec::new());
        while let Some(rest) = text.get(self.at..).filter(|rest| !rest.is_empty()) {
            let next = if self.in_string {
                memchr2(b'"', b'\\', rest)
            } else {
                rest.iter().position(|byte| matches!(byte, b'"' | b'{' | b'}' | b'[' | b']'))
            };
            let Some(next) = next else {
                self.at = text.len();
                break;
            };
            let at = self.at + next;
            self.at = at + 1;
            match text[at] {
                b'\\' => self.at += 1,
                b'"' => self.in_string = !self.in_string,
                _ if self.open.len() > MAX_JSON_DEPTH => return Err(Problem::DeepJson(self.stream.line_at(at))),
                b'{' => {
                    if self.list_depth == Some(self.open.len()) {
                        self.job_start = Some(at);
                    }
                    self.open.push(b'}');
                }
                b'[' => {
                    if self.open.is_empty() || (self.open == b"}" && follows_jobs_key(&text[..at])) {
                        (self.list_depth, self.found_list) = (Some(self.open.len() + 1), true);
                    }
                    self.open.push(b']');
                }
                closing if self.open.pop() != Some(closing) => {
                    return Err(Problem::BrokenJson(self.stream.line_at(at)));
                }
                _ => match self.list_depth {
                    Some(depth) if depth == self.open.len() => {
                        spans.extend(self.job_start.take().map(|start| start..at + 1))
                    }
                    Some(depth) if depth > self.open.len() => self.list_depth = None,
                    _ => {}
                },
            }
        }
        Ok(spans)
    }
}

fn follows_jobs_key(before: &[u8]) -> bool {
    before.trim_ascii_end().strip_suffix(b":").is_some_and(|key| key.trim_ascii_end().ends_with(b"\"jobs\""))
}
