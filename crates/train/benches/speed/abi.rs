//! `predict_runtime` plus `predict_failure` through the C ABI, from the job's name to the answer.

use std::ffi::CString;
use std::hint::black_box;
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use spredict::ffi::*;
use spredict::{JobRequest, Model, Timestamp};
use spredict_history::History;
use spredict_train::jobs_from;

use crate::JOBS;

/// More than any last-level cache that one core can fill.
const CACHE_BYTES: usize = 128 << 20;

pub fn measure(history: &History, split: Timestamp, model: &Model, lightgbm_per_job: Duration) {
    let file = tempfile::NamedTempFile::new().unwrap();
    model.save(file.path(), None).unwrap();
    let (path, mut handle) = (CString::new(file.path().as_os_str().as_bytes()).unwrap(), std::ptr::null_mut());
    // SAFETY: the path is terminated, and the predictor is closed only at the end of this function.
    let predictor = unsafe {
        assert_eq!(spredict_open(path.as_ptr(), &mut handle), Status::Ok);
        &*handle
    };
    let jobs = jobs_from(history, split);
    let requests: Vec<_> = jobs.iter().step_by(jobs.len().div_ceil(JOBS)).map(|job| history.request(job)).collect();
    let run = |rounds: usize| -> Vec<_> {
        let requests = requests.iter().cycle().take(rounds * requests.len());
        requests.map(|request| time_both(predictor, request, model.as_of(), || {})).collect()
    };

    println!("LightGBM on the same trees, without features: {:.1} us a job", micros(lightgbm_per_job));
    run(1);
    report("warm, 1 thread", run(10));
    let mut junk = vec![0u8; CACHE_BYTES];
    let mut empty_the_caches = || black_box(&mut junk).iter_mut().step_by(64).for_each(|byte| *byte ^= 1);
    let cold =
        requests.iter().step_by(5).map(|request| time_both(predictor, request, model.as_of(), &mut empty_the_caches));
    report("cold, 1 thread", cold.collect());
    let threads = rayon::current_num_threads();
    report(&format!("warm, {threads} threads"), rayon::broadcast(|_| run(10)).concat());
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Relaxed) {
                // SAFETY: as above.
                assert_eq!(unsafe { spredict_reload(predictor, path.as_ptr()) }, Status::Ok);
            }
        });
        report("during reloads", run(10));
        done.store(true, Relaxed);
    });
    // SAFETY: the threads that used it have ended.
    unsafe { spredict_close(handle) };
}

fn time_both(predictor: &Predictor, job: &JobRequest, now: Timestamp, prepare: impl FnOnce()) -> Duration {
    let texts = [job.user, job.name, job.account, job.partition, job.qos, job.work_dir, job.submit_line];
    let texts = texts.map(|text| CString::new(text).unwrap_or_default());
    let [user, name, account, partition, qos, work_dir, submit_line] = texts.each_ref().map(|text| text.as_ptr());
    let request = CRequest {
        size: size_of::<CRequest>() as u32,
        time_limit_minutes: job.time_limit.unwrap_or_default().0,
        user,
        name,
        account,
        partition,
        qos,
        work_dir,
        submit_line,
        submit_time: now.0,
        memory_mib: job.memory.unwrap_or_default().0,
        cpus: job.cpus,
        nodes: job.nodes,
        gpus: job.gpus,
        array_tasks: job.array_tasks,
    };
    // SAFETY: zeros are valid in both outputs, and every pointer outlives the calls.
    unsafe {
        let mut runtime = CRuntime { size: size_of::<CRuntime>() as u32, ..std::mem::zeroed() };
        let mut failure = CFailure { size: size_of::<CFailure>() as u32, ..std::mem::zeroed() };
        prepare();
        let started = Instant::now();
        assert_eq!(predict_runtime(predictor, &request, &mut runtime), Status::Ok);
        assert_eq!(predict_failure(predictor, &request, &mut failure), Status::Ok);
        started.elapsed()
    }
}

fn report(case: &str, mut times: Vec<Duration>) {
    times.sort();
    let [p50, p99] = [50, 99].map(|percent| micros(times[times.len() * percent / 100]));
    println!("C ABI, {case:18} p50 {p50:6.1} us   p99 {p99:6.1} us");
}

fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}
