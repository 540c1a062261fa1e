//! Limits, durations, states, ids and resources.

use spredict::{Minutes, Outcome, Seconds, Timestamp};
use spredict_history::{End, Field, Reason};

use crate::{SUBMIT, ids, job, lines, load, row, table};

#[test]
fn limits_mean_what_they_mean_to_slurm() {
    let limit = |text| job(&[("Timelimit", text)]).time_limit.map(|limit| limit.0);
    let finite = [("05:00", 5), ("1:05:00", 65), ("2-00:00:00", 2880), ("1-02", 1560), ("1-02:03", 1563), ("90", 90)];
    for (text, minutes) in
        finite.into_iter().chain([("00:01:01", 2), ("10-12:30:+", 15_150), ("1 days 01:00:00", 1500)])
    {
        assert_eq!(limit(text), Some(minutes), "{text}");
    }
    for text in ["UNLIMITED", "Partition_Limit", "Partition+", "INVALID", "", "0", "365-00:00:00", "4294967295"] {
        assert_eq!(limit(text), None, "{text}");
    }
}

#[test]
fn raw_columns_count_minutes_and_seconds() {
    let rows =
        [row(&[("Timelimit", "90"), ("Elapsed", "300")]), row(&[("JobID", "8"), ("Timelimit", "Partition_Limit")])];
    let (history, _) = load(table(&rows).replace("Timelimit", "TimelimitRaw").replace("Elapsed", "ElapsedRaw"));
    let [raw, unlimited] = history.jobs() else { panic!() };
    assert_eq!((raw.time_limit, raw.end.unwrap().runtime), (Some(Minutes(90)), Seconds(300)));
    assert_eq!(unlimited.time_limit, None);
}

#[test]
fn a_filled_limit_gives_way_to_the_original() {
    let comments = ["spredict:limit=60,limit_was=720", "spredict:limit=30,limit_was=720", "another tool"];
    let rows = comments.map(|comment| format!("{comment}|{}", row(&[("JobID", &comment.len().to_string())])));
    let limit =
        |row: &String| load(format!("AdminComment|{}", table(std::slice::from_ref(row)))).0.jobs()[0].time_limit;
    assert_eq!(rows.each_ref().map(limit), [720, 60, 60].map(|minutes| Some(Minutes(minutes))));
}

#[test]
fn states_in_any_spelling() {
    for (text, state) in [
        ("CANCELLED by 1060117917", "CANCELLED"),
        ("CANCELLED+", "CANCELLED"),
        ("OUT_OF_ME+", "OUT_OF_MEMORY"),
        ("timeout", "TIMEOUT"),
        ("F", "FAILED"),
        ("NODE_FAIL", "INTERRUPTED"),
        ("REQUEUED", "INTERRUPTED"),
        ("SUSPENDED", "RUNNING"),
        ("PENDING", "PENDING"),
    ] {
        assert_eq!(job(&[("State", text)]).state(), state);
    }
}

#[test]
fn a_job_cancelled_in_the_queue_never_started() {
    for start in ["None", "Unknown", "", "0", "2024-05-01T10:06:00"] {
        let job = job(&[("Start", start), ("Elapsed", "00:00:00"), ("State", "CANCELLED by 5")]);
        let end = End { at: Timestamp(SUBMIT + 360), outcome: Outcome::Cancelled, runtime: Seconds(0) };
        assert_eq!((job.started, job.end), (None, Some(end)), "{start}");
    }
}

#[test]
fn memory_is_the_total_for_the_job() {
    let memory = |text| job(&[("ReqMem", text)]).memory.map(|memory| memory.0);
    for (text, total) in [("7Gc", 4 * 7168), ("3Gn", 2 * 3072), ("62.50G", 64_000), ("100", 100), ("1T", 1 << 20)] {
        assert_eq!(memory(text), Some(total), "{text}");
    }
    assert_eq!(["0c", "0n", "0?", ""].map(memory), [None; 4]);
    assert_eq!(job(&[("ReqMem", "0n"), ("ReqTRES", "cpu=4,mem=2G")]).memory.unwrap().0, 2048);
}

#[test]
fn gpus_are_counted_once() {
    let gpus = |text| job(&[("ReqTRES", text)]).gpus;
    assert_eq!(gpus("cpu=4,gres/gpu:a100=2,gres/gpu=2,gres/gpumem=80G"), 2);
    assert_eq!(gpus("gres/gpu:a100=2,gres/gpu:v100=1"), 3);
    assert_eq!(gpus("cpu=4,gres/nvme=9,license/x=1"), 0);
    let per_node = table(&[row(&[("ReqTRES", "gpu:v100:2")])]).replace("ReqTRES", "ReqGRES");
    assert_eq!(load(per_node).0.jobs()[0].gpus, 4);
}

#[test]
fn counts_as_sacct_and_spreadsheets_write_them() {
    assert_eq!(["1.50K", "12.0", "1.2E+01", "12,0"].map(|text| job(&[("ReqCPUS", text)]).cpus), [1536, 12, 12, 12]);
    assert_eq!(job(&[("ReqCPUS", ""), ("ReqTRES", "cpu=6")]).cpus, 6);
}

#[test]
fn ranges_tasks_components_and_steps() {
    let pending =
        row(&[("JobID", "123_[9201-10000%500]"), ("State", "PENDING"), ("Start", "Unknown"), ("End", "Unknown")]);
    let others = ["123_7", "24+1", "5", "5.batch", "5.0", "123_7.extern", "24+1.0+1"].map(|id| row(&[("JobID", id)]));
    let (history, report) = load(table(&[&[pending], &others[..]].concat()));
    assert_eq!(ids(&history)[..4], ["5", "24+1", "123_7", "123_9201"]);
    assert_eq!(history.jobs().len(), 803);
    assert!(history.jobs()[2..].iter().all(|task| task.array_tasks == 801));
    assert!(history.jobs()[3..].iter().all(|task| task.state() == "PENDING"));
    assert_eq!(lines(&report, Reason::Step), [6, 7, 8, 9]);
}

#[test]
fn lists_strides_and_cut_ranges() {
    let tasks = |id| {
        let (history, report) = load(table(&[row(&[("JobID", id)])]));
        (ids(&history).join(" "), lines(&report, Reason::Cut).len())
    };
    assert_eq!(tasks("9_[1,4-8:2]"), ("9_1 9_4 9_6 9_8".into(), 0));
    assert_eq!(tasks("9_[1,3,5...]"), ("9_1 9_3".into(), 1));
    assert_eq!(tasks("9_[11-1+"), ("9_11".into(), 1));
}

#[test]
fn a_bad_value_costs_its_row_and_is_named() {
    for (column, value, field) in [
        ("JobID", "Total", Field::JobId),
        ("JobID", "9_[5-1]", Field::JobId),
        ("ReqCPUS", "#DIV/0!", Field::Cpus),
        ("ReqCPUS", "1,024", Field::Cpus),
        ("ReqCPUS", "-4", Field::Cpus),
        ("ReqMem", "lots", Field::Memory),
        ("Timelimit", "1:2:3:4", Field::Limit),
        ("Submit", "2024-02-30T10:00:00", Field::Submit),
        ("Submit", "45413.4", Field::Submit),
        ("Elapsed", "99999999999-00:00:00", Field::Elapsed),
        ("State", "DONE?", Field::State),
    ] {
        let (history, report) = load(table(&[row(&[("JobID", "6")]), row(&[(column, value)])]));
        assert_eq!(ids(&history), ["6"], "{value}");
        let tally = report.files[0].remarks.get(Reason::Unreadable(field)).expect(value);
        assert_eq!((&tally.lines[..], &tally.example[..]), (&[3][..], value));
    }
}
