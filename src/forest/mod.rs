//! Evaluates boosted trees, 64 at a time and without a branch. `docs/architecture.md` explains the layout.

mod kernel;
mod layout;
mod lookup;
mod tree;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::instructions::InstructionSet;
use layout::Layout;
pub use tree::{Split, Tree};

pub const MAX_FEATURES: usize = 128;

/// How many rows [`Forest::score_rows`] takes at once.
pub const ROWS: usize = 16;

/// One feature's value in each of the rows that are scored together.
pub type Column = [f32; ROWS];

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ForestError {
    #[error("a forest has more than {MAX_FEATURES} features or {} trees", layout::MAX_TREES)]
    TooLarge,
    #[error("a feature has more than {} distinct thresholds", layout::MAX_THRESHOLDS)]
    TooManyThresholds,
    #[error("a tree is malformed")]
    MalformedTree,
}

/// A sum of decision trees. NaN is a missing value.
#[derive(Clone, Debug)]
pub struct Forest {
    trees: Vec<Tree>,
    layout: Layout,
    instructions: InstructionSet,
}

impl Forest {
    pub fn new(features: usize, trees: Vec<Tree>) -> Result<Self, ForestError> {
        let layout = Layout::new(features, &trees)?;
        Ok(Self { trees, layout, instructions: InstructionSet::fastest() })
    }

    /// The same forest on other instructions than the processor's fastest, for tests and benchmarks.
    pub fn using(self, instructions: InstructionSet) -> Self {
        Self { instructions, ..self }
    }

    pub fn features(&self) -> usize {
        self.layout.features()
    }

    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// The raw score of one row.
    pub fn score(&self, row: &[f32]) -> f32 {
        let mut score = [0.0];
        self.score_rows(row, &[], &mut score);
        score[0]
    }

    /// Scores up to [`ROWS`] rows that begin with `shared` and go on with their own value of each of `columns`.
    pub fn score_rows(&self, shared: &[f32], columns: &[Column], scores: &mut [f32]) {
        assert_eq!(shared.len() + columns.len(), self.features(), "the row does not fit the forest");
        lookup::run(self.instructions, kernel::Task { layout: &self.layout, shared, columns, scores });
    }
}

// Only the trees are stored, so the layout can change without a new file format.
impl Serialize for Forest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.features(), &self.trees).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Forest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (features, trees) = Deserialize::deserialize(deserializer)?;
        Self::new(features, trees).map_err(serde::de::Error::custom)
    }
}
