use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use spredict::controller::{Config, Facts};
use spredict::live::{Feed, Live, Severity};
use spredict_history::{End, Job, Texts, synthetic};

use super::*;
use crate::guard::Originals;
use crate::record::Recorder;
use crate::score::Scorer;

static HISTORY: LazyLock<History> = LazyLock::new(|| synthetic(2000, 1));
/// Trained on the first half.
static MODEL: LazyLock<Model> = LazyLock::new(|| fit(&HISTORY, middle(), &Options::default(), &|_| {}).unwrap());

fn middle() -> Timestamp {
    HISTORY.jobs()[1000].submitted
}

fn site_in(folder: &Path) -> Site {
    Site::with(Config { state_dir: Some(folder.into()), ..Config::default() }).unwrap()
}

fn record(site: &Site, history: &History, until: Timestamp) {
    Recorder::open(&site.state.journal()).unwrap().record(history, until, &Originals::new()).unwrap();
}

fn bytes(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    bytes
}

/// One user's jobs, each of which takes as long as `runtime` says.
fn routine(first: u32, count: u32, runtime: impl Fn(u32) -> u32) -> History {
    let mut texts = Texts::default();
    let (user, name) = (texts.intern(b"ann"), texts.intern(b"step"));
    let job = |number: u32| {
        let (submitted, runtime) = (Timestamp(1_700_000_000 + 4000 * i64::from(number)), Seconds(runtime(number)));
        let end = Some(End { at: submitted.plus(runtime), outcome: Outcome::Completed, runtime });
        let time_limit = Some(spredict::Minutes(60));
        let id = spredict::JobId::whole(number);
        Job { id, submitted, started: Some(submitted), end, user, name, time_limit, cpus: 1, ..Job::default() }
    };
    History::new((first..first + count).map(job).collect(), texts)
}

#[test]
fn a_better_model_replaces_the_old_one_and_a_rollback_brings_that_back() {
    let folder = tempfile::tempdir().unwrap();
    let (site, verdict) = (&site_in(folder.path()), |site| retrain(site, &|_| {}).unwrap().verdict);
    assert!(matches!(verdict(site), Verdict::Skipped { reason } if reason.contains("at least 200")));
    record(site, &routine(0, 250, |_| 100), Timestamp(i64::MAX));
    fs::write(site.state.model(), "corrupt").unwrap();
    assert_eq!(verdict(site), Verdict::First { jobs: 249 });
    assert_eq!(fs::read(site.beside_model(".unreadable")).unwrap(), b"corrupt");
    assert!(matches!(roll_back(site), Err(Error::NoEarlierModel(_))));
    assert!(matches!(verdict(site), Verdict::Skipped { reason } if reason.contains("too few new")));
    let first = fs::read(site.state.model()).unwrap();

    // The first model never saw runtimes that take turns.
    record(site, &routine(250, 1500, |number| [30, 3000][number as usize % 2]), Timestamp(i64::MAX));
    let Verdict::Replaced { old, new } = verdict(site) else { panic!("the new model is far better") };
    assert!(new.accuracy.unwrap() > old.accuracy.unwrap() + 0.2, "{old:?} {new:?}");
    let second = Model::load(site.state.model()).unwrap();
    assert!(second.about().trained_until <= new.split && new.split < second.as_of());

    for expected in [first, bytes(&second)] {
        roll_back(site).unwrap();
        assert!(fs::read(site.state.model()).unwrap() == expected);
    }
}

#[test]
fn a_worse_model_is_thrown_away() {
    let folder = tempfile::tempdir().unwrap();
    let site = &site_in(folder.path());
    let alternating = |number| [30, 3000][number as usize % 2];
    train(&routine(0, 1500, alternating), &Options::default(), &|_| {})
        .unwrap()
        .save(site.state.model(), None)
        .unwrap();
    let before = fs::read(site.state.model()).unwrap();
    // The challenger learns from a steady spell, and is judged when the old pattern is back.
    record(
        site,
        &routine(1500, 600, |number| if number < 1950 { 100 } else { alternating(number) }),
        Timestamp(i64::MAX),
    );
    assert!(matches!(retrain(site, &|_| {}).unwrap().verdict, Verdict::Kept { .. }));
    assert!(fs::read(site.state.model()).unwrap() == before && !site.beside_model(PREVIOUS).exists());
}

#[test]
fn live_figures_are_those_of_an_offline_evaluation() {
    let folder = tempfile::tempdir().unwrap();
    let site = site_in(folder.path());
    MODEL.save(site.state.model(), None).unwrap();
    record(&site, &HISTORY, Timestamp(i64::MAX));
    let live = Scorer::default().catch_up(&site.state).unwrap().unwrap().0;
    let offline = test_figures(&HISTORY, middle(), &forecast_from(&HISTORY, middle(), &mut MODEL.clone()));
    assert!(live.completed_jobs > 500 && live.flagged_jobs > 10, "{live:?}");
    let pairs = [
        (live.accuracy, offline.accuracy),
        (live.outrun_share, offline.outrun_share),
        (live.flag_precision, offline.flag_precision),
    ];
    assert!(pairs.iter().all(|(live, offline)| (live.unwrap() - offline.unwrap()).abs() < 0.01), "{pairs:?}");
}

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
    let live = Live::start(config, folder.path().into(), log).unwrap();

    let mut replayed = MODEL.clone();
    catch_up(&mut replayed, &HISTORY, Timestamp(i64::MAX));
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
    let live = Live::start(config, folder.path().into(), log).unwrap();
    assert!(errors.recv().unwrap().starts_with("internal error"));
    assert!(live.read().config.is_none());
}
