//! Writes a history as `sacct -P` text.

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use spredict::private_file::write_private;
use spredict::{Outcome, Seconds, Timestamp};

use crate::escape::escape;
use crate::history::{History, Job};

const HEADER: &str = "JobID|User|Account|Partition|QOS|ReqCPUS|ReqNodes|ReqTRES|Timelimit|Submit|Start|End|Elapsed|\
                      State|Cluster|WorkDir|SubmitLine|JobName|Escaped";

/// Times are in UTC. In a row whose `Escaped` column is 1 the text is percent-encoded, so every job reads back whole.
pub fn write_sacct(history: &History, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(1 << 16, output);
    writeln!(output, "{HEADER}")?;
    history.jobs().iter().try_for_each(|job| write_job(history, job, &mut output))?;
    output.flush()
}

/// Replaces `path` with a file for its owner only, compressed if its name ends in `.gz` or `.zst`.
pub fn save_sacct(history: &History, path: &Path) -> io::Result<()> {
    write_private(path, None, |file| match path.extension().and_then(OsStr::to_str) {
        Some("gz") => {
            let mut encoder = GzEncoder::new(file, Compression::default());
            write_sacct(history, &mut encoder).and_then(|()| encoder.try_finish())
        }
        Some("zst") => {
            let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
            encoder.include_checksum(true)?;
            write_sacct(history, &mut encoder).and_then(|()| encoder.do_finish())
        }
        _ => write_sacct(history, file),
    })
}

fn write_job(history: &History, job: &Job, output: &mut impl Write) -> io::Result<()> {
    let texts = [job.user, job.account, job.partition, job.qos, job.cluster, job.work_dir, job.submit_line, job.name]
        .map(|text| escape(history.text(text)));
    let escaped = if texts.iter().any(|text| text.contains('%')) { "1" } else { "" };
    let [user, account, partition, qos, cluster, work_dir, submit_line, name] = texts;
    let Job { id, cpus, nodes, .. } = job;
    write!(output, "{id}|{user}|{account}|{partition}|{qos}|{cpus}|{nodes}|cpu={cpus}")?;
    if job.gpus > 0 {
        write!(output, ",gres/gpu={}", job.gpus)?;
    }
    if let Some(memory) = job.memory {
        write!(output, ",mem={}M", memory.0)?;
    }
    match job.time_limit {
        Some(limit) => write!(output, ",node={nodes}|{limit}")?,
        None => write!(output, ",node={nodes}|UNLIMITED")?,
    }
    let [submit, start, end] = [Some(job.submitted), job.started, job.end.map(|end| end.at)].map(Utc);
    let elapsed = job.end.map_or(Seconds(0), |end| end.runtime);
    write!(output, "|{submit}|{start}|{end}|{elapsed}|{}", state(job))?;
    writeln!(output, "|{cluster}|{work_dir}|{submit_line}|{name}|{escaped}")
}

fn state(job: &Job) -> &'static str {
    match job.end.map(|end| end.outcome) {
        Some(Outcome::Interrupted) => "NODE_FAIL",
        _ => job.state(),
    }
}

struct Utc(Option<Timestamp>);

impl Display for Utc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.and_then(|at| jiff::Timestamp::from_second(at.0).ok()) {
            Some(instant) => instant.fmt(f),
            None => f.write_str("Unknown"),
        }
    }
}
