//! Tables of figures with notes, as text or JSON.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

/// In JSON, each table is a list of objects under its key, beside `notes`.
#[derive(Default)]
pub struct Report {
    tables: Vec<Table>,
    notes: Vec<String>,
}

struct Table {
    key: &'static str,
    title: String,
    rows: Vec<Row>,
}

/// A value for each column. All rows of a table have the same columns.
#[derive(Default)]
pub struct Row(Vec<(String, Value)>);

impl Row {
    pub fn of(column: &str, value: impl Into<Value>) -> Self {
        Self::default().and(column, value)
    }

    pub fn and(mut self, column: &str, value: impl Into<Value>) -> Self {
        self.0.push((column.to_owned(), value.into()));
        self
    }
}

impl Report {
    pub fn table(&mut self, key: &'static str, title: impl Into<String>, rows: Vec<Row>) {
        self.tables.push(Table { key, title: title.into(), rows });
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.tables.iter().try_for_each(|table| map.serialize_entry(table.key, &table.rows))?;
        map.serialize_entry("notes", &self.notes)?;
        map.end()
    }
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(column, value)| (column, value)))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tables.iter().try_for_each(|table| writeln!(f, "{table}"))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        let Some(Row(first)) = self.rows.first() else { return Ok(()) };
        let mut lines: Vec<Vec<String>> = vec![first.iter().map(|(column, _)| column.clone()).collect()];
        lines.extend(self.rows.iter().map(|row| row.0.iter().map(|(_, value)| cell(value)).collect()));
        let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..first.len()).map(width).collect();
        for line in &lines {
            let padded = line.iter().zip(&widths).zip(first).map(|((cell, &width), (_, value))| {
                if value.is_string() { format!("  {cell:width$}") } else { format!("  {cell:>width$}") }
            });
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}

fn cell(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => "-".into(),
        (Value::String(text), _) => text.clone(),
        (_, Some(number)) if value.is_f64() => format!("{number:.*}", if number.abs() < 100.0 { 3 } else { 0 }),
        _ => value.to_string(),
    }
}
