//! The same jobs in any dialect are read the same.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use proptest::{collection, option, sample};
use spredict::{JobId, JobPart, Mebibytes, Minutes, Outcome, Seconds, Timestamp};
use spredict_history::{End, History, Job, Texts, synthetic, write_sacct};

use crate::dialects::{csv, fixed_width, jobcomp, parsable, sacct_json, swf};
use crate::{SUBMIT, assert_same_jobs, load};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

const OUTCOMES: [Outcome; 6] = [
    Outcome::Completed,
    Outcome::Failed,
    Outcome::OutOfMemory,
    Outcome::Timeout,
    Outcome::Cancelled,
    Outcome::Interrupted,
];

/// Ended jobs of every kind, with names from `names`.
pub fn histories(names: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = History> {
    let part = prop_oneof![Just(JobPart::Whole), (0..9u32).prop_map(JobPart::ArrayTask), Just(JobPart::Component(1))];
    let run = (0..5000u32, option::weighted(0.9, 1..2_000_000u32), sample::select(&OUTCOMES[..]));
    let request = (option::of(1..20_000u32), 1..5000u32, 1..9u32, option::of(1..900_000u64), 0..9u32);
    collection::vec((names, part, run, request), 1..12).prop_map(|drafts| {
        let mut texts = Texts::default();
        let jobs = (1..).zip(drafts).map(|(number, (name, part, (wait, runtime, outcome), request))| {
            let (limit, cpus, nodes, memory, gpus) = request;
            let submitted = Timestamp(SUBMIT + i64::from(number));
            let left_queue = submitted.plus(Seconds(wait));
            let outcome = runtime.map_or(Outcome::Cancelled, |_| outcome);
            let elapsed = Seconds(runtime.unwrap_or(0));
            Job {
                id: JobId { number: 100 * number, part },
                submitted,
                started: runtime.map(|_| left_queue),
                end: Some(End { at: left_queue.plus(elapsed), outcome, runtime: elapsed }),
                user: texts.intern(b"ann"),
                name: texts.intern(&name),
                account: texts.intern(b"lab"),
                partition: texts.intern(b"main"),
                qos: texts.intern(b"normal"),
                work_dir: texts.intern(b"/home/ann"),
                time_limit: limit.map(Minutes),
                cpus,
                nodes,
                memory: memory.map(Mebibytes),
                gpus,
                array_tasks: matches!(part, JobPart::ArrayTask(_)).into(),
                ..Job::default()
            }
        });
        let jobs = jobs.collect();
        History::new(jobs, texts)
    })
}

fn every_dialect(history: &History) -> Vec<String> {
    let mut dialects = vec![csv(history, ","), csv(history, ";"), csv(history, "\t"), fixed_width(history)];
    dialects.extend([sacct_json(history, false), sacct_json(history, true)]);
    for delimiter in ["|", ",", ";", "\t", "\x1f", "||", "^|^", "SEP", "§"] {
        dialects.extend([parsable(history, delimiter, false), parsable(history, delimiter, true)]);
    }
    dialects
}

proptest! {
    #![proptest_config(seeded(48))]

    /// Each of these names can be read in one way only.
    #[test]
    fn all_dialects_agree(history in histories("[a-zé][a-z0-9=]{0,4}([|,; \n][a-z`]{1,3}){0,3}".prop_map(Vec::from))) {
        for text in every_dialect(&history).into_iter().chain([jobcomp(&history)]) {
            let (read, report) = load(&text);
            prop_assert_eq!(report.lost_rows(), 0, "{}", text);
            assert_same_jobs(&read, &history);
        }
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn an_export_survives_any_name(history in histories(collection::vec(any::<u8>(), 0..40))) {
        let mut text = Vec::new();
        write_sacct(&history, &mut text).unwrap();
        prop_assert!(text.iter().all(|&byte| byte == b'\n' || (b' '..=b'~').contains(&byte)));
        assert_same_jobs(&load(&text).0, &history);
    }
}

#[test]
fn files_of_many_blocks_agree() {
    let expected = load(parsable(&synthetic(6000, 3), "|", false)).0;
    assert_eq!(expected.jobs().len(), 6000);
    for text in
        [csv(&expected, ","), fixed_width(&expected), sacct_json(&expected, true), parsable(&expected, ",", true)]
    {
        assert!(text.len() > 1 << 20);
        assert_same_jobs(&load(text).0, &expected);
    }
    let ran = expected.jobs().iter().filter(|job| job.ran().is_some()).count();
    assert_eq!([load(jobcomp(&expected)).0.jobs().len(), load(swf(&expected)).0.jobs().len()], [ran, ran]);
}
