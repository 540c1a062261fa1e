//! Repeated ids, and rows that are broken.

use spredict_history::Reason;

use crate::{HEADER, ids, lines, load, names, refusal, row, table};

#[test]
fn one_id_can_be_several_runs() {
    let requeued = row(&[("State", "REQUEUED")]);
    let later = [("Start", "2024-05-01T11:00:00"), ("End", "2024-05-01T11:05:00")];
    let again = row(&[later[0], later[1], ("Submit", "2024-05-01T10:06:00")]);
    for second in [again, row(&later), row(&[("User", "bo")])] {
        assert_eq!(ids(&load(table(&[requeued.clone(), second])).0), ["7", "7"]);
    }
    let two_clusters = format!("Cluster|{HEADER}\neast|{0}\nwest|{0}\neast|{0}\n", row(&[]));
    let (history, report) = load(two_clusters);
    assert_eq!((history.jobs().len(), lines(&report, Reason::Repeat)), (2, vec![2]));
}

#[test]
fn of_one_run_the_most_advanced_row_is_kept() {
    let pending = row(&[("JobID", "7_[1-2]"), ("State", "PENDING"), ("Start", "Unknown"), ("End", "Unknown")]);
    let running = row(&[("JobID", "7_1"), ("State", "RUNNING"), ("End", "Unknown")]);
    let mut rows = [pending, running, row(&[("JobID", "7_1")])];
    for _ in 0..3 {
        rows.rotate_left(1);
        let (history, _) = load(rows.iter().map(|row| table(std::slice::from_ref(row))).collect::<String>());
        let states: Vec<_> = history.jobs().iter().map(|job| (job.state(), job.array_tasks)).collect();
        assert_eq!(states, [("COMPLETED", 2), ("PENDING", 2)]);
    }
}

#[test]
fn runs_of_one_id_that_overlap_are_an_array() {
    let longer = row(&[("End", "2024-05-01T10:07:00"), ("Elapsed", "06:00")]);
    let (history, _) = load(table(&[row(&[]), longer, row(&[])]));
    assert_eq!(ids(&history), ["7_0", "7_1", "7_2"]);
}

#[test]
fn a_broken_row_harms_no_neighbour() {
    let sound = |id| row(&[("JobID", id)]);
    for broken in ["8|ann|4", "Total||||||||||||", "sacct: error: lost connection", &(sound("8") + &sound("9"))] {
        for rows in [[sound("1"), broken.into(), sound("2")], [sound("1"), sound("2"), broken.into()]] {
            let (history, report) = load(table(&rows));
            assert_eq!((names(&history), report.lost_rows()), (vec!["md".into(); 2], 1), "{broken}");
        }
    }
}

#[test]
fn a_file_that_is_mostly_unreadable_is_an_error() {
    let message = refusal(table(&[row(&[]), row(&[("Submit", "noon")]), row(&[("Submit", "dusk")])]));
    assert!(message.contains("2 of 3 rows") && message.contains("Submit (lines 3, 4): \"noon\""), "{message}");
}

#[test]
fn a_header_that_changes_is_an_error() {
    let first = table(&[row(&[])]);
    let swapped = first.replace("User|", "Account|").replace("JobName", "User");
    for second in [swapped, first.replace("|JobName", "|Account|JobName"), first.replace("|ReqMem", "")] {
        assert!(refusal(format!("{first}{second}")).contains("line 3 is a header"), "{second}");
    }
}
