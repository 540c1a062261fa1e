//! MDFF: extracts features with a network and with trees, selects among them, and boosts on those.

pub mod baselines;
mod sarr;

use std::sync::Arc;

use rayon::prelude::*;
use spredict::methods::Published;
use spredict::methods::keys::Vocabulary;
use spredict::methods::mdff::{
    CATEGORIES, ENCODING_TREES, Extracted, Extractors, Feature, Inputs, LEARNED, MAX_SELECTED, MdffModel, NUMBERS,
};
use spredict::methods::scaling::log_of;
use spredict::methods::trees::{Node, Trees};
use spredict_train::Progress;

use crate::error::Result;
use crate::learners::boosting::Boosting;
use crate::past::{Completed, Past};
use crate::sampling::{by_frequency, sample};

/// About as many as the paper learned from.
pub const MAX_JOBS: usize = 18_000;
/// A category's commonest values get an embedding, if they occur more than once.
const MAX_VALUES: usize = 500;

const ENCODER: Boosting = Boosting { trees: ENCODING_TREES, leaves: 256, depth: 8, rate: 0.15, column_share: 0.4 };
const PREDICTOR: Boosting = Boosting { trees: 1000, leaves: 31, depth: 9, rate: 0.15, column_share: 0.4 };
const GRID_LEAVES: [usize; 2] = [31, 63];
const GRID_RATES: [f64; 2] = [0.15, 0.05];
/// The ranking model sees thousands of columns, so it gets a sample of the rows.
const RANKER: Boosting = Boosting { trees: 100, ..PREDICTOR };
const RANKED_ROWS: usize = 8000;
const MIN_SPLITS: usize = 2;

#[derive(Clone, Copy)]
pub struct Example {
    pub inputs: Inputs,
    pub seconds: f32,
}

/// Which parts of the method are in use.
#[derive(Clone, Copy)]
pub struct Parts {
    pub sarr: bool,
    pub leaves: bool,
    pub selection: bool,
    pub grid_search: bool,
}

impl Parts {
    pub const ALL: Self = Self { sarr: true, leaves: true, selection: true, grid_search: true };
}

pub fn fit(past: Past, progress: Progress) -> Result<Published> {
    let extraction = Extraction::new(&examples(past, &past.completed(MAX_JOBS)?), progress)?;
    progress("selecting features and searching the grid");
    let Fusion { selected, predictor } = extraction.fuse(Parts::ALL)?;
    Ok(Published::Mdff(Arc::new(MdffModel { extractors: extraction.extractors, selected, predictor })))
}

pub fn examples(past: Past, jobs: &[Completed]) -> Vec<Example> {
    let example = |&(job, runtime): &Completed| Example {
        inputs: Inputs::of(&past.history.request(job), job.submitted),
        seconds: runtime.0 as f32,
    };
    jobs.iter().map(example).collect()
}

/// The trained extractors, and what they make of the training jobs.
pub struct Extraction {
    pub extractors: Extractors,
    rows: Vec<Extracted>,
    log_runtimes: Vec<f32>,
    /// The extractors learned from this many of the rows. The rest judge the predictor.
    learned: usize,
}

pub struct Fusion {
    pub selected: Vec<Feature>,
    pub predictor: Trees,
}

impl Extraction {
    pub fn new(examples: &[Example], progress: Progress) -> Result<Self> {
        let log_runtimes: Vec<f32> = examples.iter().map(|example| log_of(example.seconds)).collect();
        let learned = examples.len() * 9 / 10;
        let (inputs, targets) = (examples[..learned].iter().map(|example| &example.inputs), &log_runtimes[..learned]);
        let vocabularies: [_; CATEGORIES] =
            std::array::from_fn(|at| vocabulary(inputs.clone().map(|inputs| inputs.categories[at])));
        let numbered = |inputs: &Inputs| std::array::from_fn(|at| *vocabularies[at].get(inputs.categories[at]));

        progress("training SARR");
        let sarr = sarr::fit(&Vec::from_iter(inputs.clone().map(numbered)), targets)?;
        progress("growing the encoding trees");
        let encoding_trees = ENCODER.regress(&Vec::from_iter(inputs.flat_map(|inputs| inputs.numbers)), targets)?;
        let extractors = Extractors { vocabularies, sarr, encoding_trees };
        let rows = examples.par_iter().map(|example| extractors.extract(&example.inputs)).collect();
        Ok(Self { extractors, rows, log_runtimes, learned })
    }

    pub fn fuse(&self, parts: Parts) -> Result<Fusion> {
        let mut selected = raw_features();
        if parts.sarr {
            selected.extend((0..LEARNED as u8).map(Feature::Learned));
        }
        if parts.leaves {
            for (tree, nodes) in (0..).zip(&self.extractors.encoding_trees.0) {
                selected.extend(nodes.leaves().map(|leaf| Feature::Leaf { tree, leaf }));
            }
        }
        if parts.selection {
            selected = self.most_split_on(&selected)?;
        }

        let rows = table(&self.rows, &selected);
        let grid = GRID_LEAVES.iter().flat_map(|&leaves| GRID_RATES.map(|rate| Boosting { leaves, rate, ..PREDICTOR }));
        let grid = if parts.grid_search { grid.collect() } else { vec![PREDICTOR] };
        let trial = |setting: Boosting| {
            let (trees, loss) = setting.regress_while_it_helps(&rows, &self.log_runtimes, self.learned)?;
            Ok((loss, Boosting { trees: trees.0.len(), ..setting }))
        };
        let trials: Vec<_> = grid.into_par_iter().map(trial).collect::<Result<_>>()?;
        let best = trials.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(PREDICTOR, |(_, setting)| setting);
        Ok(Fusion { predictor: best.regress(&rows, &self.log_runtimes)?, selected })
    }

    fn most_split_on(&self, features: &[Feature]) -> Result<Vec<Feature>> {
        let targets: Vec<f32> = sample(&self.log_runtimes, RANKED_ROWS).copied().collect();
        let ranker = RANKER.regress(&table(sample(&self.rows, RANKED_ROWS), features), &targets)?;
        let splits = ranker.0.iter().flat_map(|tree| &tree.0).filter_map(|node| match node {
            Node::Split { feature, .. } => Some(usize::from(*feature)),
            Node::Leaf(_) => None,
        });
        let ranked = by_frequency(splits).into_iter().take(MAX_SELECTED);
        let selected: Vec<_> = ranked.filter(|&(_, splits)| splits >= MIN_SPLITS).map(|(at, _)| features[at]).collect();
        Ok(if selected.is_empty() { raw_features() } else { selected })
    }
}

impl Fusion {
    /// Unlike the served form, this takes any number of features.
    pub fn seconds(&self, extracted: &Extracted) -> f32 {
        self.predictor.sum(&table([extracted], &self.selected)).exp_m1()
    }
}

fn vocabulary(values: impl Iterator<Item = u64>) -> Vocabulary<u32> {
    let common = by_frequency(values).into_iter().take(MAX_VALUES).filter(|&(_, count)| count > 1);
    Vocabulary::new(common.map(|(key, _)| key).zip(1..), 0)
}

fn raw_features() -> Vec<Feature> {
    (0..CATEGORIES as u8).map(Feature::Category).chain((0..NUMBERS as u8).map(Feature::Number)).collect()
}

pub fn raw_row(extracted: &Extracted) -> Vec<f32> {
    table([extracted], &raw_features())
}

fn table<'a>(rows: impl IntoIterator<Item = &'a Extracted>, features: &[Feature]) -> Vec<f32> {
    rows.into_iter().flat_map(|row| features.iter().map(|&feature| row.get(feature))).collect()
}
