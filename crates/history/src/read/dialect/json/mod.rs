//! `sacct --json`, from Slurm 21.08 on.

mod frame;
mod job;
mod lenient;

use crate::read::collect::Intake;
use crate::read::error::Problem;
use crate::read::relay;
use crate::read::report::Reason;
use crate::read::stream::Stream;

pub(super) fn opens(first_line: &[u8]) -> bool {
    match first_line.trim_ascii() {
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{' | b'[' | b']', ..]),
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"' | b'}', ..]),
        _ => false,
    }
}

pub(super) fn read(stream: Stream<'_>, intake: &mut Intake<'_>) -> Result<(), Problem> {
    intake.report.format = "sacct --json".to_owned();
    let short = stream.has_ended();
    let mut framer = frame::Framer::new(stream);
    relay::parse_all(
        intake,
        short,
        |jobs| framer.next_jobs(jobs),
        |jobs: &frame::Jobs, batch| {
            for (line, text) in jobs.iter() {
                match serde_json::from_slice::<job::Job<'_>>(text) {
                    Ok(job) => match job.record() {
                        Ok(record) => drop(batch.add(record, line)),
                        Err(reason) => batch.remarks.add(reason, line, b""),
                    },
                    Err(error) => batch.remarks.add(Reason::Malformed, line, error.to_string().as_bytes()),
                }
            }
            Ok(())
        },
    )
}
