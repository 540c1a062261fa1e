//! What the LSTM paper compares with. Each sees the same sequences as the LSTM, and gives every test job's seconds.

use candle_core::Tensor;
use candle_nn::{Linear, VarBuilder, linear};
use spredict::methods::lstm::{INPUTS, STEPS};
use spredict::methods::scaling::{log_of, scaled};

use super::{Example, SCHEDULE, encoding, inputs, targets};
use crate::error::Result;
use crate::learners::linear::LeastSquares;
use crate::learners::network::{Dropout, Network};
use crate::learners::svr;
use crate::statistics::{mean, scales, z_score};

const FLAT: usize = STEPS * INPUTS;
const PERCEPTRON_UNITS: usize = 21;
/// The order of ARIMA's autoregressive part.
const LAGS: usize = 3;

pub fn perceptron(examples: &[Example], test: &[Example]) -> Result<Vec<f32>> {
    let encoding = encoding(examples);
    let fitted = SCHEDULE.fit(Perceptron::new, &inputs(&encoding, examples)?, &targets(&encoding, examples))?;
    Ok(fitted.network.predict(&inputs(&encoding, test)?)?.into_iter().map(|output| encoding.seconds(output)).collect())
}

struct Perceptron([Linear; 3]);

impl Perceptron {
    fn new(weights: VarBuilder) -> candle_core::Result<Self> {
        let layer = |at: usize, inputs, outputs| linear(inputs, outputs, weights.pp(at));
        let units = PERCEPTRON_UNITS;
        Ok(Self([layer(0, FLAT, units)?, layer(1, units, units)?, layer(2, units, 1)?]))
    }
}

impl Network for Perceptron {
    fn forward(&self, batch: &Tensor, dropout: &mut Dropout) -> candle_core::Result<Tensor> {
        let [first, second, output] = &self.0;
        dropout.apply(&batch.flatten_from(1)?.apply(first)?.relu()?)?.apply(second)?.relu()?.apply(output)
    }
}

pub fn svr(examples: &[Example], test: &[Example]) -> Result<Vec<f32>> {
    let encoding = encoding(examples);
    let flat = |example: &Example| -> [f32; FLAT] {
        let steps = encoding.steps(&example.sequence);
        std::array::from_fn(|at| steps.as_flattened()[at])
    };
    let (rows, targets) = (Vec::from_iter(examples.iter().map(flat)), targets(&encoding, examples));
    let (inputs, output) = (scales(&rows, z_score), z_score(&targets));
    let rows = Vec::from_iter(rows.iter().map(|row| scaled(&inputs, row)));
    let kernel = svr::fit(&rows, &Vec::from_iter(targets.iter().map(|&target| output.apply(target))))?;
    Ok(test.iter().map(|example| encoding.seconds(output.undo(kernel.at(&scaled(&inputs, &flat(example)))))).collect())
}

/// ARIMA(3,1,1) on the log runtimes of the past runs, with one set of coefficients for all the series.
///
/// For a given moving-average coefficient the rest is linear, so that one is searched on a grid and the rest solved.
pub fn arima(examples: &[Example], test: &[Example]) -> Result<Vec<f32>> {
    let fit = |moving_average: f32| {
        let steps = examples.iter().filter_map(|it| Some((ArimaStep::after(it, moving_average)?, log_of(it.seconds))));
        let steps: Vec<_> = steps.collect();
        let mut squares = LeastSquares::new(LAGS, 1);
        steps.iter().for_each(|(step, real)| squares.add(&step.lags, &[real - step.level]));
        let line = squares.solve(1e-6)?;
        let errors = steps.iter().map(|(step, real)| (step.level + line.apply::<1>(&step.lags)[0] - real).powi(2));
        Ok((mean(&Vec::from_iter(errors)), moving_average, line))
    };
    let fits: Vec<_> = (-19..=19).map(|step| fit(step as f32 / 20.0)).collect::<Result<_>>()?;
    let (_, moving_average, line) = fits.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("the grid has points");
    let typical = mean(&Vec::from_iter(examples.iter().map(|example| log_of(example.seconds))));
    let next = |step: ArimaStep| step.level + line.apply::<1>(&step.lags)[0];
    Ok(test.iter().map(|example| ArimaStep::after(example, *moving_average).map_or(typical, next).exp_m1()).collect())
}

/// The forecast is `level` plus the autoregressive coefficients times `lags`.
struct ArimaStep {
    level: f32,
    /// The last differences with the moving average filtered out, newest first. Before the series they are zero.
    lags: [f32; LAGS],
}

impl ArimaStep {
    fn after(example: &Example, moving_average: f32) -> Option<Self> {
        let mut series = example.sequence.past.0.iter().flatten().map(|run| log_of(run.seconds));
        let (mut last, mut lags) = (series.next()?, [0.0; LAGS]);
        for value in series {
            lags = [value - last - moving_average * lags[0], lags[0], lags[1]];
            last = value;
        }
        Some(Self { level: last + moving_average * lags[0], lags })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lstm::tests::{echoes, examples_of};
    use crate::testing::assert_needs_the_signal;

    #[test]
    fn each_recalls_an_earlier_step_and_fails_on_noise() {
        let ((sequences, logs), (test, truth)) = (echoes(400, 1), echoes(100, 2));
        for baseline in [perceptron, svr, arima] {
            let predict = |logs: &[f32]| baseline(&examples_of(&sequences, logs), &examples_of(&test, &truth)).unwrap();
            assert_needs_the_signal(&logs, &truth, |logs| predict(logs).into_iter().map(f32::ln).collect());
        }
    }
}
