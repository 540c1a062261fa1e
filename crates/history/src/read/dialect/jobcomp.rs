//! The log of Slurm's jobcomp/filetxt plugin: `Key=value` pairs, of which the name and the directory can hold anything.

use bstr::ByteSlice;
use spredict::{JobId, JobPart};

use super::LineFormat;
use crate::read::batch::Batch;
use crate::read::error::Problem;
use crate::read::field::Field;
use crate::read::report::Reason;
use crate::read::row::{Positions, Row, Style};
use crate::read::stream::{Lines, is_filler};
use crate::read::value::id::Ids;
use crate::read::value::resources::count;
use crate::read::value::time::TimeStyle;
use crate::read::value::{digits, split_at_mark};

pub(super) struct Jobcomp {
    style: Style,
    positions: Positions,
}

pub(super) fn opens_record(line: &[u8]) -> bool {
    let pairs = line.strip_prefix(b"JobId=").and_then(|rest| split_at_mark(rest, b' '));
    pairs.is_some_and(|(id, rest)| digits(id).is_some() && rest.starts_with(b"UserId="))
}

impl Jobcomp {
    pub fn new(times: TimeStyle) -> Self {
        Self { style: Style::new(times), positions: Positions::new(Some) }
    }

    fn read(&self, text: &[u8], line: u64, batch: &mut Batch) {
        let Entry { values, component } = match Entry::parse(text) {
            Ok(entry) => entry,
            Err(reason) => return batch.remarks.add(reason, line, text),
        };
        let row = Row { values: &values, positions: &self.positions };
        if let Some(id) = component
            && let Ok(mut record) = row.parse(&self.style, line)
        {
            record.ids = Ids::One(id);
            batch.add(record, line);
        } else {
            batch.add_row(&row, &self.style, line);
        }
    }
}

impl LineFormat for Jobcomp {
    fn name(&self) -> String {
        "jobcomp/filetxt".to_owned()
    }

    fn is_boundary(&self, _before: &[u8], after: &[u8]) -> bool {
        opens_record(after)
    }

    fn parse(&self, mut lines: Lines<'_>, batch: &mut Batch) -> Result<(), Problem> {
        while let Some(mut line) = lines.peek() {
            let start = lines.clone();
            lines.pass(line);
            if opens_record(line) {
                while line.rfind(" SubmitTime=").is_none()
                    && let Some(next) = lines.peek().filter(|next| !opens_record(next))
                {
                    lines.pass(next);
                    line = next;
                }
                self.read(lines.since(&start), start.number, batch);
            } else if !is_filler(line) {
                batch.remarks.add(Reason::Malformed, start.number, line);
            }
        }
        Ok(())
    }
}

struct Entry<'a> {
    /// In the order of [`Field`].
    values: [&'a [u8]; Field::COUNT],
    /// The id of a heterogeneous job's component.
    component: Option<JobId>,
}

impl<'a> Entry<'a> {
    fn parse(text: &'a [u8]) -> Result<Self, Reason> {
        let (owner, rest) = text.split_once_str(" Name=").ok_or(Reason::Malformed)?;
        let mut name_ends = rest.find_iter(" JobState=").filter(|&at| continues_after_name(&rest[at + 1..]));
        let (name, rest) = rest.split_at(name_ends.next().ok_or(Reason::Malformed)?);
        if name_ends.next().is_some() {
            return Err(Reason::Ambiguous);
        }
        let (run, rest) = rest.split_once_str(" WorkDir=").ok_or(Reason::Malformed)?;
        let (work_dir, request) = rest.split_at(rest.rfind(" ReservationName=").ok_or(Reason::Malformed)?);
        let mut values: [&[u8]; Field::COUNT] = Default::default();
        (values[Field::Name as usize], values[Field::WorkDir as usize]) = (name, work_dir);
        let (mut leader, mut offset) = (None, None);
        let words = [owner, run, request].into_iter().flat_map(|part| part.split(|&byte| byte == b' '));
        for (key, value) in words.filter_map(|word| split_at_mark(word, b'=')) {
            match key {
                b"UserId" => {
                    values[Field::User as usize] = split_at_mark(value, b'(').map_or(value, |(name, _uid)| name)
                }
                b"HetJobId" | b"PackJobId" => leader = count(value),
                b"HetJobOffset" | b"PackJobOffset" => offset = count(value),
                _ => {
                    if let Some(field) = field_of(key) {
                        values[field as usize] = value;
                    }
                }
            }
        }
        // The log has only ends: a job that is pending again was requeued, and one without nodes never started.
        if values[Field::State as usize] == b"PENDING" {
            values[Field::State as usize] = b"REQUEUED";
        }
        if values[Field::AllocatedNodes as usize] == b"0"
            && values[Field::Start as usize] == values[Field::End as usize]
        {
            values[Field::Start as usize] = b"";
        }
        let component = leader.zip(offset).map(|(number, offset)| JobId { number, part: JobPart::Component(offset) });
        Ok(Self { values, component })
    }
}

fn continues_after_name(text: &[u8]) -> bool {
    let mut words = text.split(|&byte| byte == b' ');
    let keys = ["JobState=", "Partition=", "TimeLimit=", "StartTime=", "EndTime="];
    keys.iter().all(|key| words.next().is_some_and(|word| word.starts_with(key.as_bytes())))
}

fn field_of(key: &[u8]) -> Option<Field> {
    Some(match key {
        b"JobId" => Field::JobId,
        b"JobState" => Field::State,
        b"Partition" => Field::Partition,
        b"TimeLimit" => Field::Limit,
        b"SubmitTime" => Field::Submit,
        b"StartTime" => Field::Start,
        b"EndTime" => Field::End,
        b"NodeCnt" => Field::AllocatedNodes,
        b"ProcCnt" => Field::AllocatedCpus,
        b"Tres" => Field::Tres,
        b"Gres" => Field::Gres,
        b"Account" => Field::Account,
        b"QOS" => Field::Qos,
        b"Cluster" => Field::Cluster,
        b"ArrayJobId" => Field::ArrayJob,
        b"ArrayTaskId" => Field::ArrayTask,
        _ => return None,
    })
}
