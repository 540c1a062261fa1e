//! Gathers the jobs of any number of files into one history, parsing their blocks on all cores.

use std::io::Read;

use spredict::{JobId, JobPart};

use super::batch::Batch;
use super::error::{Problem, ReadError};
use super::limits::{MAX_HOPELESS_ROWS, MAX_JOBS, MAX_RANGE_TASKS};
use super::report::{Effect, FileReport, ReadReport, Reason};
use super::stream::Stream;
use super::{ReadOptions, dialect, input, runs};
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
    pub fn read(&mut self, name: &str, input: impl Read, options: &ReadOptions) -> Result<(), ReadError> {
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
        for position in runs::keep_each_once(&mut jobs, file_of) {
            files[file_of(position)].remarks.add(Reason::Repeat, lines[position].into(), b"");
        }
        runs::count_array_tasks(&mut jobs);
        jobs.shrink_to_fit();
        (History::new(jobs, texts), ReadReport { files })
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
    /// While the pool parses one round of blocks, this thread stores the round before and reads the round after.
    pub fn parse_all<B: Send>(
        &mut self,
        mut next_block: impl FnMut() -> Result<Option<B>, Problem>,
        parse: impl Fn(B, &mut Batch) -> Result<(), Problem> + Sync,
    ) -> Result<(), Problem> {
        let round = 4 * rayon::current_num_threads();
        let mut next_round = || std::iter::from_fn(|| next_block().transpose()).take(round).collect();
        let mut blocks: Vec<B> = Vec::new();
        let mut parsed: Vec<Result<Batch, Problem>> = Vec::new();
        loop {
            let mut parsing: Vec<_> = blocks.iter().map(|_| Ok(Batch::default())).collect();
            let next: Result<Vec<B>, Problem> = rayon::in_place_scope(|scope| {
                for (block, slot) in blocks.into_iter().zip(&mut parsing) {
                    scope.spawn(|_| {
                        let mut batch = Batch::default();
                        *slot = parse(block, &mut batch).map(|()| batch);
                    });
                }
                parsed.into_iter().try_for_each(|batch| self.store(batch?))?;
                next_round()
            });
            (blocks, parsed) = (next?, parsing);
            if blocks.is_empty() && parsed.is_empty() {
                return Ok(());
            }
        }
    }

    fn store(&mut self, Batch { jobs, lines, ranges, texts, remarks }: Batch) -> Result<(), Problem> {
        let Self { all, report } = self;
        let translate = all.texts.absorb(&texts);
        let adopt = |mut job: Job| {
            job.texts_mut().into_iter().for_each(|text| *text = translate(*text));
            job
        };
        report.job_rows += jobs.len() as u64;
        report.remarks.append(remarks);
        all.jobs.extend(jobs.into_iter().map(adopt));
        all.lines.extend(lines);
        for (line, job, tasks) in ranges {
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
        if all.jobs.len() > MAX_JOBS {
            return Err(Problem::TooManyJobs);
        }
        check_readable(report, MAX_HOPELESS_ROWS)
    }
}
