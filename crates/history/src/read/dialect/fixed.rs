//! sacct's default output: columns of fixed width in bytes, each followed by a space.

use super::LineFormat;
use super::header::{widths, words};
use super::table::Table;
use crate::read::batch::Batch;
use crate::read::error::Problem;
use crate::read::field::Field;
use crate::read::report::Reason;
use crate::read::stream::{Lines, is_filler};

pub(super) struct Fixed {
    table: Table,
    widths: Vec<usize>,
}

impl Fixed {
    pub fn new(mut table: Table, widths: Vec<usize>) -> Self {
        table.style.padded = true;
        Self { table, widths }
    }

    /// Fills `values` from the row at the start of `text`, and returns the row's length.
    ///
    /// Unless `exact`, the row may have lost or gained spaces at its end.
    fn cut<'a>(&self, text: &'a [u8], exact: bool, values: &mut Vec<&'a [u8]>) -> Option<usize> {
        values.clear();
        let mut at = 0;
        for (column, width) in self.table.columns.iter().zip(&self.widths) {
            let mut end = text.len().min(at + width);
            if !column.content.is_free() {
                // Text is cut to its column, but numbers and durations push the rest of the row along.
                end += text[end..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
                if text[at..end].contains(&b'\n') {
                    return None;
                }
            }
            values.push(&text[at..end]);
            at = match text.get(end) {
                Some(b' ') => end + 1,
                None if !exact => end,
                _ => return None,
            };
        }
        if !exact && text[at..].trim_ascii().is_empty() {
            return Some(text.len());
        }
        matches!(text.get(at), None | Some(b'\n')).then_some(at)
    }

    fn has_cut_value(&self, values: &[&[u8]]) -> bool {
        let mut cells = self.table.columns.iter().zip(&self.widths).zip(values);
        cells.any(|((column, &width), value)| {
            let matters = column.field.is_some_and(|field| !matches!(field, Field::State | Field::Limit));
            matters && value.len() == width && value.ends_with(b"+") && !value.starts_with(b" ")
        })
    }
}

impl LineFormat for Fixed {
    fn name(&self) -> String {
        "fixed-width table".to_owned()
    }

    fn is_boundary(&self, _before: &[u8], after: &[u8]) -> bool {
        self.cut(after, true, &mut Vec::new()).is_some()
    }

    fn parse(&self, mut lines: Lines<'_>, batch: &mut Batch) -> Result<(), Problem> {
        let mut values = Vec::with_capacity(self.widths.len());
        while let Some(line) = lines.peek() {
            let number = lines.number;
            if is_filler(line) {
                lines.pass(line);
                continue;
            }
            if let Some(other_widths) = widths(line).filter(|widths| widths.len() > 1) {
                if other_widths != self.widths {
                    return Err(Problem::HeaderChanges(number - 1));
                }
                lines.pass(line);
                continue;
            }
            let length = self.cut(lines.rest, true, &mut values).or_else(|| self.cut(line, false, &mut values));
            lines.pass_bytes(length.unwrap_or(line.len()));
            let row = self.table.row(&values);
            let dated =
                length.is_some() && row.text(Field::Submit).trim_ascii().first().is_some_and(u8::is_ascii_digit);
            if !dated && self.table.is_repeated_header(&words(line), number)? {
                batch.remarks.add(Reason::Heading, number, b"");
            } else if length.is_none() {
                batch.remarks.add(Reason::Malformed, number, line);
            } else if batch.add_row(&row, &self.table.style, number) && self.has_cut_value(&values) {
                batch.remarks.add(Reason::Cut, number, b"");
            }
        }
        Ok(())
    }
}
