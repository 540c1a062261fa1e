//! The thread that runs inside slurmctld, reading what the service writes.

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use spredict::controller::Facts;
use spredict::live::{Feed, Live, Severity};

use super::*;
use crate::fixtures::{HISTORY, MODEL, bytes, record, site_in};

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting");
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn the_controllers_thread_follows_the_journal_and_logs_each_fault_once() {
    let folder = tempfile::tempdir().unwrap();
    let (site, config) = (site_in(&folder.path().join("spredict")), folder.path().join("spredict.toml"));
    fs::write(&config, "").unwrap();
    record(&site, &HISTORY, HISTORY.jobs()[1500].submitted);
    Facts::default().save(site.state.facts(), None).unwrap();
    MODEL.save(site.state.model(), None).unwrap();
    let errors = Arc::new(Mutex::new(Vec::new()));
    let logged = Arc::clone(&errors);
    let log = move |severity, text: &str| logged.lock().extend((severity == Severity::Error).then(|| text.to_owned()));
    let live = Live::start(config, folder.path().into(), log, |_| {}).unwrap();

    let mut replayed = MODEL.clone();
    let mut timeline = Timeline::new(&HISTORY);
    timeline.skip_to(replayed.as_of());
    timeline.advance_to(Timestamp(i64::MAX), |event| replayed.observe(event));
    let replayed = bytes(&replayed);
    let is_current = || live.read().model.as_ref().is_some_and(|model| bytes(model) == replayed);
    wait_until(|| live.read().model.is_some());
    assert!(!is_current());
    record(&site, &HISTORY, Timestamp(i64::MAX));
    wait_until(is_current);
    assert!(bytes(&Feed::current_model(&site.state).unwrap()) == replayed);

    fs::write(folder.path().join("cut"), &bytes(&MODEL)[..1000]).unwrap();
    fs::rename(folder.path().join("cut"), site.state.model()).unwrap();
    wait_until(|| live.read().model.is_none());
    fs::write(site.state.off_switch(), "").unwrap();
    wait_until(|| live.read().service().off);
    MODEL.save(site.state.model(), None).unwrap();
    wait_until(is_current);
    drop(live);
    let errors = Arc::into_inner(errors).expect("the thread has ended").into_inner();
    assert!(matches!(&errors[..], [only] if only.contains("truncated")), "{errors:?}");
}

#[test]
fn a_panic_on_the_controllers_thread_goes_no_further() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("spredict.toml");
    fs::write(&config, "").unwrap();
    let (send, errors) = std::sync::mpsc::channel();
    let log = move |severity, text: &str| match severity {
        Severity::Info => panic!("on purpose"),
        Severity::Error => send.send(text.to_owned()).unwrap(),
    };
    let live = Live::start(config, folder.path().into(), log, |_| {}).unwrap();
    assert!(errors.recv().unwrap().starts_with("internal error"));
    assert!(live.read().config.is_none());
}
