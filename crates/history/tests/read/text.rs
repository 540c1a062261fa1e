//! Users' text, which sacct prints unescaped.

use spredict::NameCluster;
use spredict_history::Reason;

use crate::{HEADER, ids, lines, load, names, row, table};

/// A table whose last columns are WorkDir, SubmitLine and JobName, with a plain job before and after.
fn with_submit_line(work_dir: &str, submit_line: &str, name: &str) -> String {
    let job = |id, texts: &str| row(&[("JobID", id), ("JobName", texts)]);
    let odd = format!("{work_dir}|{submit_line}|{name}");
    let rows = [job("1", "/h|sbatch a|a"), job("2", &odd), job("3", "/h|sbatch c|c")];
    table(&rows).replacen("JobName", "WorkDir|SubmitLine|JobName", 1)
}

#[test]
fn a_name_is_read_whole_in_any_column() {
    for name in ["a|b", "a\nb", "a\n\nb|c\nd", "|", "a|5|b", "\"quoted\""] {
        for position in 0..HEADER.split('|').count() {
            let moved = |line: &str, name: &str| {
                let mut values: Vec<_> = line.split('|').collect();
                values.pop();
                values.insert(position, name);
                values.join("|") + "\n"
            };
            let job = |id, name| moved(&row(&[("JobID", id)]), name);
            let text = moved(HEADER, "JobName") + &job("1", "x") + &job("2", name) + &job("3", "y");
            let (history, report) = load(&text);
            let expected = name.trim_matches('"');
            assert_eq!(
                (names(&history), report.lost_rows()),
                (vec!["x".into(), expected.into(), "y".into()], 0),
                "{text}"
            );
        }
    }
}

#[test]
fn the_submit_line_settles_which_reading_is_right() {
    for (work_dir, submit_line, name) in [
        ("/h", "sbatch --wrap zcat x | sort || true", "wrap"),
        ("/h", "sbatch -J p|q --comment=a|b run.sh", "p|q"),
        ("/h|i", "sbatch --job-name=n run.sh", "n"),
        ("/h", "sbatch --wrap a | b\nsleep 5\n\nc", "wrap"),
        ("/h\ni", "a-portal --run\nx", "new\nline"),
    ] {
        let (history, report) = load(with_submit_line(work_dir, submit_line, name));
        let request = history.request(&history.jobs()[1]);
        assert_eq!(
            [request.work_dir, request.submit_line, request.name],
            [work_dir, submit_line, name].map(str::as_bytes)
        );
        assert_eq!((history.jobs().len(), lines(&report, Reason::Rejoined)), (3, vec![3]));
    }
}

#[test]
fn a_row_with_two_readings_is_reported_and_not_guessed() {
    let (history, report) = load(with_submit_line("/h", "sbatch run.sh", "p|q"));
    assert_eq!((ids(&history), lines(&report, Reason::Ambiguous)), (vec!["1".into(), "3".into()], vec![3]));
}

#[test]
fn line_numbers_count_the_lines_inside_names() {
    let (_, report) = load(table(&[row(&[("JobName", "a\nb\nc")]), row(&[("State", "?")])]));
    assert_eq!(lines(&report, Reason::Unreadable(spredict_history::Field::State)), [5]);
}

#[test]
fn names_with_line_breaks_survive_the_ends_of_blocks() {
    let rows: Vec<_> = (1..12_000).map(|id| row(&[("JobID", &id.to_string()), ("JobName", "a\nb|c\nd")])).collect();
    let (history, _) = load(table(&rows).replace('\n', "\r\n"));
    assert_eq!(names(&history), vec!["a\nb|c\nd"; rows.len()]);
}

#[test]
fn bytes_that_are_not_utf8_are_kept() {
    let name = b"gr\xf6\xdfe_1";
    let json = br#"{"jobs": [{"job_id": 1, "state": {"current": "PENDING"}, "time": {"submission": 9}, "name": ""#;
    let in_table = [table(&[row(&[("JobName", "")])]).trim_end().as_bytes(), name].concat();
    for text in [in_table, [json, &name[..], br#""}]}"#].concat()] {
        let (history, _) = load(text);
        let read = history.text(history.jobs()[0].name);
        assert_eq!((read, NameCluster::of(read)), (&name[..], NameCluster::of("größe_2".as_bytes())));
    }
}

#[test]
fn a_stray_quote_swallows_no_rows() {
    let rows =
        [("1", "\"open"), ("2", "plain"), ("3", "shut\" x")].map(|(id, name)| row(&[("JobID", id), ("JobName", name)]));
    assert_eq!(names(&load(table(&rows).replace('|', ",")).0), ["\"open", "plain", "shut\" x"]);
}

#[test]
fn reports_print_no_control_characters() {
    let (_, report) = load(table(&[row(&[]), row(&[("State", "\x1b[2J\u{9b}")])]));
    let warnings: String = report.warnings().collect();
    assert!(warnings.contains("[2J") && !warnings.contains(char::is_control), "{warnings}");
}
