//! What the journal costs, on synthetic jobs: a first import, a restart of the service, and a replay in the plugin.

use std::collections::HashMap;
use std::error::Error;
use std::time::Instant;

use spredict::Timestamp;
use spredict::live::journal::Reader;
use spredict_history::synthetic;
use spredict_service::record::{Recorder, settled_history};
use spredict_train::{Options, fit};

fn main() -> Result<(), Box<dyn Error>> {
    let model = fit(&synthetic(5000, 2), Timestamp(i64::MAX), &Options::default(), &|_| {})?;
    println!("{:>9} {:>7} {:>9} {:>9} {:>11} {:>9}", "jobs", "MiB", "write s", "reopen s", "history s", "replay s");
    for jobs in [10_000, 100_000, 1_000_000] {
        let (history, state) = (synthetic(jobs, 1), tempfile::tempdir()?);
        let (folder, mut model) = (state.path(), model.clone());
        let write = seconds(|| Ok(Recorder::open(folder)?.record(&history, Timestamp(i64::MAX), &HashMap::new())?))?;
        let reopen = seconds(|| Ok(Recorder::open(folder)?))?;
        let learn = seconds(|| Ok(settled_history(folder)?))?;
        let mut reader = Reader::from_start(folder);
        let replay = seconds(|| Ok(reader.catch_up(|event| model.observe(event))?))?;
        let size = reader.sound_lengths().iter().map(|(_, length)| length).sum::<u64>() >> 20;
        println!("{jobs:>9} {size:>7} {write:>9.2} {reopen:>9.2} {learn:>11.2} {replay:>9.2}");
    }
    Ok(())
}

fn seconds<T>(work: impl FnOnce() -> Result<T, Box<dyn Error>>) -> Result<f64, Box<dyn Error>> {
    let began = Instant::now();
    work().map(|_| began.elapsed().as_secs_f64())
}
