//! Times, zones and clock changes.

use proptest::prelude::*;
use spredict::{Seconds, Timestamp};
use spredict_history::{Job, ReadOptions, Reason, Zone, read};

use crate::same_jobs::seeded;
use crate::{SUBMIT, job, lines, load, refusal, row, table, utc};

fn paris() -> Zone {
    "Europe/Paris".parse().unwrap()
}

fn in_paris([submit, start, end, elapsed]: [&str; 4]) -> Job {
    let text = table(&[row(&[("Submit", submit), ("Start", start), ("End", end), ("Elapsed", elapsed)])]);
    read(text.as_bytes(), &ReadOptions { zone: paris(), ..utc() }).unwrap().0.jobs()[0]
}

fn wait_and_runtime(job: Job) -> (u32, u32) {
    (job.started.unwrap().since(job.submitted).0, job.end.unwrap().runtime.0)
}

#[test]
fn one_instant_in_many_spellings() {
    for text in [
        "2024-05-01 10:00:00",
        "2024-05-01T10:00",
        "2024-05-01T10:00:00.250Z",
        "2024-05-01T15:30:00+05:30",
        "2024-05-01T06:00:00-0400",
        "2024-05-01 10:00:00 UTC",
        "1714557600",
        "1714557600.0",
        "1714557600000",
        "01.05.2024 10:00:00",
        "2024/05/01 10:00",
        "1 May 2024 10:00:00",
        "May 1, 2024 10:00 AM",
        "45413.4166666667",
    ] {
        assert_eq!(job(&[("Submit", text)]).submitted, Timestamp(SUBMIT), "{text}");
    }
}

#[test]
fn a_suspended_job_ran_for_its_elapsed_time() {
    let end = job(&[("End", "2024-05-01T18:00:00")]).end.unwrap();
    assert_eq!((end.runtime, end.at), (Seconds(300), Timestamp(SUBMIT + 8 * 3600)));
}

#[test]
fn runs_across_a_clock_change_keep_their_length() {
    let spring = ["2024-03-31T01:50:00", "2024-03-31T01:55:00", "2024-03-31T03:05:00", ""];
    assert_eq!(wait_and_runtime(in_paris(spring)), (300, 600));
    let autumn = ["2024-10-27T02:45:00", "2024-10-27T02:50:00", "2024-10-27T02:10:00", ""];
    assert_eq!(wait_and_runtime(in_paris(autumn)), (300, 1200));
    let second_time_round = in_paris(["2024-10-27T02:45:00", "2024-10-27T02:50:00", "2024-10-27T03:10:00", "20:00"]);
    assert_eq!(second_time_round.submitted, Zone::UTC.parse_time("2024-10-27T01:45:00").unwrap());
}

#[test]
fn in_the_wrong_zone_no_runtime_is_negative() {
    let times = [("Submit", "2024-10-27T02:45:00"), ("Start", "2024-10-27T02:50:00"), ("End", "2024-10-27T02:10:00")];
    let job = job(&[&times[..], &[("Elapsed", "20:00")]].concat());
    assert_eq!(job.end.unwrap().at, job.started.unwrap().plus(Seconds(1200)));
    let (_, report) = load(table(&[row(&[]), row(&[&times[..], &[("Elapsed", "")]].concat())]));
    assert_eq!(lines(&report, Reason::EndsBeforeStart), [3]);
}

#[test]
fn the_order_of_day_and_month_is_learned_or_asked_for() {
    let dated =
        |id, submit| row(&[("JobID", id), ("Submit", submit), ("Start", ""), ("End", ""), ("State", "PENDING")]);
    for (first, telling) in [("5/1/2024 10:00", "5/13/2024 9:00 PM"), ("01/05/24 10:00:00", "13/05/24 21:00:00")] {
        assert_eq!(load(table(&[dated("1", first), dated("2", telling)])).0.jobs()[0].submitted, Timestamp(SUBMIT));
    }
    let unclear = table(&[dated("1", "01/05/2024 10:00")]);
    assert!(refusal(&unclear).contains("--time-format"));
    let options = ReadOptions { time_format: Some("%d/%m/%Y %H:%M".into()), ..utc() };
    assert_eq!(read(unclear.as_bytes(), &options).unwrap().0.jobs()[0].submitted, Timestamp(SUBMIT));
}

#[test]
fn options_take_times_as_histories_do() {
    assert_eq!(paris().parse_time("2024-05-01T12:00:00").unwrap(), Timestamp(SUBMIT));
    assert_eq!(paris().parse_time("2024-05-01").unwrap(), Timestamp(SUBMIT - 12 * 3600));
    assert!(["2024", "yesterday", ""].iter().all(|text| paris().parse_time(text).is_err()));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_printed_time_reads_back_around_a_clock_change(offset in -10_000..10_000i64) {
        let at = Timestamp(1_729_990_800 + offset);
        prop_assert_eq!(paris().parse_time(&paris().format_time(at)).unwrap(), at);
    }
}
