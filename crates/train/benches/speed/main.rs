//! The trees and the C ABI beside LightGBM, on the test jobs of each `*.sacct.gz` in `SPREDICT_TRACES`, or of a
//! synthetic history.

mod abi;
mod lightgbm;
mod trees;

use std::path::PathBuf;

use spredict_history::{History, ReadOptions, Zone, read_files, synthetic};
use spredict_train::{Options, default_split, fit};

/// How many test jobs are timed, spread over the test period.
const JOBS: usize = 2000;

fn main() {
    let mut lowest = f64::INFINITY;
    for (name, history) in histories() {
        println!("\n== {name}");
        let split = default_split(&history);
        let mut model = fit(&history, split, &Options::default(), &|_| {}).expect("the history is long enough");
        let rows = trees::rows_of_test_jobs(&history, split, &mut model);
        let timing = trees::compare(&model, &rows);
        lowest = lowest.min(timing.speed_up);
        abi::measure(&history, split, &model, timing.lightgbm_per_job);
    }
    println!("\nThe lowest of the histories above:\nforest speed-up: {lowest:.1}");
}

fn histories() -> Box<dyn Iterator<Item = (String, History)>> {
    let Some(folder) = std::env::var_os("SPREDICT_TRACES") else {
        return Box::new([("synthetic, 50,000 jobs".into(), synthetic(50_000, 1))].into_iter());
    };
    let entries = std::fs::read_dir(folder).expect("SPREDICT_TRACES names a folder").flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.to_string_lossy().ends_with(".sacct.gz"));
    paths.sort();
    Box::new(paths.into_iter().map(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        (name, read_files(&[path], &ReadOptions { zone: Zone::UTC, ..Default::default() }).expect("it is readable").0)
    }))
}
