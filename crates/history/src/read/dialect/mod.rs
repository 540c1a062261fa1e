//! Tells the formats apart by the first block of a file.

mod column;
mod delimited;
mod fixed;
mod header;
mod jobcomp;
mod json;
mod quoted;
mod readings;
mod split;
mod spreadsheet;
mod swf;
mod table;

use super::batch::Batch;
use super::collect::Intake;
use super::error::{Problem, excerpt};
use super::limits::MAX_LINE_BYTES;
use super::report::Reason;
use super::stream::{Block, Lines, Stream, is_filler};
use super::value::time::TimeStyle;
use super::{ReadOptions, relay};
use header::Header;

/// A title may take this many lines.
const OPENING_LINES: usize = 50;

/// A format whose rows start on new lines.
trait LineFormat: Sync {
    fn name(&self) -> String;

    /// True only if no row can span the break between these two lines.
    fn is_boundary(&self, before: &[u8], after: &[u8]) -> bool;

    fn parse(&self, lines: Lines<'_>, batch: &mut Batch) -> Result<(), Problem>;
}

pub(super) fn read(mut stream: Stream<'_>, options: &ReadOptions, intake: &mut Intake<'_>) -> Result<(), Problem> {
    let head = Lines { rest: stream.ahead(), number: 1 };
    let opening = || head.clone().filter(|(_, line)| !is_filler(line)).take(OPENING_LINES);
    let (_, first_line) = opening().next().ok_or(Problem::Empty)?;
    let times = TimeStyle {
        zone: options.zone.clone(),
        formats: options.time_format.iter().cloned().collect(),
        relative: !options.columns.is_empty(),
        in_days: false,
        calendar: Default::default(),
    };
    if json::opens(first_line) {
        return json::read(stream, intake);
    }
    let header = Header::find(&head, &options.columns);
    let above_body = |&(number, _): &(u64, _)| header.as_ref().is_none_or(|header| number <= header.line);
    if opening().take_while(above_body).any(|(_, line)| jobcomp::opens_record(line)) {
        return read_lines(stream, &jobcomp::Jobcomp::new(times), intake);
    }
    if let Some(swf) = swf::Swf::detect(head.clone()).filter(|_| header.is_none() && options.columns.is_empty()) {
        return read_lines(stream, &swf, intake);
    }
    let header = match header {
        Some(header) => header,
        None if !options.columns.header.is_empty() => Header::given(&head, &options.columns.header)?,
        None => match Header::xdmod(&head) {
            Some(header) => header,
            None => return Err(unknown_format(excerpt(first_line), stream)),
        },
    };
    for (number, _) in opening().take_while(|&(number, _)| number < header.line) {
        intake.report.remarks.add(Reason::Heading, number, b"");
    }
    let table = table::Table::new(&header, &options.columns, times)?;
    intake.report.missing_columns = table.missing_columns();
    let header_bytes = head.rest.len() - header.body.rest.len();
    let format: Box<dyn LineFormat> = match &header.separation {
        header::Separation::Delimiter(delimiter) => {
            Box::new(delimited::Delimited::new(table, delimiter, &header.body)?)
        }
        header::Separation::Widths(widths) => Box::new(fixed::Fixed::new(table, widths.clone())),
    };
    stream.take(header_bytes, &mut Block::default());
    read_lines(stream, &*format, intake)
}

fn read_lines(mut stream: Stream<'_>, format: &dyn LineFormat, intake: &mut Intake<'_>) -> Result<(), Problem> {
    intake.report.format = format.name();
    relay::parse_all(
        intake,
        stream.has_ended(),
        |block| stream.next_block(block, |before, after| format.is_boundary(before, after)),
        |block, batch| format.parse(Lines::of(block), batch),
    )
}

/// A first line without end is the more telling fault.
fn unknown_format(first_line: String, mut stream: Stream<'_>) -> Problem {
    while !stream.ahead().contains(&b'\n') && stream.fill().unwrap_or(false) {
        if stream.ahead().len() > MAX_LINE_BYTES {
            return Problem::LongLine(1);
        }
    }
    Problem::UnknownFormat { first_line }
}
