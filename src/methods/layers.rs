//! The forward pass of small networks, on the stack.

use serde::{Deserialize, Serialize};

/// The most units that a layer may have.
pub const MAX_UNITS: usize = 64;

/// A layer's output. Only as many values count as it has units.
pub type Units = [f32; MAX_UNITS];

pub fn sigmoid(value: f32) -> f32 {
    1.0 / (1.0 + (-value).exp())
}

/// `input x weights + bias`. The weights of one input lie together, so that the sums vectorise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dense {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Dense {
    /// `N` is at least the number of outputs; the rest stay zero.
    pub fn apply<const N: usize>(&self, input: &[f32]) -> [f32; N] {
        let mut output = [0.0; N];
        output[..self.bias.len()].copy_from_slice(&self.bias);
        for (weights, value) in self.weights.chunks_exact(self.bias.len()).zip(input) {
            output.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * value);
        }
        output
    }

    pub(super) fn has_shape(&self, inputs: usize, outputs: usize) -> bool {
        outputs > 0 && self.bias.len() == outputs && self.weights.len() == inputs * outputs
    }
}

/// The weights of an LSTM or GRU layer, gate after gate in PyTorch's order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recurrent<const GATES: usize> {
    pub from_input: Dense,
    pub from_state: Dense,
}

pub type Gru = Recurrent<3>;
pub type Lstm = Recurrent<4>;

impl<const GATES: usize> Recurrent<GATES> {
    pub fn units(&self) -> usize {
        self.from_input.bias.len() / GATES
    }

    fn gates(&self, input: &[f32], state: &Units) -> [[f32; 4 * MAX_UNITS]; 2] {
        [self.from_input.apply(input), self.from_state.apply(state)]
    }

    pub(super) fn has_shape(&self, inputs: usize, units: usize) -> bool {
        units <= MAX_UNITS
            && self.from_input.has_shape(inputs, GATES * units)
            && self.from_state.has_shape(units, GATES * units)
    }
}

impl Gru {
    /// The state after each step.
    pub fn run<const STEPS: usize>(&self, steps: &[impl AsRef<[f32]>; STEPS]) -> [Units; STEPS] {
        let (units, mut state) = (self.units(), [0.0; MAX_UNITS]);
        steps.each_ref().map(|input| {
            let [new, old] = self.gates(input.as_ref(), &state);
            for unit in 0..units {
                let [reset, keep] = [unit, units + unit].map(|at| sigmoid(new[at] + old[at]));
                let candidate = (new[2 * units + unit] + reset * old[2 * units + unit]).tanh();
                state[unit] = keep * state[unit] + (1.0 - keep) * candidate;
            }
            state
        })
    }
}

impl Lstm {
    /// The state after each step.
    pub fn run<const STEPS: usize>(&self, steps: &[impl AsRef<[f32]>; STEPS]) -> [Units; STEPS] {
        let (units, mut state, mut cell) = (self.units(), [0.0; MAX_UNITS], [0.0; MAX_UNITS]);
        steps.each_ref().map(|input| {
            let [new, old] = self.gates(input.as_ref(), &state);
            for unit in 0..units {
                let [admit, keep, candidate, show] =
                    [0, 1, 2, 3].map(|gate| gate * units + unit).map(|at| new[at] + old[at]);
                cell[unit] = sigmoid(keep) * cell[unit] + sigmoid(admit) * candidate.tanh();
                state[unit] = sigmoid(show) * cell[unit].tanh();
            }
            state
        })
    }
}
