//! Size classes of job arrays, by an extreme learning machine.

mod arrays;
pub mod queue;
mod relief;

use std::sync::Arc;

use rand::Rng;
use rand_distr::StandardNormal;
use spredict::methods::Published;
use spredict::methods::elm::{CLASSES, ElmModel, FEATURES, HIDDEN_UNITS, Machine, Row};
use spredict::methods::keys::Vocabulary;
use spredict::methods::layers::Dense;
use spredict::methods::scaling::log_of;

pub use self::arrays::{AT_EVERY_TENTH, AT_HALF, AT_SUBMISSION, Array, Stages, TENTHS};
use crate::error::{Result, need};
use crate::learners::linear::LeastSquares;
use crate::past::Past;
use crate::sampling::rng;
use crate::statistics::{quantile, scales, typical_values, z_score};

pub const MAX_ARRAYS: usize = 50_000;
/// Fewer arrays than this cannot fill the classes.
pub const MIN_ARRAYS: usize = 5 * CLASSES;
const MIN_WEIGHT: f32 = 0.01;

pub fn fit(past: Past) -> Result<Published> {
    let ended = Array::all_of(past.history).filter(|array| array.mostly_completed && array.ended < past.before);
    let newest: Vec<Array> = ended.rev().take(MAX_ARRAYS).collect();
    Ok(Published::Elm(Arc::new(Classes::of(&Vec::from_iter(&newest))?.model()?)))
}

/// The classes of some arrays, cut so that each holds as many of them.
pub struct Classes<'a> {
    arrays: &'a [&'a Array],
    /// The largest size of each class but the last.
    bounds: [f32; CLASSES - 1],
    median_sizes: [f32; CLASSES],
    pub job_types: Vocabulary<f32>,
}

impl<'a> Classes<'a> {
    pub fn of(arrays: &'a [&'a Array]) -> Result<Self> {
        need(MIN_ARRAYS, "ended jobs or arrays", arrays.len())?;
        let mut sizes: Vec<f32> = arrays.iter().map(|array| array.size()).collect();
        sizes.sort_unstable_by(f32::total_cmp);
        let bounds = std::array::from_fn(|class| quantile(&sizes, (class + 1) as f64 / CLASSES as f64));
        let typical = |array: &&Array| (array.group.job_type, log_of(array.size() / array.group.width as f32));
        let job_types = typical_values(arrays.iter().map(typical));
        let mut classes = Self { arrays, bounds, median_sizes: [quantile(&sizes, 0.5); CLASSES], job_types };
        let medians =
            Vec::from_iter(sizes.chunk_by(|&a, &b| classes.class(a) == classes.class(b)).map(|it| quantile(it, 0.5)));
        medians.into_iter().for_each(|median| classes.median_sizes[classes.class(median)] = median);
        Ok(classes)
    }

    pub fn class(&self, size: f32) -> usize {
        self.bounds.partition_point(|&bound| bound < size)
    }

    /// Stage after stage, each array's row and its class.
    pub fn examples(&self, arrays: &[&Array], stages: Stages) -> (Vec<Row>, Vec<usize>) {
        let example =
            |it: &Array, tenths: usize| (it.group.row(&it.seen[tenths], &self.job_types), self.class(it.size()));
        stages.flat_map(|tenths| arrays.iter().map(move |array| example(array, tenths))).unzip()
    }

    /// The model that classes a request, before any of its tasks has ended.
    pub fn model(&self) -> Result<ElmModel> {
        let (rows, classes) = self.examples(self.arrays, AT_SUBMISSION);
        Ok(ElmModel {
            job_types: self.job_types.clone(),
            machine: machine(&rows, &classes)?,
            median_sizes: self.median_sizes,
        })
    }
}

/// Each feature's Multi-RELIEF weight, and whether that keeps it.
pub fn selection(rows: &[Row], classes: &[usize]) -> [(f32, bool); FEATURES.len()] {
    relief::weights(rows, classes).map(|weight| (weight, weight > MIN_WEIGHT))
}

pub fn machine(rows: &[Row], classes: &[usize]) -> Result<Machine> {
    let mut rng = rng();
    let mut units = |kept: bool| [(); HIDDEN_UNITS].map(|()| f32::from(kept) * rng.sample::<f32, _>(StandardNormal));
    let weights = selection(rows, classes).into_iter().flat_map(|(_, kept)| units(kept)).collect();
    let (inputs, hidden) = (scales(rows, z_score), Dense { weights, bias: units(true).to_vec() });
    let mut squares = LeastSquares::new(HIDDEN_UNITS, CLASSES);
    for (row, &class) in rows.iter().zip(classes) {
        let one_hot: [f32; CLASSES] = std::array::from_fn(|other| f32::from(other == class));
        squares.add(&Machine::activations(&inputs, &hidden, row), &one_hot);
    }
    Ok(Machine { inputs, hidden, output: squares.solve(1e-3)? })
}
