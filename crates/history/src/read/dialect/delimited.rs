//! Delimited tables: `sacct -P`, `-p` and `--delimiter`, and CSV.

use bstr::ByteSlice;
use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter};

use super::column::Content;
use super::split::split_at_byte;
use super::table::Table;
use super::{LineFormat, quoted, readings, spreadsheet};
use crate::read::batch::Batch;
use crate::read::error::Problem;
use crate::read::field::Field;
use crate::read::report::Reason;
use crate::read::stream::{Lines, is_filler};

pub(super) struct Delimited {
    table: Table,
    delimiter: Finder<'static>,
    /// How many columns come before the first that can hold anything.
    safe_columns: usize,
    /// The id's column, if it is one of those. It then shows which lines open a row.
    anchor: Option<usize>,
}

impl Delimited {
    pub fn new(mut table: Table, delimiter: &[u8], first_rows: &Lines<'_>) -> Result<Self, Problem> {
        spreadsheet::learn_style(&mut table, delimiter, first_rows)?;
        let safe_columns = table.columns.iter().take_while(|column| !column.content.is_free()).count();
        let anchor = table.position(Field::JobId).filter(|&at| at < safe_columns);
        Ok(Self { table, delimiter: Finder::new(delimiter).into_owned(), safe_columns, anchor })
    }

    fn width(&self) -> usize {
        self.table.columns.len()
    }

    /// Replaces `values` with the pieces of `text` between delimiters.
    fn split<'a>(&self, text: &'a [u8], values: &mut Vec<&'a [u8]>) {
        values.clear();
        match self.delimiter.needle() {
            &[byte] => split_at_byte(text, byte, values),
            needle => {
                let mut start = 0;
                for end in self.delimiter.find_iter(text).chain([text.len()]) {
                    values.push(&text[start..end]);
                    start = end + needle.len();
                }
            }
        }
    }

    fn delimiters(&self, line: &[u8]) -> usize {
        match self.delimiter.needle() {
            &[byte] => memchr_iter(byte, line).count(),
            _ => self.delimiter.find_iter(line).count(),
        }
    }

    /// Whether the id's column holds an id, with a delimiter after it.
    fn has_id(&self, line: &[u8], column: usize) -> bool {
        let mut values = line.split_str(self.delimiter.needle()).skip(column);
        values.next().is_some_and(|id| Content::Id.fits(id.trim_with(|mark| mark == '"'))) && values.next().is_some()
    }

    /// Whether a line that follows a full row starts another, sound or not, rather than continuing that row's text.
    fn opens_row(&self, line: &[u8]) -> bool {
        let delimiters = self.delimiters(line);
        2 * delimiters >= self.width()
            || line.starts_with(b"sacct: ")
            || self.anchor.map_or(delimiters >= self.safe_columns, |column| self.has_id(line, column))
    }

    /// Whether a line is a full row in itself, so that an unfinished row before it is broken.
    fn is_full_row(&self, line: &[u8]) -> bool {
        self.delimiters(line) + 1 >= self.width() && self.anchor.is_none_or(|column| self.has_id(line, column))
    }

    /// If text comes first, the last line of a row looks full, and the lines before it have few pieces.
    fn may_be_leading_text(&self, pieces: usize) -> bool {
        self.safe_columns == 0 && 2 * pieces < self.width()
    }

    /// Moves past the lines that an unfinished row needs to have all its columns.
    fn pass_missing_columns(&self, lines: &mut Lines<'_>, mut columns: usize) {
        while let Some(line) = lines.peek().filter(|_| columns < self.width()) {
            if self.is_full_row(line) && !self.may_be_leading_text(columns) {
                return;
            }
            columns += self.delimiters(line);
            lines.pass(line);
        }
    }

    /// Moves past the lines that can only continue the row before them.
    fn pass_continuation(&self, lines: &mut Lines<'_>) {
        let mut ahead = lines.clone();
        while let Some(line) = ahead.peek().filter(|line| is_filler(line) || !self.opens_row(line)) {
            ahead.pass(line);
            if !is_filler(line) {
                *lines = ahead.clone();
            }
        }
    }

    /// The next line, whose pieces replace `values`.
    #[inline]
    fn split_line<'a>(&self, lines: &Lines<'a>, values: &mut Vec<&'a [u8]>) -> Option<&'a [u8]> {
        let line = lines.peek();
        self.split(line.unwrap_or_default(), values);
        line
    }

    /// Reads the row at `start` if it is quoted CSV, and returns its end.
    fn read_quoted<'a>(&self, line: &[u8], start: &Lines<'a>, batch: &mut Batch) -> Result<Option<Lines<'a>>, Problem> {
        let (&[delimiter], Some(_)) = (self.delimiter.needle(), memchr(b'"', line)) else { return Ok(None) };
        let Some((values, length)) = quoted::split(start.rest, delimiter, self.width()) else { return Ok(None) };
        let unquoted_length = values.iter().map(|value| value.len() + 1).sum::<usize>() - 1;
        if values.len() < self.width() || unquoted_length == length {
            return Ok(None);
        }
        self.read_values(&values.iter().map(AsRef::as_ref).collect::<Vec<_>>(), start.number, batch)?;
        let mut end = start.clone();
        end.pass_bytes(length);
        Ok(Some(end))
    }

    /// Reads the row at `start`, whose first line has so many `pieces`, if it goes on in later lines. Returns its end.
    fn read_spanning<'a>(
        &self,
        start: &Lines<'a>,
        pieces: usize,
        untried: &mut u64,
        batch: &mut Batch,
    ) -> Option<Lines<'a>> {
        let mut after_columns = start.clone();
        after_columns.next().filter(|(_, line)| pieces >= self.width() || self.opens_row(line))?;
        self.pass_missing_columns(&mut after_columns, pieces);
        let mut after_text = after_columns.clone();
        self.pass_continuation(&mut after_text);
        *untried = after_text.number;
        let shorter = (after_columns.number < after_text.number).then_some(after_columns);
        let mut ends = [after_text].into_iter().chain(shorter).filter(|end| end.number > start.number + 1);
        ends.find(|end| self.read_irregular(end.since(start), start.number, batch))
    }

    /// Reads a row that has one value for each column.
    #[inline]
    fn read_values(&self, values: &[&[u8]], line: u64, batch: &mut Batch) -> Result<(), Problem> {
        let row = self.table.row(values);
        if !row.text(Field::Submit).first().is_some_and(u8::is_ascii_digit)
            && self.table.is_repeated_header(values, line)?
        {
            batch.remarks.add(Reason::Heading, line, b"");
        } else {
            batch.add_row(&row, &self.table.style, line);
        }
        Ok(())
    }

    /// Reads a row that has too many or too few pieces. False if no reading fits.
    fn read_irregular(&self, text: &[u8], line: u64, batch: &mut Batch) -> bool {
        let mut pieces = Vec::new();
        self.split(text, &mut pieces);
        match readings::only_reading(&self.table, text, &pieces, self.delimiter.needle(), line) {
            Ok(record) => {
                let holds_break = |text: &[u8]| text.contains(&b'\n') || self.delimiter.find(text).is_some();
                let rejoined = [record.labels.name, record.labels.work_dir, record.labels.submit_line].map(holds_break);
                if batch.add(record, line) && rejoined.contains(&true) {
                    batch.remarks.add(Reason::Rejoined, line, b"");
                }
            }
            Err(Reason::Malformed) => return false,
            Err(reason) => batch.remarks.add(reason, line, text),
        }
        true
    }
}

impl LineFormat for Delimited {
    fn name(&self) -> String {
        format!("table delimited by {:?}", self.delimiter.needle().as_bstr())
    }

    fn is_boundary(&self, before: &[u8], after: &[u8]) -> bool {
        self.is_full_row(after) && !self.may_be_leading_text(self.delimiters(before) + 1)
    }

    fn parse(&self, mut lines: Lines<'_>, batch: &mut Batch) -> Result<(), Problem> {
        let (mut values, mut next_values) = (Vec::new(), Vec::new());
        let has_quotes = memchr(b'"', lines.rest).is_some();
        // Lines before this one have been tried as a continuation, and are not tried again.
        let mut untried = 0;
        let mut upcoming = self.split_line(&lines, &mut next_values);
        while let Some(line) = upcoming {
            std::mem::swap(&mut values, &mut next_values);
            let start = lines.clone();
            lines.pass(line);
            upcoming = self.split_line(&lines, &mut next_values);
            if is_filler(line) {
                continue;
            }
            // Nearly always a line has all columns, and so has the next.
            let is_regular = values.len() == self.width() && next_values.len() == self.width();
            let quoted = if has_quotes { self.read_quoted(line, &start, batch)? } else { None };
            let spanning = || {
                let may_span = !is_regular && start.number + 1 >= untried;
                may_span.then(|| self.read_spanning(&start, values.len(), &mut untried, batch)).flatten()
            };
            match quoted.or_else(spanning) {
                Some(end) if end.number == lines.number => {}
                Some(end) => {
                    lines = end;
                    upcoming = self.split_line(&lines, &mut next_values);
                }
                None if values.len() == self.width() => self.read_values(&values, start.number, batch)?,
                None if self.read_irregular(line, start.number, batch) => {}
                None => {
                    self.table.is_repeated_header(&values, start.number)?;
                    batch.remarks.add(Reason::Malformed, start.number, line);
                }
            }
        }
        Ok(())
    }
}
