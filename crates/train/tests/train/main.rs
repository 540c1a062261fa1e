//! Training, the model file and evaluation, on small synthetic histories.

mod agreement;
mod figures;
mod learning;
mod model_file;
mod protocol;
mod robustness;

use std::sync::LazyLock;

use proptest::test_runner::{Config, RngSeed};
use spredict::Model;
use spredict_history::{History, Job, Texts, synthetic};
use spredict_train::{Options, default_split, fit};

static HISTORY: LazyLock<History> = LazyLock::new(|| synthetic(4000, 7));

/// Trained on the first three quarters of [`HISTORY`].
static MODEL: LazyLock<Model> = LazyLock::new(|| fit_at_split(&HISTORY));

fn fit_at_split(history: &History) -> Model {
    fit(history, default_split(history), &Options::default(), &|_| {}).unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn bytes_of(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    bytes
}

/// A copy of `history` in which `change` has seen every job.
fn changed(history: &History, mut change: impl FnMut(&mut Job)) -> History {
    let (mut jobs, mut texts) = (history.jobs().to_vec(), Texts::default());
    for job in &mut jobs {
        let Job { user, name, account, partition, qos, work_dir, submit_line, cluster, .. } = job;
        for text in [user, name, account, partition, qos, work_dir, submit_line, cluster] {
            *text = texts.intern(history.text(*text));
        }
        change(job);
    }
    History::new(jobs, texts)
}
