//! Learns from a table's first rows what a spreadsheet or an editor has done to it.

use super::quoted;
use super::table::Table;
use crate::read::error::Problem;
use crate::read::field::Field;
use crate::read::stream::Lines;
use crate::read::value::number;

/// Enough to tell that a file is as sacct printed it.
const GLANCE: usize = 20;

pub(super) fn learn_style(table: &mut Table, delimiter: &[u8], first_rows: &Lines<'_>) -> Result<(), Problem> {
    let values_of = |field, most| -> Vec<Vec<u8>> {
        let Some(column) = table.position(field) else { return Vec::new() };
        let rows = first_rows.clone().map(|(_, line)| quoted::split_line(line, delimiter));
        let values = rows.filter(|row| row.len() == table.columns.len()).map(|row| row[column].trim_ascii().to_vec());
        values.filter(|value| value.iter().any(u8::is_ascii_digit)).take(most).collect()
    };
    let submits = values_of(Field::Submit, GLANCE);
    let in_days = are_days(&submits);
    let is_readable = |time: &Vec<u8>| table.style.times.parse(time).is_some();
    let mut odd_times = Vec::new();
    if !in_days && !submits.iter().any(is_readable) {
        odd_times.extend([Field::Submit, Field::End].into_iter().flat_map(|field| values_of(field, usize::MAX)));
        odd_times.retain(|time| !is_readable(time));
    }
    table.style.decimal_ids = are_decimals(&values_of(Field::JobId, GLANCE));
    table.style.padded |= first_rows.clone().take(GLANCE).all(|(_, line)| line.ends_with(b" "));
    table.style.times.in_days = in_days;
    table.style.times.learn(&odd_times)
}

/// A spreadsheet's dates without their format: days since 1900, from 1982 to 2091, with the time as a long fraction.
fn are_days(times: &[Vec<u8>]) -> bool {
    times.iter().all(|time| number(time).is_some_and(|days| (30_000.0..70_000.0).contains(&days)))
        && times.iter().any(|time| time.len() > "45413.417".len())
}

/// A real step `5.0` comes with its job `5`, or at least with other whole ids.
fn are_decimals(ids: &[Vec<u8>]) -> bool {
    let stems: Vec<_> = ids.iter().filter_map(|id| id.strip_suffix(b".0")).collect();
    !stems.is_empty() && !ids.iter().any(|id| id.iter().all(u8::is_ascii_digit) || stems.contains(&&id[..]))
}
