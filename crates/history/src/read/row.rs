//! A row of text fields, and what they mean.

use spredict::controller::GpuRequest;
use spredict::{JobId, JobPart, Outcome};

use super::field::Field;
use super::record::{Labels, Record, Resources, Times, own_limit};
use super::report::Reason;
use super::value::id::{self, Ids};
use super::value::resources::{self, Tres};
use super::value::state::{State, state};
use super::value::time::TimeStyle;
use super::value::{NO_VALUE, duration, is_blank};

/// Where in a row each field stands. A field that the file lacks stands past the end.
#[derive(Clone)]
pub(super) struct Positions([usize; Field::COUNT]);

impl Positions {
    pub fn new(position: impl Fn(usize) -> Option<usize>) -> Self {
        Self(std::array::from_fn(|field| position(field).unwrap_or(usize::MAX)))
    }
}

/// A row's values, by field.
pub(super) struct Row<'r, 'a> {
    pub values: &'r [&'a [u8]],
    pub positions: &'r Positions,
}

/// What holds for every row of a file.
#[derive(Clone, Debug)]
pub(super) struct Style {
    pub times: TimeStyle,
    /// Without ids, jobs are numbered by line.
    pub has_ids: bool,
    pub has_starts: bool,
    /// Without states, every job completed.
    pub has_states: bool,
    /// A spreadsheet has made every id a decimal, so `5.0` is no step.
    pub decimal_ids: bool,
    /// Spaces around a job's name are padding, not part of it.
    pub padded: bool,
}

impl Style {
    pub fn new(times: TimeStyle) -> Self {
        Self { times, has_ids: true, has_starts: true, has_states: true, decimal_ids: false, padded: false }
    }
}

impl<'a> Row<'_, 'a> {
    /// Empty if the file has no such column.
    #[inline]
    pub fn text(&self, field: Field) -> &'a [u8] {
        self.values.get(self.positions.0[field as usize]).copied().unwrap_or_default()
    }

    #[inline]
    pub fn parse(&self, style: &Style, line: u64) -> Result<Record<'a>, Reason> {
        let ids = if style.has_ids { self.ids(style)? } else { Ids::One(JobId::whole(line as u32)) };
        let state =
            if style.has_states { self.required(Field::State, state)? } else { State::Ended(Outcome::Completed) };
        let limit = match self.optional(Field::LimitSeconds, duration::seconds)? {
            None => self.optional(Field::Limit, duration::minutes)?,
            limit => limit,
        };
        Ok(Record {
            ids,
            labels: self.labels(style),
            times: self.times(style, state)?,
            state,
            limit: own_limit(limit, self.trimmed(Field::AdminComment)),
            resources: self.resources()?,
        })
    }

    #[inline]
    fn trimmed(&self, field: Field) -> &'a [u8] {
        self.text(field).trim_ascii()
    }

    #[inline]
    fn required<T>(&self, field: Field, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<T, Reason> {
        parse(self.trimmed(field)).ok_or(Reason::Unreadable(field))
    }

    #[inline]
    fn optional<T>(&self, field: Field, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<Option<T>, Reason> {
        match self.trimmed(field) {
            [] => Ok(None),
            text => match parse(text) {
                None if !is_blank(text) => Err(Reason::Unreadable(field)),
                value => Ok(value),
            },
        }
    }

    /// For a field that others can stand in for, if a narrow column has cut it.
    #[inline]
    fn unless_cut<T>(&self, field: Field, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<Option<T>, Reason> {
        if self.trimmed(field).ends_with(b"+") { Ok(None) } else { self.optional(field, parse) }
    }

    #[inline]
    fn ids(&self, style: &Style) -> Result<Ids, Reason> {
        let text = self.trimmed(Field::JobId);
        let text = text.strip_suffix(b".0").filter(|_| style.decimal_ids).unwrap_or(text);
        // A narrow column can cut a step's id before its dot. Steps have no user.
        if text.ends_with(b"+") && self.trimmed(Field::User).is_empty() {
            return Err(Reason::Step);
        }
        let ids = id::ids(text)
            .ok_or_else(|| if id::is_step(text) { Reason::Step } else { Reason::Unreadable(Field::JobId) })?;
        let task = self.optional(Field::ArrayTask, resources::count).unwrap_or(None).filter(|&task| task < NO_VALUE);
        Ok(match (self.optional(Field::ArrayJob, resources::count)?, task) {
            (Some(number @ 1..), Some(task)) => Ids::One(JobId { number, part: JobPart::ArrayTask(task) }),
            _ => ids,
        })
    }

    #[inline]
    fn labels(&self, style: &Style) -> Labels<'a> {
        Labels {
            cluster: self.trimmed(Field::Cluster),
            user: self.trimmed(Field::User),
            name: if style.padded { self.trimmed(Field::Name) } else { self.text(Field::Name) },
            account: self.trimmed(Field::Account),
            partition: self.trimmed(Field::Partition),
            qos: self.trimmed(Field::Qos),
            work_dir: self.trimmed(Field::WorkDir),
            submit_line: self.trimmed(Field::SubmitLine),
            escaped: self.trimmed(Field::Escaped).starts_with(b"1"),
        }
    }

    #[inline]
    fn times(&self, style: &Style, state: State) -> Result<Times, Reason> {
        let submit = self.required(Field::Submit, |text| style.times.parse(text))?;
        // Epoch times use 0 and NO_VAL for never.
        let later = |field| match self.trimmed(field) {
            b"0" | b"0.0" if submit.earlier.0 > 0 => Ok(None),
            b"4294967294" => Ok(None),
            _ => self.optional(field, |text| style.times.parse(text)),
        };
        let (end, elapsed) = (later(Field::End)?, self.unless_cut(Field::Elapsed, duration::seconds)?);
        let start = match (end, elapsed) {
            _ if style.has_starts => later(Field::Start)?,
            _ if state == State::Pending => None,
            (Some(end), Some(elapsed)) => Some(end.earlier.minus(elapsed).into()),
            _ => Some(submit),
        };
        Ok(Times { submit, start, end, elapsed })
    }

    #[inline]
    fn resources(&self) -> Result<Resources, Reason> {
        let tres = self.optional(Field::Tres, Tres::parse)?.unwrap_or_default();
        let count = |field| Ok(self.optional(field, resources::count)?.unwrap_or(0));
        let first_known = |asked, listed, allocated| match (count(asked)?, listed) {
            (0, 0) => count(allocated).map(|count| count.max(1)),
            (0, known) | (known, _) => Ok(known),
        };
        let cpus = first_known(Field::Cpus, tres.cpus, Field::AllocatedCpus)?;
        let nodes = first_known(Field::Nodes, tres.nodes, Field::AllocatedNodes)?;
        let memory = self.unless_cut(Field::Memory, |text| resources::memory(text, cpus, nodes))?;
        let gpus = match (count(Field::Gpus)?.max(tres.gpus()), self.trimmed(Field::Gres)) {
            // Old versions list them for each node.
            (0, gres @ [_, ..]) => GpuRequest::count_in(&String::from_utf8_lossy(gres)).saturating_mul(nodes),
            (gpus, _) => gpus,
        };
        Ok(Resources { cpus, nodes, memory: memory.filter(|memory| memory.0 > 0).unwrap_or(tres.memory), gpus })
    }
}
