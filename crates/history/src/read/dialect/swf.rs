//! The Standard Workload Format of the Parallel Workloads Archive: 18 numbers a job, and -1 for unknown.

use bstr::ByteSlice;
use spredict::{JobId, Mebibytes, Outcome, Seconds, Timestamp};

use super::{LineFormat, OPENING_LINES};
use crate::letters::letters;
use crate::read::batch::Batch;
use crate::read::error::Problem;
use crate::read::field::Field;
use crate::read::record::{Labels, Record, Resources, Times, own_limit};
use crate::read::report::Reason;
use crate::read::stream::{Lines, is_filler};
use crate::read::value::id::Ids;
use crate::read::value::state::State;
use crate::read::value::{digits, number, rounded};
use crate::time::LAST_EPOCH;

pub(super) struct Swf {
    /// What submit times count from.
    origin: Timestamp,
}

fn is_comment(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b";") || is_filler(line)
}

fn numbers(line: &[u8]) -> Option<[Option<u32>; 18]> {
    let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let mut numbers = [None; 18];
    for slot in &mut numbers {
        *slot = match words.next()? {
            [b'-', rest @ ..] => number(rest).and(Some(None))?,
            word => rounded(number(word)?),
        };
    }
    Some(numbers)
}

impl Swf {
    pub fn detect(head: Lines<'_>) -> Option<Self> {
        let mut rows = head.clone().filter(|(_, line)| !is_comment(line)).take(OPENING_LINES);
        rows.find(|(_, line)| numbers(line).is_some() && line.fields_with(char::is_whitespace).count() <= 20)?;
        let mut comments = head.filter(|(_, line)| is_comment(line));
        let origin = comments.find_map(|(_, line)| digits(line.split_once_str("UnixStartTime:")?.1.trim_ascii()));
        Some(Self { origin: Timestamp(origin.map_or(0, |origin| (origin as i64).min(LAST_EPOCH))) })
    }

    fn read(&self, text: &[u8], line: u64, batch: &mut Batch) -> Result<(), Reason> {
        let [id, submit, wait, runtime, allocated, _, _, cpus, limit, kib_per_cpu, status, rest @ ..] =
            numbers(text).ok_or(Reason::Malformed)?;
        let [user, group, program, queue, partition, ..] = rest;
        let reached_limit = runtime.zip(limit).is_some_and(|(runtime, limit)| limit > 0 && runtime >= limit);
        let outcome = match status {
            // Parts of a job that was swapped out. Another line sums them up.
            Some(2..=4) => return Err(Reason::Step),
            Some(6..) => return Err(Reason::Unreadable(Field::State)),
            // The format has no status for this.
            _ if reached_limit => Outcome::Timeout,
            Some(0) => Outcome::Failed,
            Some(1) | None if runtime.is_some() => Outcome::Completed,
            _ => Outcome::Cancelled,
        };
        let submit = self.origin.plus(Seconds(submit.ok_or(Reason::Unreadable(Field::Submit))?));
        let start = submit.plus(Seconds(wait.unwrap_or(0)));
        let cpus = cpus.filter(|&cpus| cpus > 0).or(allocated).unwrap_or(1);
        let memory = Mebibytes((u64::from(kib_per_cpu.unwrap_or(0)) * u64::from(cpus)).div_ceil(1024));
        let label =
            |prefix: &str, number: Option<u32>| number.map(|number| format!("{prefix}{number}")).unwrap_or_default();
        let (user, account, partition) =
            (label("u", user), label("g", group), label("p", partition) + &label("q", queue));
        // Digits would put all programs in one cluster of names.
        let name = program.map(|program| format!("app{}", letters(program.into()))).unwrap_or_default();
        let [user, name, account, partition] = [&user, &name, &account, &partition].map(|text| text.as_bytes());
        let record = Record {
            ids: Ids::One(JobId::whole(id.ok_or(Reason::Unreadable(Field::JobId))?)),
            labels: Labels { user, name, account, partition, ..Labels::default() },
            times: Times {
                submit: submit.into(),
                start: runtime.map(|_| start.into()),
                end: Some(start.plus(Seconds(runtime.unwrap_or(0))).into()),
                elapsed: runtime.map(Seconds),
            },
            state: State::Ended(outcome),
            limit: own_limit(limit.map(Seconds), b""),
            resources: Resources { cpus, memory, ..Resources::default() },
        };
        if batch.add(record, line) && status.is_none() && outcome == Outcome::Completed {
            batch.remarks.add(Reason::NoStatus, line, b"");
        }
        Ok(())
    }
}

impl LineFormat for Swf {
    fn name(&self) -> String {
        "Standard Workload Format".to_owned()
    }

    fn is_boundary(&self, _before: &[u8], _after: &[u8]) -> bool {
        true
    }

    fn parse(&self, lines: Lines<'_>, batch: &mut Batch) -> Result<(), Problem> {
        for (number, line) in lines.filter(|(_, line)| !is_comment(line)) {
            if let Err(reason) = self.read(line, number, batch) {
                batch.remarks.add(reason, number, line.trim_ascii());
            }
        }
        Ok(())
    }
}
