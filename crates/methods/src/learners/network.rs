//! Training small networks with candle: seeded, and stopped early.

use candle_core::{DType, Device, Result, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW, VarBuilder, VarMap};
use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use spredict::methods::layers::{Dense, Recurrent};

use crate::sampling::rng;
use crate::statistics::deviation;

const BATCH: usize = 100;
/// The held-out loss is measured after this many batches, and training stops once it has not fallen so many times.
const BATCHES_PER_CHECK: usize = 40;
const PATIENCE: usize = 10;
/// A fall counts if it is this share of the targets' variance.
const MIN_FALL: f32 = 0.001;
const MAX_HELD_OUT: usize = 1000;

pub trait Network {
    /// One value for each row of the batch, as a column.
    fn forward(&self, batch: &Tensor, dropout: &mut Dropout) -> Result<Tensor>;

    fn predict(&self, inputs: &Tensor) -> Result<Vec<f32>> {
        self.forward(inputs, &mut Dropout::off())?.flatten_all()?.to_vec1()
    }
}

/// candle's own dropout cannot be seeded on a CPU.
pub struct Dropout {
    rate: f32,
    rng: ChaCha8Rng,
}

impl Dropout {
    pub fn off() -> Self {
        Self { rate: 0.0, rng: rng() }
    }

    pub fn apply(&mut self, values: &Tensor) -> Result<Tensor> {
        if self.rate == 0.0 {
            return Ok(values.clone());
        }
        let kept =
            (0..values.elem_count()).map(|_| f32::from(self.rng.random::<f32>() >= self.rate) / (1.0 - self.rate));
        values * Tensor::from_vec(kept.collect(), values.shape(), &Device::Cpu)?
    }
}

/// Adam on the squared error, for `epochs` or `max_batches`, whichever is less.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub rate: f64,
    pub dropout: f32,
    pub epochs: usize,
    pub max_batches: usize,
}

pub struct Fitted<N> {
    pub network: N,
    pub weights: Weights,
    /// The mean squared error on the held-out rows.
    pub loss: f32,
}

impl Schedule {
    /// Holds out the last tenth of the rows, and keeps the weights that did best on it.
    pub fn fit<N: Network>(
        &self,
        build: impl FnOnce(VarBuilder) -> Result<N>,
        inputs: &Tensor,
        targets: &[f32],
    ) -> Result<Fitted<N>> {
        let weights = Weights(VarMap::new());
        let network = build(VarBuilder::from_varmap(&weights.0, DType::F32, &Device::Cpu))?;
        let loss = self.optimise(&network, &weights.seeded()?, inputs, targets)?;
        Ok(Fitted { network, weights, loss })
    }

    fn optimise(&self, network: &dyn Network, variables: &[Var], inputs: &Tensor, targets: &[f32]) -> Result<f32> {
        let min_fall = MIN_FALL * deviation(targets).powi(2);
        let (rows, targets) = (targets.len(), Tensor::from_slice(targets, (targets.len(), 1), &Device::Cpu)?);
        let loss = |rows: &[u32], dropout: &mut Dropout| {
            let rows = Tensor::new(rows, &Device::Cpu)?;
            let outputs = network.forward(&inputs.index_select(&rows, 0)?, dropout)?;
            candle_nn::loss::mse(&outputs, &targets.index_select(&rows, 0)?)
        };
        let snapshot = || variables.iter().map(|variable| variable.detach().copy()).collect::<Result<Vec<_>>>();
        let mut learned: Vec<u32> = (0..rows as u32).collect();
        let held_out = learned.split_off(rows - (rows / 10).clamp(1, MAX_HELD_OUT));
        let batches = (self.epochs * learned.len().div_ceil(BATCH)).min(self.max_batches);

        let adam = ParamsAdamW { lr: self.rate, weight_decay: 0.0, ..Default::default() };
        let mut optimiser = AdamW::new(variables.to_vec(), adam)?;
        let (mut order, mut dropout) = (rng(), Dropout { rate: self.dropout, rng: rng() });
        let (mut best_loss, mut best_weights, mut idle_checks) = (f32::INFINITY, snapshot()?, 0);
        for _ in 0..batches.div_ceil(BATCHES_PER_CHECK) {
            for _ in 0..BATCHES_PER_CHECK {
                optimiser.backward_step(&loss(learned.partial_shuffle(&mut order, BATCH).0, &mut dropout)?)?;
            }
            let checked = loss(&held_out, &mut Dropout::off())?.to_scalar::<f32>()?;
            idle_checks = if checked < best_loss - min_fall { 0 } else { idle_checks + 1 };
            if checked < best_loss {
                (best_loss, best_weights) = (checked, snapshot()?);
            }
            if idle_checks == PATIENCE {
                break;
            }
        }
        variables.iter().zip(&best_weights).try_for_each(|(variable, best)| variable.set(best))?;
        Ok(best_loss)
    }
}

/// A network's weights, by the names that its layers were built under.
pub struct Weights(VarMap);

impl Weights {
    /// Replaces candle's unseeded starting values: biases by zero, and the rest as Glorot does.
    fn seeded(&self) -> Result<Vec<Var>> {
        let mut named: Vec<_> = self.0.data().lock().expect("no holder panics").clone().into_iter().collect();
        named.sort_by(|a, b| a.0.cmp(&b.0));
        let mut rng = rng();
        for (_, variable) in &named {
            let bound = variable.dims2().map_or(0.0, |(outputs, inputs)| (6.0 / (inputs + outputs) as f32).sqrt());
            let values = (0..variable.elem_count()).map(|_| bound * rng.random_range(-1.0..1.0f32));
            variable.set(&Tensor::from_vec(values.collect(), variable.shape(), &Device::Cpu)?)?;
        }
        Ok(named.into_iter().map(|(_, variable)| variable).collect())
    }

    pub fn dense(&self, layer: &str) -> Result<Dense> {
        self.export(&format!("{layer}.weight"), &format!("{layer}.bias"))
    }

    pub fn recurrent<const GATES: usize>(&self, layer: &str) -> Result<Recurrent<GATES>> {
        let half = |side: &str| self.export(&format!("{layer}.weight_{side}_l0"), &format!("{layer}.bias_{side}_l0"));
        Ok(Recurrent { from_input: half("ih")?, from_state: half("hh")? })
    }

    fn export(&self, weights: &str, bias: &str) -> Result<Dense> {
        let named = self.0.data().lock().expect("no holder panics");
        Ok(Dense { weights: named[weights].t()?.flatten_all()?.to_vec1()?, bias: named[bias].to_vec1()? })
    }
}
