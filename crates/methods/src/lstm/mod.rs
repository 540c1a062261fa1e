//! The two-layer LSTM, with the search for its width.

pub mod baselines;
mod search;

use std::sync::Arc;

use candle_core::{Device, Tensor};
use candle_nn::{LSTM, Linear, RNN, VarBuilder, linear, lstm};
use spredict::methods::Published;
use spredict::methods::lstm::{Encoding, INPUTS, LstmModel, Run, RunsByUser, STEPS, Sequence};
use spredict::methods::scaling::{Scale, log_of};
use spredict_train::Progress;

use crate::error::Result;
use crate::learners::network::{Dropout, Fitted, Network, Schedule};
use crate::past::{Completed, Past, Replay};
use crate::statistics::{min_max, scales, typical_values};

pub const MAX_JOBS: usize = 30_000;
const WIDTHS: std::ops::RangeInclusive<usize> = 4..=48;
const SCHEDULE: Schedule = Schedule { rate: 0.006, dropout: 0.1, epochs: 500, max_batches: 4000 };
/// Each width that the search tries gets only this much training.
const TRIAL: Schedule = Schedule { epochs: 20, max_batches: 400, ..SCHEDULE };

#[derive(Clone, Copy)]
pub struct Example {
    pub sequence: Sequence,
    pub seconds: u32,
}

pub fn fit(past: Past, progress: Progress) -> Result<Published> {
    let (model, _) = train(&examples(past, &past.completed(MAX_JOBS)?), progress)?;
    Ok(Published::Lstm(Arc::new(model), RunsByUser::default()))
}

/// `jobs` are in order of submission.
pub fn examples(past: Past, jobs: &[Completed]) -> Vec<Example> {
    let mut replay = Replay::new(past.history, RunsByUser::observe);
    let example = |&(job, runtime): &Completed| Example {
        sequence: replay.at(job).sequence(&past.history.request(job)),
        seconds: runtime.0,
    };
    jobs.iter().map(example).collect()
}

/// Also gives each width that was tried, with its held-out loss.
pub fn train(examples: &[Example], progress: Progress) -> Result<(LstmModel, Vec<(usize, f32)>)> {
    let encoding = encoding(examples);
    let (inputs, targets) = (inputs(&encoding, examples)?, targets(&encoding, examples));
    let train = |schedule: Schedule, width| schedule.fit(|weights| TwoLayers::new(width, &weights), &inputs, &targets);
    let (width, tried) = search::golden_section(WIDTHS, |width| {
        progress(&format!("trying {width} units"));
        Ok(train(TRIAL, width)?.loss)
    })?;
    progress(&format!("training {width} units"));
    Ok((export(&train(SCHEDULE, width)?, encoding)?, tried))
}

fn encoding(examples: &[Example]) -> Encoding {
    let job_types = typical_values(examples.iter().map(|it| (it.sequence.next.job_type, log_of(it.seconds))));
    let runs = examples.iter().flat_map(|it| [it.sequence.next, Run { seconds: it.seconds, ..it.sequence.next }]);
    let mut inputs = scales(&Vec::from_iter(runs.map(|run| Encoding::unscaled(&job_types, &run))), min_max);
    // The mark of a step that holds a job is constant in those steps, and must not be scaled away.
    inputs[INPUTS - 1] = Scale { origin: 0.0, unit: 1.0 };
    Encoding { job_types, inputs, log_runtime: min_max(&Vec::from_iter(examples.iter().map(|it| log_of(it.seconds)))) }
}

fn inputs(encoding: &Encoding, examples: &[Example]) -> candle_core::Result<Tensor> {
    let values = examples.iter().flat_map(|example| encoding.steps(&example.sequence)).flatten();
    Tensor::from_vec(values.collect(), (examples.len(), STEPS, INPUTS), &Device::Cpu)
}

fn targets(encoding: &Encoding, examples: &[Example]) -> Vec<f32> {
    examples.iter().map(|example| encoding.log_runtime.apply(log_of(example.seconds))).collect()
}

fn export(Fitted { weights, .. }: &Fitted<TwoLayers>, encoding: Encoding) -> Result<LstmModel> {
    let layers = [weights.recurrent("first")?, weights.recurrent("second")?];
    Ok(LstmModel { encoding, layers, output: weights.dense("output")? })
}

struct TwoLayers {
    first: LSTM,
    second: LSTM,
    output: Linear,
}

impl TwoLayers {
    fn new(width: usize, weights: &VarBuilder) -> candle_core::Result<Self> {
        Ok(Self {
            first: lstm(INPUTS, width, Default::default(), weights.pp("first"))?,
            second: lstm(width, width, Default::default(), weights.pp("second"))?,
            output: linear(width, 1, weights.pp("output"))?,
        })
    }
}

impl Network for TwoLayers {
    fn forward(&self, batch: &Tensor, dropout: &mut Dropout) -> candle_core::Result<Tensor> {
        let mut state = self.second.zero_state(batch.dim(0)?)?;
        for below in self.first.seq(batch)? {
            state = self.second.step(&dropout.apply(below.h())?, &state)?;
        }
        state.h().apply(&self.output)
    }
}

#[cfg(test)]
mod tests {
    use spredict::methods::lstm::PastRuns;

    use super::*;
    use crate::testing::{assert_close, assert_needs_the_signal, wavy};

    /// The runtime is in the last past run but one, and nowhere else.
    pub fn echoes(count: usize, seed: u64) -> (Vec<Sequence>, Vec<f32>) {
        let echo = |row: &[f32; 3]| {
            let mut past = PastRuns::default();
            row.iter().for_each(|value| past.push(Run { seconds: (6.0 + value).exp() as u32, ..Run::default() }));
            (Sequence { past, next: Run::default() }, 6.0 + row[1])
        };
        wavy(count, seed).0.iter().map(echo).unzip()
    }

    pub fn examples_of(sequences: &[Sequence], logs: &[f32]) -> Vec<Example> {
        sequences.iter().zip(logs).map(|(&sequence, log)| Example { sequence, seconds: log.exp() as u32 }).collect()
    }

    #[test]
    fn it_recalls_an_earlier_step_but_not_noise_and_its_export_agrees() {
        let ((sequences, logs), (test, truth)) = (echoes(600, 1), echoes(100, 2));
        assert_needs_the_signal(&logs, &truth, |logs| {
            let (examples, test) = (examples_of(&sequences, logs), examples_of(&test, &truth));
            let encoding = encoding(&examples);
            let (rows, targets) = (inputs(&encoding, &examples).unwrap(), targets(&encoding, &examples));
            let schedule = Schedule { max_batches: 400, ..SCHEDULE };
            let fitted = schedule.fit(|weights| TwoLayers::new(10, &weights), &rows, &targets).unwrap();
            let theirs = fitted.network.predict(&inputs(&encoding, &test).unwrap()).unwrap();
            let theirs: Vec<f32> = theirs.into_iter().map(|output| encoding.seconds(output)).collect();

            let model = export(&fitted, encoding).unwrap();
            assert_close(test.iter().map(|example| model.seconds(&example.sequence)), theirs.clone());
            theirs.into_iter().map(f32::ln).collect()
        });
    }
}
