//! Times every reader on one synthetic history, and `sacct -P` side by side with pandas.
//!
//! `SPREDICT_TRACES` may name a folder of real `*.sacct.gz` histories to time too. `SPREDICT_BENCH_JOBS` sets the size.

#[path = "../tests/read/dialects.rs"]
mod dialects;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use flate2::write::GzEncoder;
use spredict_history::{ReadOptions, open_text, read_files, synthetic};

const REPEATS: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let jobs = env::var("SPREDICT_BENCH_JOBS").map_or(Ok(300_000), |jobs| jobs.parse())?;
    let (history, folder, python) = (synthetic(jobs, 1), tempfile::tempdir()?, python_with_pandas());
    let parsable = dialects::parsable(&history, "|", false);
    let mut gzip = GzEncoder::new(Vec::new(), flate2::Compression::default());
    gzip.write_all(parsable.as_bytes())?;
    println!("Best of {REPEATS}, on {} cores", rayon::current_num_threads());
    println!("{:<32} {:>9} {:>8} {:>9} {:>7}", "input", "jobs", "ms", "jobs/s", "MB/s");
    let time = |name: &str, bytes: &[u8], with_pandas: bool| {
        let path = folder.path().join(name);
        fs::write(&path, bytes)?;
        let ours = time_reader(name, &path, bytes.len());
        python.iter().filter(|_| with_pandas).for_each(|python| compare_with_pandas(python, &path, ours));
        fs::remove_file(path)
    };
    time("sacct -P", parsable.as_bytes(), true)?;
    time("sacct -P.gz", &gzip.finish()?, true)?;
    time("sacct -P.zst", &zstd::encode_all(parsable.as_bytes(), 0)?, false)?;
    time("sacct -p --delimiter '^|^'", dialects::parsable(&history, "^|^", true).as_bytes(), false)?;
    time("sacct -P --delimiter ,", dialects::parsable(&history, ",", false).as_bytes(), false)?;
    time("sacct, fixed width", dialects::fixed_width(&history).as_bytes(), false)?;
    time("sacct --json", dialects::sacct_json(&history, true).as_bytes(), false)?;
    time("jobcomp", dialects::jobcomp(&history).as_bytes(), false)?;
    time("SWF", dialects::swf(&history).as_bytes(), false)?;
    time("CSV", dialects::csv(&history, ",").as_bytes(), false)?;
    for trace in traces()? {
        let (name, mut text) = (trace.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
        open_text(&trace)?.read_to_end(&mut text)?;
        time(name.trim_end_matches(".gz"), &text, true)?;
        time(&name, &fs::read(&trace)?, true)?;
    }
    Ok(())
}

fn traces() -> std::io::Result<Vec<PathBuf>> {
    let Some(folder) = env::var_os("SPREDICT_TRACES") else { return Ok(Vec::new()) };
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.to_string_lossy().ends_with(".sacct.gz"));
    paths.sort();
    Ok(paths)
}

/// Prints a row of the table, and returns the seconds.
fn time_reader(name: &str, path: &Path, bytes: usize) -> f64 {
    let (paths, options, mut jobs) = ([path.to_owned()], ReadOptions::default(), 0);
    let once = |_| {
        let start = Instant::now();
        let (history, report) = read_files(&paths, &options).expect("the input is sound");
        let seconds = start.elapsed().as_secs_f64();
        assert_eq!(report.lost_rows(), 0);
        jobs = history.jobs().len();
        seconds
    };
    let seconds = (0..REPEATS).map(once).fold(f64::INFINITY, f64::min);
    let [jobs_per_second, megabytes_per_second] = [jobs as f64 / seconds, bytes as f64 / 1e6 / seconds];
    println!("{name:<32} {jobs:>9} {:>8.1} {jobs_per_second:>9.0} {megabytes_per_second:>7.0}", seconds * 1e3);
    seconds
}

/// The interpreter of a private environment, which is made on first use.
fn python_with_pandas() -> Option<PathBuf> {
    let environment = env::home_dir()?.join(".cache/spredict/pandas");
    let python = environment.join("bin/python");
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    let ready = succeeds(Command::new(&python).args(["-c", "import pandas, pyarrow"]))
        || (succeeds(Command::new("python3").args(["-m", "venv"]).arg(&environment))
            && succeeds(Command::new(&python).args(["-m", "pip", "install", "pandas", "pyarrow"])));
    if !ready {
        println!("pandas is left out: it could not be installed in {}", environment.display());
    }
    ready.then_some(python)
}

fn compare_with_pandas(python: &Path, path: &Path, ours: f64) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/read_with_pandas.py");
    let output = Command::new(python).arg(script).arg(path).arg(REPEATS.to_string()).output().expect("python runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for (peer, seconds) in String::from_utf8_lossy(&output.stdout).lines().filter_map(|line| line.split_once('\t')) {
        let seconds: f64 = seconds.parse().expect("the script prints seconds");
        println!("  {peer:<40} {:>8.1}   {:.1} times ours", seconds * 1e3, seconds / ours);
    }
}
