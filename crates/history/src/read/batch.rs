//! The jobs of one block.

use spredict::{JobId, JobPart};

use super::recent_texts::RecentTexts;
use super::record::Record;
use super::report::{Reason, Remarks};
use super::row::{Row, Style};
use super::value::id::{Ids, TASK_IDS, Tasks};
use crate::history::{Job, Text};

/// More texts than this no longer fit a core's cache.
const MOST_TEXTS: usize = 20_000;

#[derive(Default)]
pub(super) struct Batch {
    pub jobs: Vec<Job>,
    /// The line of each job.
    pub lines: Vec<u32>,
    /// Rows that stand for several tasks. They are multiplied later, where their total is known.
    pub ranges: Vec<(u64, Job, Tasks)>,
    /// Kept from one block to the next, since most texts recur.
    pub texts: RecentTexts,
    /// The history's id for each of `texts` that has been stored.
    pub stored_texts: Vec<Text>,
    pub remarks: Remarks,
}

impl Batch {
    pub fn forget_texts_if_many(&mut self) {
        if self.stored_texts.len() > MOST_TEXTS {
            (self.texts, self.stored_texts) = Default::default();
        }
    }

    /// Adds the job, or says why not. True if it was added.
    #[inline]
    pub fn add(&mut self, record: Record<'_>, line: u64) -> bool {
        let id = match record.ids {
            Ids::One(id) => id,
            Ids::Range { number, .. } => JobId::whole(number),
            // Numbered beyond every real task, so that it is taken for no other.
            Ids::CutTask(number) => JobId { number, part: JobPart::ArrayTask(TASK_IDS.saturating_add(line as u32)) },
        };
        match (record.to_job(id, &mut self.texts), record.ids) {
            (Err(reason), _) => {
                self.remarks.add(reason, line, b"");
                return false;
            }
            (Ok(job), Ids::Range { tasks, .. }) => self.ranges.push((line, job, tasks)),
            (Ok(job), _) => {
                self.jobs.push(job);
                self.lines.push(line as u32);
            }
        }
        true
    }

    pub fn add_row(&mut self, row: &Row<'_, '_>, style: &Style, line: u64) -> bool {
        match row.parse(style, line) {
            Ok(record) => return self.add(record, line),
            Err(reason @ Reason::Unreadable(field)) => self.remarks.add(reason, line, row.text(field)),
            Err(reason) => self.remarks.add(reason, line, b""),
        }
        false
    }
}
