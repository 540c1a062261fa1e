//! SARR, the network that learns features of the categories.

use candle_core::{Device, IndexOp, Module, Result, Tensor};
use candle_nn::ops::softmax;
use candle_nn::{Embedding, GRU, LSTM, Linear, RNN, VarBuilder, embedding, gru, linear, lstm};
use spredict::methods::mdff::{BLOCK_UNITS, CATEGORIES, LEARNED, Sarr};

use crate::learners::network::{Dropout, Fitted, Network, Schedule};
use crate::statistics::z_score;

const EMBEDDING_WIDTHS: [usize; CATEGORIES] = [82, 80];
const SCHEDULE: Schedule = Schedule { rate: 0.003, dropout: 0.15, epochs: 400, max_batches: 4000 };

type Values = [u32; CATEGORIES];

/// Trains on the runtime, and leaves the output layer behind.
pub fn fit(values: &[Values], log_runtimes: &[f32]) -> Result<Sarr> {
    export(&train(values, log_runtimes, SCHEDULE)?)
}

fn train(values: &[Values], log_runtimes: &[f32], schedule: Schedule) -> Result<Fitted<SarrNetwork>> {
    let counts = std::array::from_fn(|at| values.iter().map(|values| values[at] as usize + 1).max().unwrap_or(1));
    let scale = z_score(log_runtimes);
    let targets: Vec<f32> = log_runtimes.iter().map(|&log| scale.apply(log)).collect();
    schedule.fit(|weights| SarrNetwork::new(counts, &weights), &tensor(values)?, &targets)
}

fn tensor(values: &[Values]) -> Result<Tensor> {
    Tensor::from_slice(values.as_flattened(), (values.len(), CATEGORIES), &Device::Cpu)
}

fn export(Fitted { network, weights, .. }: &Fitted<SarrNetwork>) -> Result<Sarr> {
    let mut embeddings = [const { Vec::new() }; CATEGORIES];
    for (table, (embedding, projection)) in embeddings.iter_mut().zip(&network.embeddings) {
        *table = projection.forward(embedding.embeddings())?.flatten_all()?.to_vec1()?.as_chunks().0.to_vec();
    }
    Ok(Sarr {
        embeddings,
        gru: weights.recurrent("gru")?,
        gru_attention: weights.dense("gru_attention")?,
        lstm: weights.recurrent("lstm")?,
        lstm_attention: weights.dense("lstm_attention")?,
        dense: weights.dense("dense")?,
    })
}

struct SarrNetwork {
    /// Each with its projection to the blocks' width, without which nothing could be added to it.
    embeddings: Vec<(Embedding, Linear)>,
    gru: GRU,
    gru_attention: Linear,
    lstm: LSTM,
    lstm_attention: Linear,
    dense: Linear,
    output: Linear,
}

impl SarrNetwork {
    fn new(counts: [usize; CATEGORIES], weights: &VarBuilder) -> Result<Self> {
        let embed = |at: usize| {
            let (width, weights) = (EMBEDDING_WIDTHS[at], weights.pp(at));
            Ok((embedding(counts[at], width, weights.pp("embedding"))?, linear(width, BLOCK_UNITS, weights)?))
        };
        Ok(Self {
            embeddings: (0..CATEGORIES).map(embed).collect::<Result<_>>()?,
            gru: gru(BLOCK_UNITS, BLOCK_UNITS, Default::default(), weights.pp("gru"))?,
            gru_attention: linear(BLOCK_UNITS, 1, weights.pp("gru_attention"))?,
            lstm: lstm(BLOCK_UNITS, BLOCK_UNITS, Default::default(), weights.pp("lstm"))?,
            lstm_attention: linear(BLOCK_UNITS, 1, weights.pp("lstm_attention"))?,
            dense: linear(CATEGORIES * BLOCK_UNITS, LEARNED, weights.pp("dense"))?,
            output: linear(LEARNED, 1, weights.pp("output"))?,
        })
    }

    fn features(&self, batch: &Tensor, dropout: &mut Dropout) -> Result<Tensor> {
        let embed = |(at, (embedding, projection)): (usize, &(Embedding, Linear))| {
            batch.i((.., at))?.contiguous()?.apply(embedding)?.apply(projection)
        };
        let steps = Tensor::stack(&self.embeddings.iter().enumerate().map(embed).collect::<Result<Vec<_>>>()?, 1)?;
        let states = self.gru.seq(&steps)?.into_iter().map(|state| state.h);
        let steps = add_attended(states, &self.gru_attention, &steps, dropout)?;
        let states = self.lstm.seq(&steps)?.into_iter().map(|state| state.h);
        let steps = add_attended(states, &self.lstm_attention, &steps, dropout)?;
        steps.flatten_from(1)?.apply(&self.dense)?.relu()
    }
}

fn add_attended(
    states: impl Iterator<Item = Tensor>,
    attention: &Linear,
    steps: &Tensor,
    dropout: &mut Dropout,
) -> Result<Tensor> {
    let states = Tensor::stack(&Vec::from_iter(states), 1)?;
    steps + dropout.apply(&states.broadcast_mul(&softmax(&states.apply(attention)?, 1)?)?)?
}

impl Network for SarrNetwork {
    fn forward(&self, batch: &Tensor, dropout: &mut Dropout) -> Result<Tensor> {
        self.features(batch, dropout)?.apply(&self.output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampling::shuffled;
    use crate::testing::assert_close;

    #[test]
    fn it_learns_how_categories_interact_but_not_noise_and_its_export_agrees() {
        let values: Vec<Values> = shuffled((0..1000).map(|at| [at % 4, at % 5]));
        let targets: Vec<f32> = values.iter().map(|[a, b]| ((a + b) % 2) as f32).collect();
        let schedule = Schedule { max_batches: 120, ..SCHEDULE };
        let fitted = train(&values, &targets, schedule).unwrap();
        assert!(fitted.loss < 0.1, "{}", fitted.loss);
        assert!(train(&values, &shuffled(targets), schedule).unwrap().loss > 0.8);

        let theirs = fitted.network.features(&tensor(&values[..20]).unwrap(), &mut Dropout::off()).unwrap();
        let sarr = export(&fitted).unwrap();
        let ours = values[..20].iter().flat_map(|&values| sarr.features(values));
        assert_close(ours, theirs.to_vec2::<f32>().unwrap().concat());
    }
}
