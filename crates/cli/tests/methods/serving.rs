//! A method's model file answers through the same two C calls as the default's.

use std::ffi::{CStr, CString};
use std::mem::zeroed;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use spredict::ffi::{
    CFailure, CRequest, CRuntime, Status, predict_failure, predict_runtime, spredict_close, spredict_open,
};
use spredict::methods::{ALL_BUILT_IN, Published};
use spredict::{JobRequest, Model, Timestamp};
use spredict_methods::Method;
use spredict_train::{Options, default_split};

use crate::site::{file_of, site};
use crate::{json, printed};

/// The runtime and the failure probability of one of alice's jobs, or why the model was not opened.
fn ask(model: &Path, name: &CStr, now: Timestamp) -> Result<(u32, f32), Status> {
    let path = CString::new(model.as_os_str().as_bytes()).unwrap();
    // SAFETY: the structs are valid when zeroed and carry their sizes, and every pointer outlives its call.
    unsafe {
        let mut predictor = std::ptr::null_mut();
        let status = spredict_open(path.as_ptr(), &mut predictor);
        if status != Status::Ok {
            return Err(status);
        }
        let (size, user) = (size_of::<CRequest>() as u32, c"alice".as_ptr());
        let request = CRequest { size, user, name: name.as_ptr(), submit_time: now.0, ..zeroed() };
        let mut runtime = CRuntime { size: size_of::<CRuntime>() as u32, ..zeroed() };
        let mut failure = CFailure { size: size_of::<CFailure>() as u32, ..zeroed() };
        assert_eq!(predict_runtime(predictor, &request, &mut runtime), Status::Ok);
        assert_eq!(predict_failure(predictor, &request, &mut failure), Status::Ok);
        spredict_close(predictor);
        Ok((runtime.runtime_seconds, failure.probability))
    }
}

#[test]
fn a_method_answers_its_half_and_the_default_the_other() {
    let (history, folder) = (site(500, 500), tempfile::tempdir().unwrap());
    let (now, path) = (default_split(&history), folder.path().join("model"));
    let default = spredict_train::fit(&history, now, &Options::default(), &|_| {}).unwrap();
    let request = JobRequest { user: b"alice", name: b"relax_7", cpus: 1, nodes: 1, ..JobRequest::default() };
    let usual = default.predict(&request, now);
    for method in Method::ALL {
        let published = method.fit(&history, now, &|_| {}).unwrap();
        let runtime = published.runtime(&request, now).unwrap_or(usual.runtime.likely);
        let failure = published.failure(&request, now).map_or(usual.failure.probability, |(vote, _)| vote);
        default.clone().with_published(published).save(&path, None).unwrap();

        let loaded = Model::load(&path).unwrap();
        assert_eq!(loaded.published().unwrap().name(), method.name());
        let answer = loaded.predict(&request, now);
        assert_eq!((answer.runtime.likely, answer.failure.probability), (runtime, failure), "{method}");
        assert!(answer.runtime.limit >= usual.runtime.limit, "{method}");

        let served = ask(&path, c"relax_7", now);
        if ALL_BUILT_IN || ![Method::LsnSvr, Method::Mdff, Method::Lstm].contains(&method) {
            assert_eq!(served, Ok((runtime.0, failure)), "{method}");
        } else {
            assert_eq!(served, Err(Status::BadModel));
            let message = Model::load_to_serve(&path).unwrap_err().to_string();
            assert!(message.contains(method.name()) && message.contains("--features published-methods"), "{message}");
        }
    }
}

#[test]
fn train_stores_the_method_with_its_own_figures_and_memory() {
    let (history, folder) = (site(500, 500), tempfile::tempdir().unwrap());
    let (file, path) = (file_of(&history), folder.path().join("model"));
    let trained = json(&[&"train", &file.path(), &"--method", &"extra-random", &"--output", &path]);
    let evaluated = json(&[&"evaluate", &file.path(), &"--method", &"extra-random"]);
    assert_eq!(trained["test"]["auc"], evaluated["spredict"]["failure"]["auc"]);
    assert!(trained["test"]["accuracy"].is_f64() && evaluated["spredict"]["runtime"].is_null());

    let model = Model::load_to_serve(&path).unwrap();
    let Some(Published::ExtraRandom(_, submissions)) = model.published() else { panic!("another method") };
    let last = history.jobs().last().unwrap();
    let alike = history.jobs().iter().filter(|job| (job.user, job.name) == (last.user, last.name));
    assert_eq!(submissions.count(&history.request(last)) as usize, alike.count());
}

#[test]
fn predictions_leave_empty_what_a_method_does_not_predict() {
    let (history, folder) = (file_of(&site(500, 500)), tempfile::tempdir().unwrap());
    let path = folder.path().join("predictions.csv");
    for (method, filled) in [("lsn-tree", [true, false, false, false]), ("extra-random", [false, false, false, true])] {
        printed(&[&"evaluate", &history.path(), &"--method", &method, &"--predictions", &path]);
        let predictions = std::fs::read_to_string(&path).unwrap();
        assert!(predictions.starts_with("job_id,runtime_s,plan_s,limit_s,failure_probability,"));
        let rows = predictions
            .lines()
            .skip(1)
            .map(|row| Vec::from_iter(row.split(',').skip(1).take(4).map(|cell| !cell.is_empty())));
        assert_eq!(Vec::from_iter(rows), vec![filled; 125], "{method}");
    }
}
