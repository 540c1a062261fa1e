//! Reading, replay, training and evaluation of synthetic histories of each size in `SPREDICT_SIZES`.

use std::io::BufWriter;
use std::time::Instant;

use spredict::Timestamp;
use spredict::memory::{Fields, Memory};
use spredict_history::{ReadOptions, read_files, synthetic, write_sacct};
use spredict_train::{Options, Timeline, default_split, evaluate, take_time_in_lightgbm, train};

fn main() {
    let sizes = std::env::var("SPREDICT_SIZES").unwrap_or("100000,1000000,10000000".into());
    println!("Synthetic histories, {} threads. `train` includes reading.", rayon::current_num_threads());
    println!("     jobs   read s  replay s   train s  outside LightGBM  peak MiB  evaluate s");
    for jobs in sizes.split(',').map(|size| size.parse().expect("SPREDICT_SIZES lists numbers of jobs")) {
        let file = tempfile::NamedTempFile::new().unwrap();
        write_sacct(&synthetic(jobs, 1), BufWriter::new(&file)).unwrap();
        std::fs::write("/proc/self/clear_refs", "5").expect("the peak can be reset");
        take_time_in_lightgbm();

        let (history, read) = timed(|| read_files(&[file.path().into()], &ReadOptions::default()).unwrap().0);
        let training = read + timed(|| train(&history, &Options::default(), &|_| {}).unwrap()).1;
        let (outside, peak) = (100.0 * (1.0 - take_time_in_lightgbm().as_secs_f64() / training), peak_mib());
        let mut memory = Memory::new(Fields::found_in(history.jobs().iter().map(|job| history.request(job))));
        let ((), replay) =
            timed(|| Timeline::new(&history).advance_to(Timestamp(i64::MAX), |it| _ = memory.observe(it, None)));
        let (_, evaluation) =
            timed(|| evaluate(&history, default_split(&history), &Options::default(), &|_| {}).unwrap());
        println!("{jobs:9} {read:8.2} {replay:9.2} {training:9.1} {outside:16.0}% {peak:9} {evaluation:11.1}");
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = Instant::now();
    (work(), started.elapsed().as_secs_f64())
}

fn peak_mib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    kib.unwrap() / 1024
}
