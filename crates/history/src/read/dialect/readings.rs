//! Finds the ways in which a row with delimiters or line breaks in its text can be divided among the columns.

use bstr::ByteSlice;

use super::table::Table;
use crate::read::record::Record;
use crate::read::report::Reason;

/// The search may look at each byte of a row this often. A row that needs more is given up as ambiguous.
const EFFORT_PER_BYTE: usize = 500;
/// The search recurses once for each column. sacct has about 120.
const MOST_COLUMNS: usize = 300;

/// The one job that `text` can be, given its `pieces` between delimiters.
pub(super) fn only_reading<'a>(
    table: &Table,
    text: &'a [u8],
    pieces: &[&'a [u8]],
    delimiter: &[u8],
    line: u64,
) -> Result<Record<'a>, Reason> {
    let spare = pieces.len().checked_sub(table.columns.len());
    let spare = spare.filter(|_| table.columns.len() <= MOST_COLUMNS).ok_or(Reason::Malformed)?;
    let mut search = Search {
        table,
        delimiter,
        line,
        values: Vec::with_capacity(table.columns.len()),
        effort_left: EFFORT_PER_BYTE * text.len().min(1 << 16),
        any: Found::None,
        confirmed: Found::None,
        is_step: false,
        has_choice: spare > 0,
    };
    search.extend(text, pieces, spare).ok_or(Reason::Ambiguous)?;
    match (search.any, search.confirmed) {
        (Found::One(record), _) | (_, Found::One(record)) => Ok(record),
        (Found::None, _) if search.is_step => Err(Reason::Step),
        (Found::None, _) => Err(Reason::Malformed),
        _ => Err(Reason::Ambiguous),
    }
}

#[expect(clippy::large_enum_variant, reason = "there are two, on the stack")]
enum Found<'a> {
    None,
    One(Record<'a>),
    Several,
}

impl<'a> Found<'a> {
    /// Readings that differ only in columns which are not read count as one.
    fn add(&mut self, record: &Record<'a>) {
        match self {
            Self::None => *self = Self::One(record.clone()),
            Self::One(known) if known == record => {}
            _ => *self = Self::Several,
        }
    }
}

struct Search<'a, 't> {
    table: &'t Table,
    delimiter: &'t [u8],
    line: u64,
    /// The values of the columns so far.
    values: Vec<&'a [u8]>,
    effort_left: usize,
    any: Found<'a>,
    /// The readings whose submit line gives the job its name.
    confirmed: Found<'a>,
    is_step: bool,
    /// Without a choice, text need not look as it usually does.
    has_choice: bool,
}

impl<'a> Search<'a, '_> {
    /// Tries every value for the next column. `spare` pieces are left over if each column takes one.
    fn extend(&mut self, text: &'a [u8], pieces: &[&'a [u8]], spare: usize) -> Option<()> {
        let Some(column) = self.table.columns.get(self.values.len()) else { return self.consider() };
        let is_last = self.values.len() + 1 == self.table.columns.len();
        let most = if column.content.can_hold(self.delimiter) { spare } else { 0 };
        let mut next = 0;
        for (extra, piece) in pieces[..=most].iter().enumerate() {
            let value = &text[..next + piece.len()];
            next = value.len() + self.delimiter.len();
            self.spend(if column.content.is_free() { 1 } else { 8 + value.len() })?;
            let fits = || (column.content.is_free() && !self.has_choice) || column.content.fits(value);
            if (!is_last || extra == spare) && fits() {
                self.values.push(value);
                self.extend(text.get(next..).unwrap_or_default(), &pieces[extra + 1..], spare - extra)?;
                self.values.pop();
            }
        }
        Some(())
    }

    fn spend(&mut self, effort: usize) -> Option<()> {
        self.effort_left = self.effort_left.checked_sub(effort)?;
        Some(())
    }

    fn consider(&mut self) -> Option<()> {
        self.spend(self.values.iter().map(|value| 1 + value.len()).sum())?;
        match self.table.row(&self.values).parse(&self.table.style, self.line) {
            // Two rows that lost the break between them would pass for one with a long name.
            Ok(record) if record.labels.name.find_iter(self.delimiter).count() + 1 >= self.values.len() => {}
            Ok(record) => {
                self.any.add(&record);
                if gives_name(record.labels.submit_line, record.labels.name) {
                    self.confirmed.add(&record);
                }
            }
            Err(reason) => self.is_step |= reason == Reason::Step,
        }
        Some(())
    }
}

fn gives_name(submit_line: &[u8], name: &[u8]) -> bool {
    let mut options = [" -J ", " -J", " --job-name=", " --job-name "].into_iter();
    match options.find_map(|option| submit_line.split_once_str(option)) {
        Some((_, rest)) => !name.is_empty() && rest.strip_prefix(name).is_some_and(|after| after.starts_with(b" ")),
        None => name == b"wrap" && submit_line.contains_str(" --wrap"),
    }
}
