//! Trains the network by gradient descent (AdamW).

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spredict::network::{Activations, HIDDEN, INPUTS, Network};
use spredict::vectorised;

use crate::backpropagation::{Case, add_slopes};

const BATCH: usize = 64;
/// Training ends after about this many cases, or after [`MOST_PASSES`] over them all.
const VISITS: usize = 600_000;
const MOST_PASSES: usize = 20;
const FIRST_RATE: f32 = 0.01;
const DECAY: f32 = 0.06;

/// What keeps a small site's network from learning its jobs by heart. It would only blunt a large site's.
struct Restraint {
    /// The chance that an input is hidden from a case.
    dropout: f32,
    /// The pull of the inputs' weights to zero.
    lasso: f32,
}

impl Restraint {
    fn for_cases(count: usize) -> Self {
        let scarcity = (10_000.0 / count as f32).powi(2).min(1.5);
        Self { dropout: 0.07 * scarcity, lasso: 0.05 * scarcity }
    }
}

/// The last layer starts at zero, so that with few cases the answer stays near the plain rule's. So it does if hardly
/// any case has neighbours, as when a history is one burst: the network would learn nothing about them.
pub fn descend(cases: &[Case]) -> Network {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut network = Network::ZERO;
    if cases.iter().filter(|case| case.has_neighbours()).count() < BATCH {
        return network;
    }
    let mut scatter = |weights: &mut [f32], inputs: usize| {
        let reach = (3.0 / inputs as f32).sqrt();
        weights.fill_with(|| random.random_range(-reach..reach));
    };
    scatter(network.first_weights_mut(), INPUTS);
    scatter(network.second.as_flattened_mut(), HIDDEN);

    let Restraint { dropout, lasso } = Restraint::for_cases(cases.len());
    let passes = VISITS.div_ceil(cases.len()).min(MOST_PASSES);
    let steps = passes * (cases.len() / BATCH);
    let (mut order, mut values) = (Vec::from_iter(cases), Activations::ZERO);
    let mut adam = Adam { steps: 0, mean: Network::ZERO, mean_square: Network::ZERO };
    for _ in 0..passes {
        order.shuffle(&mut random);
        for batch in order.chunks_exact(BATCH) {
            let mut slopes = Network::ZERO;
            for case in batch {
                let mut gains = [1.0; INPUTS];
                gains[1..].fill_with(|| f32::from(random.random::<f32>() >= dropout) / (1.0 - dropout));
                vectorised!(add_slopes(&network, case, &gains, &mut values, &mut slopes));
            }
            let rate = FIRST_RATE * (1.0 - adam.steps as f32 / steps as f32);
            for weight in network.first_weights_mut() {
                *weight = (weight.abs() - rate * lasso).max(0.0).copysign(*weight);
            }
            adam.step(&mut network, &mut slopes, rate);
        }
    }
    network
}

struct Adam {
    steps: i32,
    mean: Network,
    mean_square: Network,
}

impl Adam {
    fn step(&mut self, network: &mut Network, slopes: &mut Network, rate: f32) {
        const KEPT: [f32; 2] = [0.9, 0.995];
        self.steps += 1;
        let filled = KEPT.map(|kept| 1.0 - kept.powi(self.steps));
        let moments = self.mean.weights_mut().zip(self.mean_square.weights_mut());
        for ((weight, &mut slope), (mean, square)) in network.weights_mut().zip(slopes.weights_mut()).zip(moments) {
            *mean = KEPT[0] * *mean + (1.0 - KEPT[0]) * slope;
            *square = KEPT[1] * *square + (1.0 - KEPT[1]) * slope * slope;
            *weight -= rate * (*mean / filled[0] / ((*square / filled[1]).sqrt() + 1e-6) + DECAY * *weight);
        }
    }
}
