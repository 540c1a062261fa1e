//! A small perceptron that judges all of a job's neighbours at once, one to a vector lane.

use serde::{Deserialize, Serialize};

use crate::math::higher;

/// How many neighbours are judged.
pub const SLOTS: usize = 64;
pub const INPUTS: usize = 64;
pub const HIDDEN: usize = 16;
pub const OUTPUTS: usize = 5;

/// One number for each neighbour.
pub type Slots = [f32; SLOTS];

/// For each unit of a layer, the weights of the layer before. The first input and the first unit of each hidden layer
/// are always 1, so their weights are the biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// In parts, because serde knows no longer arrays.
    pub first: [[[f32; 16]; INPUTS / 16]; HIDDEN],
    pub second: [[f32; HIDDEN]; HIDDEN],
    pub last: [[f32; HIDDEN]; OUTPUTS],
}

#[repr(align(64))]
pub struct Activations {
    pub inputs: [Slots; INPUTS],
    pub first: [Slots; HIDDEN],
    pub second: [Slots; HIDDEN],
    pub outputs: [Slots; OUTPUTS],
}

impl Activations {
    pub const ZERO: Self = Self {
        inputs: [[0.0; SLOTS]; INPUTS],
        first: [[0.0; SLOTS]; HIDDEN],
        second: [[0.0; SLOTS]; HIDDEN],
        outputs: [[0.0; SLOTS]; OUTPUTS],
    };
}

impl Network {
    /// Its outputs are all zero, which leaves the answer to a plain rule.
    pub const ZERO: Self = Self {
        first: [[[0.0; 16]; INPUTS / 16]; HIDDEN],
        second: [[0.0; HIDDEN]; HIDDEN],
        last: [[0.0; HIDDEN]; OUTPUTS],
    };

    pub fn first_weights_mut(&mut self) -> &mut [f32] {
        self.first.as_flattened_mut().as_flattened_mut()
    }

    pub fn weights_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let layers = [
            self.first.as_flattened_mut().as_flattened_mut(),
            self.second.as_flattened_mut(),
            self.last.as_flattened_mut(),
        ];
        layers.into_iter().flatten()
    }

    /// Fills in everything after the inputs.
    #[inline(always)]
    pub fn run(&self, Activations { inputs, first, second, outputs }: &mut Activations) {
        (first[0], second[0]) = ([1.0; SLOTS], [1.0; SLOTS]);
        for (unit, weights) in first.iter_mut().zip(&self.first).skip(1) {
            *unit = rectified(weighted_sum(weights.as_flattened(), inputs));
        }
        for (unit, weights) in second.iter_mut().zip(&self.second).skip(1) {
            *unit = rectified(weighted_sum(weights, first));
        }
        for (unit, weights) in outputs.iter_mut().zip(&self.last) {
            *unit = weighted_sum(weights, second);
        }
    }
}

#[inline(always)]
pub fn weighted_sum<const WIDTH: usize>(weights: &[f32], rows: &[[f32; WIDTH]]) -> [f32; WIDTH] {
    let mut sums = [0.0; WIDTH];
    for (weight, row) in weights.iter().zip(rows) {
        for lane in 0..WIDTH {
            sums[lane] += weight * row[lane];
        }
    }
    sums
}

#[inline(always)]
fn rectified(mut sums: Slots) -> Slots {
    sums.iter_mut().for_each(|sum| *sum = higher(*sum, 0.0));
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::instructions::InstructionSet;
    use crate::math::{exp, ln};

    #[test]
    fn every_instruction_set_gives_the_same_bits() {
        let mut network = Network::ZERO;
        network.weights_mut().zip(0u16..).for_each(|(weight, at)| *weight = f32::from(at).sin() / 4.0);
        let outputs = |set: InstructionSet| {
            set.run(
                #[inline(always)]
                || {
                    let mut values = Activations::ZERO;
                    for (input, at) in values.inputs.as_flattened_mut().iter_mut().zip(1u16..) {
                        *input = ln(f32::from(at % 97 + 1)) - 3.0;
                    }
                    network.run(&mut values);
                    values.outputs.map(|slots| slots.map(exp))
                },
            )
        };
        let plain = outputs(InstructionSet::default());
        assert!(plain[0][0] != plain[0][1]);
        assert!(InstructionSet::available().all(|set| outputs(set) == plain));
    }
}
