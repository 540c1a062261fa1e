//! One row in no particular format, and the one place where it becomes a job.

use spredict::controller::admin_comment;
use spredict::request::MAX_TEXT_BYTES;
use spredict::{JobId, Mebibytes, Minutes, Outcome, Seconds, Timestamp};

use super::field::Field;
use super::recent_texts::RecentTexts;
use super::report::Reason;
use super::value::id::Ids;
use super::value::state::State;
use crate::escape::unescape;
use crate::history::{End, Job, Text};
use crate::time::Moment;

/// Slurm gives a job that has no limit one of a year when it starts.
const YEAR: Minutes = Minutes(525_600);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Record<'a> {
    pub ids: Ids,
    pub labels: Labels<'a>,
    pub times: Times,
    pub state: State,
    pub limit: Option<Minutes>,
    pub resources: Resources,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Labels<'a> {
    pub cluster: &'a [u8],
    pub user: &'a [u8],
    pub name: &'a [u8],
    pub account: &'a [u8],
    pub partition: &'a [u8],
    pub qos: &'a [u8],
    pub work_dir: &'a [u8],
    pub submit_line: &'a [u8],
    /// Whether they are percent-encoded.
    pub escaped: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Times {
    pub submit: Moment,
    pub start: Option<Moment>,
    pub end: Option<Moment>,
    pub elapsed: Option<Seconds>,
}

/// For the whole job. Zero stands for unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Resources {
    pub cpus: u32,
    pub nodes: u32,
    pub memory: Mebibytes,
    pub gpus: u32,
}

/// The limit that the job would have had without spredict.
#[inline]
pub(super) fn own_limit(recorded: Option<Seconds>, admin_comment: &[u8]) -> Option<Minutes> {
    let limit = recorded.map(Seconds::ceil_minutes);
    let limit = if admin_comment.is_empty() { limit } else { admin_comment::original_limit(admin_comment, limit) };
    limit.filter(|&limit| limit != YEAR && (1..100 * YEAR.0).contains(&limit.0))
}

impl Record<'_> {
    #[inline]
    pub fn to_job(&self, id: JobId, texts: &mut RecentTexts) -> Result<Job, Reason> {
        let (submitted, started, end) = self.times.settle(self.state)?;
        let Labels { cluster, user, name, account, partition, qos, work_dir, submit_line, escaped } = self.labels;
        let mut text = |text, fold_case| intern(texts, text, escaped, fold_case);
        let Resources { cpus, nodes, memory, gpus } = self.resources;
        Ok(Job {
            id,
            submitted,
            started,
            end,
            cluster: text(cluster, true),
            user: text(user, false),
            name: text(name, false),
            account: text(account, true),
            partition: text(partition, false),
            qos: text(qos, true),
            work_dir: text(work_dir, false),
            submit_line: text(submit_line, false),
            time_limit: self.limit,
            cpus: cpus.max(1),
            nodes: nodes.max(1),
            memory: Some(memory).filter(|memory| memory.0 > 0),
            gpus,
            array_tasks: 0,
        })
    }
}

/// Slurm itself puts accounts, clusters and QOS in lower case.
#[inline(always)]
fn intern(texts: &mut RecentTexts, text: &[u8], escaped: bool, fold_case: bool) -> Text {
    let fold_case = fold_case && (escaped || text.iter().any(u8::is_ascii_uppercase));
    if text.is_empty() {
        Text::default()
    } else if escaped || fold_case || text.len() > MAX_TEXT_BYTES {
        texts.all.intern(&tidied(text, escaped, fold_case))
    } else {
        texts.intern(text)
    }
}

#[cold]
fn tidied(text: &[u8], escaped: bool, fold_case: bool) -> Vec<u8> {
    let mut text = if escaped { unescape(text).into_owned() } else { text.to_vec() };
    text.truncate(MAX_TEXT_BYTES);
    if fold_case {
        text.make_ascii_lowercase();
    }
    text
}

impl Times {
    /// The submission, start and end.
    #[inline]
    fn settle(&self, state: State) -> Result<(Timestamp, Option<Timestamp>, Option<End>), Reason> {
        let (submitted, started, ended) = self.unfolded();
        let outcome = match state {
            State::Revoked => return Err(Reason::Revoked),
            // Any other time that these have is Slurm's forecast.
            State::Pending => return Ok((submitted, None, None)),
            State::Running => return Ok((submitted, started.map(|at| at.max(submitted)), None)),
            State::Ended(outcome) => outcome,
        };
        // Some versions and formats give a job that was cancelled in the queue a start at its end.
        let never_ran = outcome == Outcome::Cancelled && started == ended && self.elapsed.is_none_or(|run| run.0 == 0);
        let Some(started) = started.filter(|_| !never_ran) else {
            let at = ended.map_or(submitted, |at| at.max(submitted));
            return Ok((submitted, None, Some(End { at, outcome, runtime: Seconds(0) })));
        };
        let runtime = match (self.elapsed, ended) {
            (Some(elapsed), _) => elapsed,
            (None, Some(ended)) if ended >= started => ended.since(started),
            (None, Some(_)) => return Err(Reason::EndsBeforeStart),
            (None, None) => return Err(Reason::Unreadable(Field::End)),
        };
        // Whatever the clocks did, an outcome must not be known before the job has had its time.
        let started = started.max(submitted);
        let at = started.plus(runtime).max(ended.unwrap_or(started));
        Ok((submitted, Some(started), Some(End { at, outcome, runtime })))
    }

    /// Chooses for times in the hour that repeats: those in order, then those that agree with Elapsed, then the closest.
    #[inline]
    fn unfolded(&self) -> (Timestamp, Option<Timestamp>, Option<Timestamp>) {
        let choice = |bits: u8| {
            let pick = |moment: Moment, bit: u8| if bits & bit == 0 { moment.earlier } else { moment.later };
            (pick(self.submit, 1), self.start.map(|start| pick(start, 2)), self.end.map(|end| pick(end, 4)))
        };
        if [Some(self.submit), self.start, self.end].iter().flatten().all(|moment| moment.earlier == moment.later) {
            return choice(0);
        }
        let misfit = |&(submit, start, end): &(Timestamp, Option<Timestamp>, Option<Timestamp>)| {
            let start = start.or(end).unwrap_or(submit);
            let (wait, run) = (start.0 - submit.0, end.map_or(0, |end| end.0 - start.0));
            (wait < 0 || run < 0, run.abs_diff(self.elapsed.map_or(0, |elapsed| elapsed.0.into())), wait)
        };
        (0..8).map(choice).min_by_key(misfit).unwrap_or(choice(0))
    }
}
