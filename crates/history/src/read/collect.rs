//! Gathers the jobs of any number of files into one history.

use std::io::Read;

use spredict::{JobId, JobPart};

use super::batch::Batch;
use super::error::{Problem, ReadError};
use super::limits::{MAX_HOPELESS_ROWS, MAX_JOBS, MAX_RANGE_TASKS};
use super::report::{Effect, FileReport, ReadReport, Reason};
use super::stream::Stream;
use super::{ReadOptions, dialect, huge_pages, input, runs};
use crate::history::{History, Job, Texts};

#[derive(Default)]
pub(crate) struct Collector {
    jobs: Vec<Job>,
    /// The line of each job.
    lines: Vec<u32>,
    texts: Texts,
    range_tasks: u64,
    files: Vec<FileReport>,
    /// The position in `jobs` at which each file ends.
    file_ends: Vec<usize>,
}

impl Collector {
    pub fn read(&mut self, name: &str, input: impl Read + Send, options: &ReadOptions) -> Result<(), ReadError> {
        let mut report = FileReport { name: name.to_owned(), ..FileReport::default() };
        input::text(input)
            .and_then(Stream::open)
            .and_then(|stream| dialect::read(stream, options, &mut Intake { all: self, report: &mut report }))
            .and_then(|()| check_readable(&report, 0))
            .map_err(|problem| ReadError { file: name.to_owned(), problem })?;
        self.files.push(report);
        self.file_ends.push(self.jobs.len());
        Ok(())
    }

    pub fn finish(self) -> (History, ReadReport) {
        let Self { mut jobs, lines, texts, mut files, file_ends, .. } = self;
        let file_of = |position: usize| file_ends.partition_point(|&end| end <= position);
        for position in runs::put_in_order_once(&mut jobs, file_of) {
            files[file_of(position)].remarks.add(Reason::Repeat, lines[position].into(), b"");
        }
        runs::count_array_tasks(&mut jobs);
        jobs.shrink_to_fit();
        (History::of_ordered(jobs, texts), ReadReport { files })
    }
}

/// Fails if more than half of the rows are lost, and more than `allowed`.
fn check_readable(report: &FileReport, allowed: u64) -> Result<(), Problem> {
    let unreadable = report.remarks.rows(Effect::Lost);
    if unreadable <= report.job_rows.max(allowed) {
        return Ok(());
    }
    let remarks = report.remarks.describe(Effect::Lost).map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n");
    Err(Problem::MostlyUnreadable { unreadable, rows: unreadable + report.job_rows, remarks })
}

/// Where one file's jobs go.
pub(super) struct Intake<'a> {
    all: &'a mut Collector,
    pub report: &'a mut FileReport,
}

impl Intake<'_> {
    /// Empties `batch` into the history.
    pub fn store(&mut self, batch: &mut Batch) -> Result<(), Problem> {
        let Self { all, report } = self;
        let Batch { jobs, lines, ranges, texts, stored_texts, remarks } = batch;
        stored_texts.extend(texts.all.iter().skip(stored_texts.len()).map(|id| all.texts.intern(texts.all.get(id))));
        let adopt = |mut job: Job| {
            job.texts_mut().into_iter().for_each(|text| *text = stored_texts[text.position()]);
            job
        };
        report.job_rows += jobs.len() as u64;
        report.remarks.append(std::mem::take(remarks));
        huge_pages::reserve(&mut all.jobs, jobs.len());
        all.jobs.extend(jobs.drain(..).map(adopt));
        all.lines.append(lines);
        for (line, job, tasks) in ranges.drain(..) {
            if all.range_tasks + tasks.count() > MAX_RANGE_TASKS {
                report.remarks.add(Reason::TooManyTasks, line, b"");
                continue;
            }
            if tasks.cut {
                report.remarks.add(Reason::Cut, line, b"");
            }
            let job = adopt(job);
            report.job_rows += 1;
            all.range_tasks += tasks.count();
            all.jobs
                .extend(tasks.iter().map(|task| Job { id: JobId { part: JobPart::ArrayTask(task), ..job.id }, ..job }));
            all.lines.resize(all.jobs.len(), line as u32);
        }
        batch.forget_texts_if_many();
        if all.jobs.len() > MAX_JOBS {
            return Err(Problem::TooManyJobs);
        }
        check_readable(report, MAX_HOPELESS_ROWS)
    }
}
