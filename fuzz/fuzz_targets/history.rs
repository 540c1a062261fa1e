//! Any bytes are refused, or give jobs that are in order and survive an export.

#![no_main]

use spredict_history::{ReadOptions, read, write_sacct};

libfuzzer_sys::fuzz_target!(
    // Coverage from other threads would be noise.
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap(),
    |input: &[u8]| {
        let options = ReadOptions { zone: "Europe/Paris".parse().unwrap(), ..ReadOptions::default() };
        let Ok((history, _)) = read(input, &options) else { return };
        for job in history.jobs() {
            let started = job.started.unwrap_or(job.submitted);
            assert!(job.submitted <= started && job.end.is_none_or(|end| started.plus(end.runtime) <= end.at));
        }
        if history.jobs().len() < 100 {
            let mut text = Vec::new();
            write_sacct(&history, &mut text).unwrap();
            let (again, report) = read(&text[..], &options).unwrap();
            assert_eq!((report.lost_rows(), again.jobs().is_empty()), (0, history.jobs().is_empty()));
        }
    }
);
