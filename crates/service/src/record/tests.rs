use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spredict::live::journal::{HEADER, Progress, Segment};
use spredict::{EventKind, JobId, Minutes, Outcome, Seconds};
use spredict_history::{End, Job, Texts};

use super::*;

const NEVER: Timestamp = Timestamp(i64::MAX);

/// Every third job is the one before it, requeued.
fn history(numbers: impl IntoIterator<Item = u32>) -> History {
    let mut texts = Texts::default();
    let mut job = |number: u32| {
        let submitted = Timestamp(1000 + 3 * i64::from(number));
        let started = submitted.plus(Seconds(number % 5));
        let runtime = Seconds(number % 7);
        Job {
            id: JobId::whole(number - u32::from(number % 3 == 2)),
            submitted,
            started: Some(started),
            end: Some(End { at: started.plus(runtime), outcome: Outcome::Completed, runtime }),
            name: texts.intern(b"a|b\n\xff"),
            time_limit: Some(Minutes(10)),
            ..Job::default()
        }
    };
    let jobs = Vec::from_iter(numbers.into_iter().map(&mut job));
    History::new(jobs, texts)
}

/// How often each event came.
type Counts = BTreeMap<String, u32>;

fn count(counts: &mut Counts, event: &JobEvent) {
    *counts.entry(format!("{event:?}")).or_default() += 1;
}

fn each_once(history: &History) -> Counts {
    let mut counts = Counts::new();
    Timeline::new(history).advance_to(NEVER, |event| count(&mut counts, event));
    counts
}

fn record(folder: &Path, jobs: &History, until: Timestamp) -> u64 {
    Recorder::open(folder).unwrap().record(jobs, until, &Originals::new()).unwrap()
}

/// As the plugin does, it starts afresh when the journal is rewritten.
struct Plugin {
    reader: Reader,
    counts: Counts,
}

impl Plugin {
    fn start(folder: &Path) -> Self {
        Self { reader: Reader::from_start(folder), counts: Counts::new() }
    }

    fn poll(&mut self, folder: &Path) {
        while self.reader.catch_up(|event| count(&mut self.counts, event)).unwrap() == Progress::Rewritten {
            *self = Self::start(folder);
        }
    }
}

#[derive(Clone, Debug)]
enum Step {
    /// The source shows these jobs, as far as they have come by then.
    Poll(Vec<u32>, i64),
    /// The writer dies, and this many of its last bytes never reach the disk.
    Crash(u64),
    Corrupt(prop::sample::Index, prop::sample::Index),
    DeleteAll,
    PluginPolls,
    PluginRestarts,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        5 => (prop::collection::vec(0..60u32, 0..30), 1000..1200i64).prop_map(|(jobs, until)| Step::Poll(jobs, until)),
        2 => (0..200u64).prop_map(Step::Crash),
        1 => any::<(prop::sample::Index, prop::sample::Index)>().prop_map(|(segment, byte)| Step::Corrupt(segment, byte)),
        1 => Just(Step::DeleteAll),
        4 => Just(Step::PluginPolls),
        1 => Just(Step::PluginRestarts),
    ];
    prop::collection::vec(step, 0..16)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn every_event_reaches_the_plugin_once_whatever_happens_in_between(steps in steps()) {
        let state = tempfile::tempdir().unwrap();
        let folder = &state.path().join("journal");
        let (mut recorder, mut plugin) = (None::<Recorder>, Plugin::start(folder));
        for step in steps {
            let segments = Vec::from_iter(Segment::list(folder).unwrap().iter().map(|segment| segment.path(folder)));
            match step {
                Step::Poll(jobs, until) => {
                    let kept = recorder.take().filter(|recorder| recorder.still_writes(folder));
                    let recorder = recorder.insert(kept.unwrap_or_else(|| Recorder::open(folder).unwrap()));
                    recorder.record(&history(jobs), Timestamp(until), &Originals::new()).unwrap();
                }
                Step::Crash(lost) => if let (Some(_), Some(last)) = (recorder.take(), segments.last()) {
                    let file = File::options().write(true).open(last).unwrap();
                    file.set_len(file.metadata().unwrap().len().saturating_sub(lost)).unwrap();
                },
                Step::Corrupt(segment, byte) if !segments.is_empty() => {
                    let mut bytes = fs::read(segment.get(&segments)).unwrap();
                    if let Some(frames @ [_, ..]) = bytes.get_mut(HEADER.len()..) {
                        *byte.get_mut(frames) ^= 0x10;
                    }
                    fs::write(segment.get(&segments), bytes).unwrap();
                    recorder = None;
                }
                Step::DeleteAll if folder.exists() => fs::remove_dir_all(folder).unwrap(),
                Step::PluginPolls => plugin.poll(folder),
                Step::PluginRestarts => plugin = Plugin::start(folder),
                _ => {}
            }
            prop_assert!(plugin.counts.values().all(|&times| times == 1));
        }
        drop(recorder);
        record(folder, &history(0..60), NEVER);
        plugin.poll(folder);
        // Damage can take a run's earlier events for good, once a later one is in another segment. Never its end.
        let all = each_once(&history(0..60));
        prop_assert!(plugin.counts.iter().all(|(event, times)| all.get(event) == Some(times)));
        prop_assert!(all.keys().filter(|event| event.contains("Ended")).all(|event| plugin.counts.contains_key(event)));
    }

    #[test]
    fn a_model_of_the_settled_history_and_the_rest_of_the_journal_have_every_event_once(
        polls in prop::collection::vec((prop::collection::vec(0..60u32, 0..30), 1000..1200i64), 1..6),
    ) {
        let state = tempfile::tempdir().unwrap();
        polls.into_iter().for_each(|(jobs, until)| _ = record(state.path(), &history(jobs), Timestamp(until)));
        let (mut counts, mut as_of) = (Counts::new(), Timestamp(0));
        Timeline::new(&settled_history(state.path()).unwrap()).advance_to(NEVER, |event| {
            count(&mut counts, event);
            as_of = event.at;
        });
        record(state.path(), &history(0..60), NEVER);
        Reader::after(state.path(), as_of).catch_up(|event| count(&mut counts, event)).unwrap();
        prop_assert_eq!(counts, each_once(&history(0..60)));
    }
}

#[test]
fn a_crash_at_any_byte_loses_and_repeats_nothing() {
    let jobs = history(0..3);
    for length in 0.. {
        let state = tempfile::tempdir().unwrap();
        record(state.path(), &jobs, NEVER);
        let path = Segment::list(state.path()).unwrap()[0].path(state.path());
        if length == path.metadata().unwrap().len() {
            break;
        }
        File::options().write(true).open(path).unwrap().set_len(length).unwrap();
        let mut plugin = Plugin::start(state.path());
        plugin.poll(state.path());
        record(state.path(), &jobs, NEVER);
        plugin.poll(state.path());
        assert_eq!(plugin.counts, each_once(&jobs), "cut at {length}");
    }
}

#[test]
fn events_that_were_pruned_or_forgotten_do_not_come_again() {
    let (state, jobs) = (tempfile::tempdir().unwrap(), history(0..500));
    let mut recorder = Recorder::open(state.path()).unwrap();
    assert_eq!(recorder.record(&jobs, NEVER, &Originals::new()).unwrap(), 1500);
    assert_eq!(recorder.record(&jobs, NEVER, &Originals::new()).unwrap(), 0);
    recorder.prune(Mebibytes(0)).unwrap();
    assert_eq!(Segment::list(state.path()).unwrap().len(), 2);
    assert!(Recorder::open(state.path()).is_err(), "there is one writer at a time");
    drop(recorder);
    assert_eq!(record(state.path(), &history(0..501), NEVER), 3);
}

#[test]
fn the_journal_holds_the_original_limit() {
    let state = tempfile::tempdir().unwrap();
    let originals = Originals::from([(JobId::whole(0), Some(Minutes(720))), (JobId::whole(1), None)]);
    Recorder::open(state.path()).unwrap().record(&history([0, 1, 3]), NEVER, &originals).unwrap();
    let mut limits = Vec::new();
    let note = |event: &JobEvent| limits.extend((event.kind == EventKind::Started).then_some(event.request.time_limit));
    Reader::from_start(state.path()).catch_up(note).unwrap();
    assert_eq!(limits, [Some(Minutes(720)), None, Some(Minutes(10))]);
}

#[test]
fn another_versions_journal_is_refused_and_left_alone() {
    let state = tempfile::tempdir().unwrap();
    let path = Segment { serial: 1, newest_before: Timestamp(0) }.path(state.path());
    fs::write(&path, b"spredict-events\x02later").unwrap();
    assert!(matches!(Recorder::open(state.path()), Err(JournalError::OtherVersion)));
    assert_eq!(fs::read(path).unwrap(), b"spredict-events\x02later");
}

#[test]
fn an_event_from_the_far_future_stops_neither_training_nor_following() {
    let state = tempfile::tempdir().unwrap();
    let future = Job { id: JobId::whole(9999), submitted: Timestamp(1 << 40), ..Job::default() };
    let future = History::new(vec![future], Texts::default());
    for jobs in [history(0..5), future, history(10..60)] {
        record(state.path(), &jobs, NEVER);
    }
    let (settled, mut as_of) = (settled_history(state.path()).unwrap(), Timestamp(0));
    assert!(settled.jobs().len() > 50);
    let mut counts = each_once(&settled);
    Timeline::new(&settled).advance_to(NEVER, |event| as_of = event.at);
    Reader::after(state.path(), as_of).catch_up(|event| count(&mut counts, event)).unwrap();
    assert!(counts.len() == 3 * 55 + 1 && counts.values().all(|&times| times == 1));

    Recorder::open(state.path()).unwrap().prune(Mebibytes(0)).unwrap();
    assert_eq!(record(state.path(), &history(70..71), NEVER), 3);
}
