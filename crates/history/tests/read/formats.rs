//! What is particular to each format.

use spredict::{NameCluster, Timestamp};
use spredict_history::Reason;

use crate::{SUBMIT, ids, lines, load, names};

fn states(history: &spredict_history::History) -> Vec<&'static str> {
    history.jobs().iter().map(|job| job.state()).collect()
}

#[test]
fn fixed_width_with_cuts_overflows_and_a_line_break() {
    let (history, report) = load(concat!(
        "JobID           JobName  User    Elapsed  Timelimit     Submit      Start      State \n",
        "------------ ---------- ----- ---------- ---------- ---------- ---------- ---------- \n",
        "1            interacti+   ann   00:00:05 Partition+ 1714557600 1714557600 OUT_OF_ME+ \n",
        "1.batch           batch         00:00:05            1714557600 1714557600  COMPLETED \n",
        "2              new\nline   ann 12-00:00:05 14-00:00:+ 1714557600 1714557600 CANCELLED+ \n",
        "12345678_10+        a b   ann   00:00:05   00:01:00 1714557600 1714557600  COMPLETED\n",
        "12345678_10+      batch         00:00:05            1714557600 1714557600  COMPLETED \n",
        "12345678_10+        a b   ann   00:00:05   00:01:00 1714557600 1714557600  COMPLETED \n",
    ));
    assert_eq!(names(&history), ["interacti+", "new\nline", "a b", "a b"]);
    assert_eq!(states(&history), ["OUT_OF_MEMORY", "CANCELLED", "COMPLETED", "COMPLETED"]);
    let long = history.jobs()[1];
    assert_eq!((long.end.unwrap().runtime.0, long.time_limit.unwrap().0), (12 * 86_400 + 5, 14 * 1440));
    assert_eq!((lines(&report, Reason::Step), lines(&report, Reason::Cut)), (vec![4, 8], vec![3, 7, 9]));
}

#[test]
fn json_with_ranges_flags_and_a_broken_job() {
    let job = |fields: &str| {
        format!(r#"{{"user": "ann", "time": {{"submission": {SUBMIT}, "start": 4294967294}}, {fields}}}"#)
    };
    let jobs = [
        job(r#""job_id": 3, "array": {"job_id": 3, "task_id": null, "task": "0x1A"}, "state": {"current": "PENDING"}"#),
        job(r#""job_id": 4, "array": {"job_id": 4, "task": "1-2%1"}, "state": {"current": ["PENDING"]}"#),
        job(r#""job_id": 5, "name": "a\"]}\\", "state": {"current": ["PENDING", "REQUEUED"]}"#),
        job(r#""job_id": "five", "state": {"current": "PENDING"}"#),
        job(r#""job_id": 6, "state": {"current": ["CANCELLED", "REVOKED"]}"#),
    ];
    let (history, report) = load(format!("{{\"errors\": [{{\"jobs\": [{{}}]}}], \"jobs\": [\n{}]}}", jobs.join(",\n")));
    assert_eq!(ids(&history), ["3_1", "3_3", "3_4", "4_1", "4_2", "5"]);
    assert_eq!((history.jobs()[5].state(), &names(&history)[5][..]), ("INTERRUPTED", "a\"]}\\"));
    assert_eq!((lines(&report, Reason::Malformed), lines(&report, Reason::Revoked)), (vec![5], vec![6]));
}

#[test]
fn json_documents_can_be_joined_or_bare_lists() {
    let job = |id| format!(r#"{{"job_id": {id}, "time": {{"submission": 9}}, "state": {{"current": "PENDING"}}}}"#);
    let text = format!("{{\"jobs\": [{}]}}\n{{\"jobs\": []}}\n[{}]", job(1), job(2));
    assert_eq!(ids(&load(text).0), ["1", "2"]);
}

#[test]
fn jobcomp_with_a_requeue_and_names_that_look_like_keys() {
    let entry = |id, name, state| {
        format!(
            "JobId={id} UserId=ann(5) GroupId=g(5) Name={name} JobState={state} Partition=p TimeLimit=5 \
             StartTime=2024-05-01T10:00:00 EndTime=2024-05-01T10:00:09 NodeList=n1 NodeCnt=1 ProcCnt=2 \
             WorkDir=/a b Account=x ReservationName= Tres=cpu=1 Account=lab SubmitTime=2024-05-01T10:00:00 \n"
        )
    };
    let forged = "x JobState=FAILED Partition=p TimeLimit=1 StartTime=1 EndTime=2";
    let entries = [entry(1, "a JobState=FAILED", "COMPLETED"), entry(2, "a\nb", "PENDING"), entry(3, forged, "FAILED")];
    let (history, report) = load(format!("0:0 \n{}", entries.concat()));
    assert_eq!(names(&history), ["a JobState=FAILED", "a\nb"]);
    assert_eq!(states(&history), ["COMPLETED", "INTERRUPTED"]);
    let request = history.request(&history.jobs()[0]);
    assert_eq!((request.work_dir, request.account, request.cpus), (&b"/a b Account=x"[..], &b"lab"[..], 1));
    assert_eq!((lines(&report, Reason::Malformed), lines(&report, Reason::Ambiguous)), (vec![1], vec![5]));
}

#[test]
fn standard_workload_format() {
    let (history, report) = load(format!(
        "; UnixStartTime: {SUBMIT}\n\
         1 10 5 100 8 -1 -1 4 601 2048 1 3 4 1 2 1 -1 -1\n\
         2 20 0 600 8 12.5 -1 -1 600 -1 0 3 4 2 2 1 -1 -1\n\
         3 30 9 -1 -1 -1 -1 4 -1 -1 5 3 4 -1 -1 -1 -1 -1\n\
         4 40 0 50 1 -1 -1 1 600 -1 2 3 4 1 2 1 -1 -1\n\
         4 40 0 70 1 -1 -1 1 600 -1 -1 3 4 1 2 1 -1 -1\n\
         5 50 0\n"
    ));
    assert_eq!(states(&history), ["COMPLETED", "TIMEOUT", "CANCELLED", "COMPLETED"]);
    let [first, second, cancelled, _] = history.jobs() else { panic!() };
    assert_eq!((first.started, cancelled.started), (Some(Timestamp(SUBMIT + 15)), None));
    assert_eq!((first.cpus, second.cpus, first.time_limit.unwrap().0, first.memory.unwrap().0), (4, 8, 11, 8));
    assert_ne!(NameCluster::of(history.text(first.name)), NameCluster::of(history.text(second.name)));
    assert_eq!(
        [Reason::Step, Reason::NoStatus, Reason::Malformed].map(|reason| lines(&report, reason)),
        [[5], [6], [7]]
    );
}

#[test]
fn xdmod_has_no_header() {
    let (history, _) = load(
        "9|9|c|p|q|acct|g|1|ann|2|2024-05-01T10:00:00|2024-05-01T10:00:00|2024-05-01T10:00:00|2024-05-01T10:00:09|\
         00:00:09|0:0|FAILED|2|32|24|1000Mn|||01:00:00|n[1,2]|md\n",
    );
    let request = history.request(&history.jobs()[0]);
    assert_eq!([request.user, request.account, request.name], [&b"ann"[..], b"acct", b"md"]);
    assert_eq!((request.cpus, request.nodes, request.memory.unwrap().0), (24, 2, 2000));
}
