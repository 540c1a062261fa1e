//! MDFF: boosted trees on a selection of raw inputs, features that a network learned, and leaves of other trees.

use serde::{Deserialize, Serialize};

use super::keys::{Vocabulary, text_key};
use super::layers::{Dense, Gru, Lstm, Units};
use super::trees::Trees;
use crate::{JobRequest, NameCluster, Timestamp};

pub const CATEGORIES: usize = 2;
pub const NUMBERS: usize = 8;
/// The width of SARR's recurrent blocks, and of its last hidden layer.
pub const BLOCK_UNITS: usize = 32;
pub const LEARNED: usize = 16;
pub const ENCODING_TREES: usize = 30;
pub const MAX_SELECTED: usize = 192;

#[derive(Clone, Copy, Debug, Default)]
pub struct Inputs {
    pub categories: [u64; CATEGORIES],
    pub numbers: [f32; NUMBERS],
}

impl Inputs {
    pub fn of(request: &JobRequest, now: Timestamp) -> Self {
        let hours = now.0.div_euclid(3600);
        Self {
            categories: [text_key(request.user), NameCluster::of(request.name).0],
            numbers: [
                request.cpus as f32,
                request.nodes as f32,
                request.time_limit.unwrap_or_default().0 as f32,
                request.memory.unwrap_or_default().0 as f32,
                request.gpus as f32,
                request.array_tasks as f32,
                hours.rem_euclid(24) as f32,
                hours.div_euclid(24).rem_euclid(7) as f32,
            ],
        }
    }
}

/// The stacked attention residual recurrent network, without its output layer. Each category is one step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sarr {
    /// For each category and each of its values, the embedding, already projected to the blocks' width.
    pub embeddings: [Vec<[f32; BLOCK_UNITS]>; CATEGORIES],
    pub gru: Gru,
    pub gru_attention: Dense,
    pub lstm: Lstm,
    pub lstm_attention: Dense,
    pub dense: Dense,
}

type Steps = [[f32; BLOCK_UNITS]; CATEGORIES];

impl Sarr {
    pub fn features(&self, values: [u32; CATEGORIES]) -> [f32; LEARNED] {
        let embedded = |category: usize| self.embeddings[category].get(values[category] as usize).copied();
        let mut steps: Steps = std::array::from_fn(|category| embedded(category).unwrap_or_default());
        add_attended(&self.gru.run(&steps), &self.gru_attention, &mut steps);
        add_attended(&self.lstm.run(&steps), &self.lstm_attention, &mut steps);
        self.dense.apply(steps.as_flattened()).map(|value| value.max(0.0))
    }

    fn is_sound(&self) -> bool {
        self.gru.has_shape(BLOCK_UNITS, BLOCK_UNITS)
            && self.lstm.has_shape(BLOCK_UNITS, BLOCK_UNITS)
            && [&self.gru_attention, &self.lstm_attention].iter().all(|layer| layer.has_shape(BLOCK_UNITS, 1))
            && self.dense.has_shape(CATEGORIES * BLOCK_UNITS, LEARNED)
    }
}

/// The residual connection: adds each state to its step, weighted by the softmax of the attention scores.
fn add_attended(states: &[Units; CATEGORIES], attention: &Dense, steps: &mut Steps) {
    let weights = states.each_ref().map(|state| attention.apply::<1>(state)[0].exp());
    let total: f32 = weights.iter().sum();
    for ((step, state), weight) in steps.iter_mut().zip(states).zip(weights) {
        step.iter_mut().zip(state).for_each(|(value, state)| *value += state * weight / total);
    }
}

/// One of the features that are fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feature {
    Category(u8),
    Number(u8),
    Learned(u8),
    /// Whether the numbers reach this leaf of this encoding tree.
    Leaf {
        tree: u8,
        leaf: u32,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extractors {
    /// Each category's values, numbered from 1; rare and new ones are 0.
    pub vocabularies: [Vocabulary<u32>; CATEGORIES],
    pub sarr: Sarr,
    pub encoding_trees: Trees,
}

impl Extractors {
    pub fn extract(&self, inputs: &Inputs) -> Extracted {
        let categories = std::array::from_fn(|at| *self.vocabularies[at].get(inputs.categories[at]));
        let mut leaves = [0; ENCODING_TREES];
        leaves.iter_mut().zip(&self.encoding_trees.0).for_each(|(leaf, tree)| *leaf = tree.leaf(&inputs.numbers).0);
        Extracted { categories, numbers: inputs.numbers, learned: self.sarr.features(categories), leaves }
    }
}

pub struct Extracted {
    categories: [u32; CATEGORIES],
    numbers: [f32; NUMBERS],
    learned: [f32; LEARNED],
    leaves: [u32; ENCODING_TREES],
}

impl Extracted {
    pub fn get(&self, feature: Feature) -> f32 {
        match feature {
            Feature::Category(at) => self.categories[usize::from(at)] as f32,
            Feature::Number(at) => self.numbers[usize::from(at)],
            Feature::Learned(at) => self.learned[usize::from(at)],
            Feature::Leaf { tree, leaf } => f32::from(self.leaves[usize::from(tree)] == leaf),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MdffModel {
    pub extractors: Extractors,
    pub selected: Vec<Feature>,
    /// Sums to the log of the runtime.
    pub predictor: Trees,
}

impl MdffModel {
    pub fn seconds(&self, inputs: &Inputs) -> f32 {
        let extracted = self.extractors.extract(inputs);
        let mut row = [0.0; MAX_SELECTED];
        row.iter_mut().zip(&self.selected).for_each(|(value, &feature)| *value = extracted.get(feature));
        self.predictor.sum(&row).exp_m1()
    }

    pub(super) fn is_sound(&self) -> bool {
        let exists = |feature: &Feature| match *feature {
            Feature::Category(at) => usize::from(at) < CATEGORIES,
            Feature::Number(at) => usize::from(at) < NUMBERS,
            Feature::Learned(at) => usize::from(at) < LEARNED,
            Feature::Leaf { tree, .. } => usize::from(tree) < ENCODING_TREES,
        };
        self.extractors.sarr.is_sound()
            && self.extractors.encoding_trees.is_sound(NUMBERS)
            && self.selected.iter().all(exists)
            && self.predictor.is_sound(MAX_SELECTED)
    }
}
