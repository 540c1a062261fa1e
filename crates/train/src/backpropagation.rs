//! The network's loss on one job, and its slopes.
//!
//! The loss is `-ln(FLOOR + closeness) - DENSITY_SHARE * ln(LEAST_DENSITY + density)`. Closeness is about the accuracy
//! of a time drawn from the mixture, which is what answers are judged by; the density keeps the widths honest.

use spredict::features::{Anchors, BUMPS, Bumps, NARROWEST};
use spredict::math::{exp, total};
use spredict::network::{Activations, HIDDEN, INPUTS, Network, OUTPUTS, SLOTS, Slots, weighted_sum};

const FLOOR: f32 = 0.05;
const DENSITY_SHARE: f32 = 0.4;
const LEAST_DENSITY: f32 = 1e-4;
/// Inputs are kept as bytes, in steps of this.
const INPUT_STEP: f32 = 1.0 / 24.0;

/// One completed job.
pub struct Case {
    inputs: [[i8; SLOTS]; INPUTS],
    anchors: Anchors,
    log_runtime: f32,
    weight: f32,
}

impl Case {
    pub fn new(inputs: &[Slots; INPUTS], anchors: Anchors, runtime: f32, weight: f32) -> Self {
        let steps = |value: f32| (value / INPUT_STEP + 0.5f32.copysign(value)) as i8;
        Self { inputs: inputs.map(|slots| slots.map(steps)), anchors, log_runtime: runtime.max(1.0).ln(), weight }
    }

    pub fn has_neighbours(&self) -> bool {
        self.anchors.weight[0].is_finite()
    }
}

/// Adds the loss's slope at each weight to `slopes`, with each input multiplied by its `gain`.
#[inline(always)]
pub fn add_slopes(
    network: &Network,
    case: &Case,
    gains: &[f32; INPUTS],
    values: &mut Activations,
    slopes: &mut Network,
) {
    for ((input, steps), gain) in values.inputs.iter_mut().zip(&case.inputs).zip(gains) {
        (0..SLOTS).for_each(|slot| input[slot] = f32::from(steps[slot]) * (gain * INPUT_STEP));
    }
    network.run(values);
    let outputs = output_slopes(case, &Bumps::new(&case.anchors, &values.outputs));
    let second = slopes_before(&network.last, &outputs, &values.second);
    let first = slopes_before(&network.second, &second, &values.first);
    add_weight_slopes(slopes.last.as_flattened_mut(), &outputs, &values.second);
    add_weight_slopes(slopes.second.as_flattened_mut(), &second, &values.first);
    add_weight_slopes(slopes.first_weights_mut(), &first, &values.inputs);
}

#[inline(always)]
fn output_slopes(case: &Case, bumps: &Bumps) -> [Slots; OUTPUTS] {
    let (mut closeness, mut density) = ([0.0; BUMPS], [0.0; BUMPS]);
    for at in 0..BUMPS {
        let (weight, width, distance) =
            (bumps.weight[at], bumps.width[at], (case.log_runtime - bumps.centre[at]).abs());
        closeness[at] = weight * exp(-distance) / (1.0 + width);
        density[at] = weight * exp(-distance / width) / width;
    }
    let sums = [total(&closeness), total(&density)];
    let scales = [case.weight / (sums[0] + FLOOR), case.weight * DENSITY_SHARE / (sums[1] + LEAST_DENSITY)];
    let credit = sums[0] * scales[0] + sums[1] * scales[1];
    let [mut weights, mut widths, mut centres] = [[0.0; BUMPS]; 3];
    for at in 0..BUMPS {
        let (width, miss) = (bumps.width[at], case.log_runtime - bumps.centre[at]);
        let (close, dense) = (closeness[at] * scales[0], density[at] * scales[1]);
        weights[at] = bumps.weight[at] * credit - close - dense;
        widths[at] = (close / (1.0 + width) - dense * (miss.abs() / width - 1.0) / width) * (width - NARROWEST);
        centres[at] =
            if bumps.centre[at] < case.anchors.ceiling { (close + dense / width).copysign(-miss) } else { 0.0 };
    }
    let [weights, widths, centres] = [&weights, &widths, &centres].map(|both| both.as_chunks::<SLOTS>().0);
    [weights[0], widths[0], weights[1], widths[1], centres[1]]
}

/// The slopes at a hidden layer's sums, from those of the layer after it.
#[inline(always)]
fn slopes_before<const UNITS: usize>(
    weights: &[[f32; HIDDEN]; UNITS],
    after: &[Slots; UNITS],
    values: &[Slots; HIDDEN],
) -> [Slots; HIDDEN] {
    let mut slopes = [[0.0; SLOTS]; HIDDEN];
    for unit in 1..HIDDEN {
        let sums = weighted_sum(&weights.map(|weights| weights[unit]), after);
        for slot in 0..SLOTS {
            slopes[unit][slot] = if values[unit][slot] > 0.0 { sums[slot] } else { 0.0 };
        }
    }
    slopes
}

#[inline(always)]
fn add_weight_slopes<const WIDTH: usize>(sums: &mut [f32], units: &[Slots], inputs: &[Slots; WIDTH]) {
    let mut by_slot = [[0.0; WIDTH]; SLOTS];
    for (at, input) in inputs.iter().enumerate() {
        by_slot.iter_mut().zip(input).for_each(|(row, &value)| row[at] = value);
    }
    for (sums, unit) in sums.as_chunks_mut::<WIDTH>().0.iter_mut().zip(units) {
        let slopes = weighted_sum(unit, &by_slot);
        (0..WIDTH).for_each(|at| sums[at] += slopes[at]);
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn loss_and_slopes(network: &Network, case: &Case) -> (f64, Network) {
        let (mut values, mut slopes) = (Activations::ZERO, Network::ZERO);
        add_slopes(network, case, &[1.0; INPUTS], &mut values, &mut slopes);
        let bumps = Bumps::new(&case.anchors, &values.outputs);
        let (mut closeness, mut density) = (f64::from(FLOOR), f64::from(LEAST_DENSITY));
        for at in 0..BUMPS {
            let [weight, width, miss] =
                [bumps.weight[at], bumps.width[at], case.log_runtime - bumps.centre[at]].map(f64::from);
            closeness += weight * (-miss.abs()).exp() / (1.0 + width);
            density += weight * (-miss.abs() / width).exp() / width;
        }
        (f64::from(case.weight) * (-closeness.ln() - f64::from(DENSITY_SHARE) * density.ln()), slopes)
    }

    #[test]
    fn slopes_agree_with_differences_of_the_loss() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut slots = |low: f32, high: f32| -> Slots { std::array::from_fn(|_| random.random_range(low..high)) };
        let anchors =
            Anchors { elapsed: slots(2.0, 9.0), scaled: slots(2.0, 9.0), weight: slots(-2.0, 0.0), ceiling: 8.0 };
        let mut inputs: [Slots; INPUTS] = std::array::from_fn(|_| slots(-1.0, 1.0));
        inputs[0] = [1.0; SLOTS];
        let (case, mut network) = (Case::new(&inputs, anchors, 700.0, 0.7), Network::ZERO);
        network.weights_mut().for_each(|weight| *weight = random.random_range(-0.3..0.3));

        let (mut error, mut size) = (0.0, 0.0);
        for (at, slope) in loss_and_slopes(&network, &case).1.weights_mut().enumerate() {
            let loss_after = |step: f32| {
                let mut moved = network.clone();
                *moved.weights_mut().nth(at).unwrap() += step;
                loss_and_slopes(&moved, &case).0
            };
            error += ((loss_after(1e-3) - loss_after(-1e-3)) / 2e-3 - f64::from(*slope)).abs();
            size += f64::from(slope.abs());
        }
        assert!(error < 0.02 * size, "{error} against {size}");
    }
}
