//! Which column of a table supplies which field.

use super::column::{Column, Content};
use super::header::Header;
use crate::read::error::Problem;
use crate::read::field::{ColumnMap, Field, is_named};
use crate::read::row::{Positions, Row, Style};
use crate::read::value::time::TimeStyle;

pub(super) struct Table {
    pub columns: Vec<Column>,
    pub style: Style,
    positions: Positions,
    names: Vec<Vec<u8>>,
    map: ColumnMap,
}

impl Table {
    pub fn new(header: &Header<'_>, map: &ColumnMap, times: TimeStyle) -> Result<Self, Problem> {
        let names = &header.names;
        if let Some((_, lost)) = map.renamed.iter().find(|(_, name)| !names.iter().any(|header| is_named(header, name)))
        {
            return Err(Problem::NoSuchColumn(lost.clone()));
        }
        let meanings: Vec<_> = names.iter().map(|name| map.field_of(name)).collect();
        let best_column = |field| {
            let offers =
                meanings.iter().enumerate().filter_map(|(at, meaning)| Some((meaning.filter(|m| m.0 == field)?.1, at)));
            offers.min().map(|(_, at)| at)
        };
        let column = |(at, name): (usize, &Vec<u8>)| {
            let meaning = meanings[at].map(|(field, _)| field);
            let field = meaning.filter(|&field| !map.absent.contains(&field) && best_column(field) == Some(at));
            Column { field, content: Content::of(name, meaning) }
        };
        let columns: Vec<_> = names.iter().enumerate().map(column).collect();
        let positions = Positions::new(|field| {
            columns.iter().position(|column| column.field.is_some_and(|own| own as usize == field))
        });
        let mut table = Self { columns, positions, style: Style::new(times), names: names.clone(), map: map.clone() };
        table.style.has_ids = table.has(Field::JobId);
        table.style.has_starts = table.has(Field::Start);
        table.style.has_states = table.has(Field::State);
        table.style.padded = names.iter().any(|name| name.starts_with(b" "));
        table.check_needed_columns()?;
        Ok(table)
    }

    pub fn position(&self, field: Field) -> Option<usize> {
        self.columns.iter().position(|column| column.field == Some(field))
    }

    fn has(&self, field: Field) -> bool {
        self.position(field).is_some()
    }

    fn check_needed_columns(&self) -> Result<(), Problem> {
        let covered = |field| self.has(field) || self.map.absent.contains(&field);
        let needs = [
            (Field::User, covered(Field::User)),
            (Field::Submit, self.has(Field::Submit)),
            (Field::Start, covered(Field::Start) || (self.has(Field::End) && self.has(Field::Elapsed))),
            (Field::End, self.has(Field::End) || self.has(Field::Elapsed)),
            (Field::State, covered(Field::State)),
        ];
        let missing: Vec<_> = needs.into_iter().filter(|&(_, met)| !met).map(|(field, _)| field.name()).collect();
        if missing.is_empty() { Ok(()) } else { Err(Problem::MissingColumns(missing)) }
    }

    /// Columns that can be done without, at a cost.
    pub fn missing_columns(&self) -> Vec<&'static str> {
        let wishes: [&[Field]; 4] = [
            &[Field::JobId],
            &[Field::Name],
            &[Field::Limit, Field::LimitSeconds],
            &[Field::Cpus, Field::AllocatedCpus, Field::Tres],
        ];
        let unmet = |fields: &&[Field]| !fields.iter().any(|field| self.has(*field) || self.map.absent.contains(field));
        wishes.into_iter().filter(unmet).map(|fields| fields[0].name()).collect()
    }

    /// Takes one value for each column.
    #[inline]
    pub fn row<'r, 'a>(&'r self, values: &'r [&'a [u8]]) -> Row<'r, 'a> {
        Row { values, positions: &self.positions }
    }

    /// Whether `values` are a header again, as in exports joined by `cat`. One with other columns is an error.
    pub fn is_repeated_header(&self, values: &[impl AsRef<[u8]>], line: u64) -> Result<bool, Problem> {
        // A row's values can be any words, but hardly the names of four fields.
        let worded = values
            .iter()
            .map(AsRef::as_ref)
            .filter(|value| value.trim_ascii().first().is_some_and(|first| !first.is_ascii_digit()));
        if worded.filter(|value| self.map.field_of(value).is_some()).take(4).count() < 4 {
            return Ok(false);
        }
        let same = |(value, name): (&[u8], &Vec<u8>)| self.map.field_of(value) == self.map.field_of(name);
        if values.len() == self.names.len() && values.iter().map(AsRef::as_ref).zip(&self.names).all(same) {
            Ok(true)
        } else {
            Err(Problem::HeaderChanges(line))
        }
    }
}
