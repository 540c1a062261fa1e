//! Reads `sacct -P` text.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;

use spredict::{JobId, JobPart, Mebibytes, Minutes, Outcome, Seconds};

use crate::history::{End, History, Job, Texts};
use crate::time::Zone;

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub zone: Zone,
}

#[derive(Clone, Debug, Default)]
pub struct ReadReport {
    pub skipped: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub fn read_files(paths: &[PathBuf], options: &ReadOptions) -> Result<(History, ReadReport), ReadError> {
    let mut text = Vec::new();
    for path in paths {
        text.extend(decompressed(File::open(path)?)?);
    }
    read(&text[..], options)
}

fn decompressed(mut input: impl Read) -> io::Result<Vec<u8>> {
    let (mut raw, mut text) = (Vec::new(), Vec::new());
    input.read_to_end(&mut raw)?;
    match raw[..] {
        [0x1f, 0x8b, ..] => flate2::read::MultiGzDecoder::new(&raw[..]).read_to_end(&mut text).map(|_| text),
        [0x28, 0xb5, ..] => zstd::decode_all(&raw[..]),
        _ => Ok(raw),
    }
}

pub fn read(input: impl Read, options: &ReadOptions) -> Result<(History, ReadReport), ReadError> {
    let text = decompressed(input)?;
    let text = String::from_utf8_lossy(&text);
    let mut lines = text.lines();
    let header: Vec<_> = lines.next().unwrap_or_default().split('|').collect();
    let (mut jobs, mut texts, mut report) = (Vec::new(), Texts::default(), ReadReport::default());
    for line in lines {
        let fields: Vec<_> = line.split('|').collect();
        let field =
            |name: &str| header.iter().position(|&column| column == name).and_then(|at| fields.get(at).copied());
        match job(|name| field(name).unwrap_or_default(), &mut texts, &options.zone) {
            Some(job) => jobs.push(job),
            None => report.skipped += 1,
        }
    }
    let mut tasks = HashMap::new();
    jobs.iter()
        .filter(|job| job.id.part != JobPart::Whole)
        .for_each(|job| *tasks.entry(job.id.number).or_insert(0) += 1);
    jobs.iter_mut().for_each(|job| job.array_tasks = tasks.get(&job.id.number).copied().unwrap_or(0));
    Ok((History::new(jobs, texts), report))
}

fn job<'a>(field: impl Fn(&str) -> &'a str, texts: &mut Texts, zone: &Zone) -> Option<Job> {
    let time = |name| zone.iso(field(name).as_bytes()).map(|moment| moment.earlier);
    let duration = |name| {
        let (days, clock) = field(name).split_once('-').unwrap_or(("0", field(name)));
        let seconds = clock.split(':').try_fold(0, |sum, part| Some(sum * 60 + part.parse::<u32>().ok()?))?;
        Some(Seconds(days.parse::<u32>().ok()? * 86_400 + seconds))
    };
    let resource = |name| field("ReqTRES").split(',').find_map(|item| item.strip_prefix(name));
    let id = match field("JobID").split_once('_') {
        Some((number, task)) => JobId { number: number.parse().ok()?, part: JobPart::ArrayTask(task.parse().ok()?) },
        None => JobId::whole(field("JobID").parse().ok()?),
    };
    let outcome = [Outcome::Completed, Outcome::Failed, Outcome::OutOfMemory, Outcome::Timeout, Outcome::Cancelled]
        .into_iter()
        .find(|outcome| field("State").starts_with(outcome.as_str()))
        .unwrap_or(Outcome::Interrupted);
    let mut text = |name| texts.intern(field(name).as_bytes());
    Some(Job {
        id,
        submitted: time("Submit")?,
        started: time("Start"),
        end: time("End").zip(duration("Elapsed")).map(|(at, runtime)| End { at, outcome, runtime }),
        user: text("User"),
        name: text("JobName"),
        account: text("Account"),
        partition: text("Partition"),
        qos: text("QOS"),
        work_dir: text("WorkDir"),
        submit_line: text("SubmitLine"),
        time_limit: duration("Timelimit").map(|limit| Minutes(limit.0.div_ceil(60))),
        cpus: field("ReqCPUS").parse().ok()?,
        nodes: field("ReqNodes").parse().unwrap_or(1),
        memory: resource("mem=").and_then(|memory| memory.strip_suffix('M')?.parse().ok()).map(Mebibytes),
        gpus: resource("gres/gpu=").and_then(|gpus| gpus.parse().ok()).unwrap_or(0),
        array_tasks: 0,
    })
}
