//! Where features are written: rows of numbers when predicting, names when explaining.

use arrayvec::ArrayVec;

use crate::forest::{Column, Forest, MAX_FEATURES, ROWS};
use crate::memory::Scope;

const MAX_COLUMNS: usize = 48;

/// Shared values come first, then columns, as [`Forest::score_rows`] takes them.
pub trait Sink {
    fn value(&mut self, name: &'static str, scope: impl Into<Option<Scope>>, value: f32);
    fn column(&mut self, name: &'static str, scope: impl Into<Option<Scope>>, column: Column);
}

/// The features of one job: a single row, or one row for each of several things that are scored.
#[derive(Default)]
pub struct Rows {
    shared: ArrayVec<f32, MAX_FEATURES>,
    columns: ArrayVec<Column, MAX_COLUMNS>,
}

impl Rows {
    pub fn row(&self, index: usize) -> impl Iterator<Item = f32> {
        self.shared.iter().copied().chain(self.columns.iter().map(move |column| column[index]))
    }

    /// The first `count` rows' `priors`, each with the forest's correction added.
    pub fn score(&self, forest: &Forest, priors: &Column, count: usize) -> Column {
        let mut scores = [f32::NEG_INFINITY; ROWS];
        forest.score_rows(&self.shared, &self.columns, &mut scores[..count]);
        std::array::from_fn(|row| priors[row] + scores[row])
    }
}

impl Sink for Rows {
    fn value(&mut self, _: &'static str, _: impl Into<Option<Scope>>, value: f32) {
        self.shared.push(value);
    }

    fn column(&mut self, _: &'static str, _: impl Into<Option<Scope>>, column: Column) {
        self.columns.push(column);
    }
}

impl Sink for Vec<String> {
    fn value(&mut self, name: &'static str, scope: impl Into<Option<Scope>>, _: f32) {
        self.push(scope.into().map_or_else(|| name.to_owned(), |scope| format!("{name} ({})", scope.describe())));
    }

    fn column(&mut self, name: &'static str, scope: impl Into<Option<Scope>>, _: Column) {
        self.value(name, scope, 0.0);
    }
}
