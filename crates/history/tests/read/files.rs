//! Files as people save them.

use std::io::Write;

use flate2::write::GzEncoder;
use spredict_history::{Reason, read, read_files, save_sacct, synthetic};

use crate::dialects::{csv, fixed_width, parsable, sacct_json};
use crate::{HEADER, SUBMIT, assert_same_jobs, ids, lines, load, names, refusal, row, table, utc, with_columns};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn untidy_files_hold_the_same_jobs() {
    let clean = parsable(&synthetic(60, 1), "|", false);
    let expected = load(&clean).0;
    let (header, body) = clean.split_once('\n').unwrap();
    let reversed = |line: &str| line.rsplit('|').collect::<Vec<_>>().join("|") + "\n";
    let quoted = |line: &str| format!("\"{}\"\n", line.replace('|', "\",\""));
    let decimal_ids = |line: &str| {
        if line.split('|').next().unwrap().contains('_') { line.into() } else { line.replacen('|', ".0|", 1) }
    };
    let texts = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n  \n"),
        clean.trim_end().into(),
        format!("{header}\n{}", body.replace('\n', "  \n")),
        fixed_width(&expected).trim().into(),
        fixed_width(&expected).replace('\n', "  \n"),
        clean.replace('|', " | "),
        clean.lines().map(reversed).collect(),
        clean.lines().map(quoted).collect(),
        format!("\u{feff}{clean}"),
        format!("{}\n{body}", header.to_uppercase()),
        format!("{}\n{body}", header.replace("Job", "Job ").replace("Req", "req_")),
        format!("Jobs by user, start and state\n\nExported by the help desk\n{clean}"),
        format!("```\n{clean}```\n"),
        format!("sep=;\n{};;;;\n", csv(&expected, ";")),
        format!("{header}\n{}", body.lines().map(decimal_ids).collect::<Vec<String>>().join("\n")),
    ];
    let utf16 =
        "\u{feff}".encode_utf16().chain(csv(&expected, "\t").encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let members = [gzip(format!("{header}\n").as_bytes()), gzip(body.as_bytes())].concat();
    let zstd = zstd::encode_all(clean.as_bytes(), 1).unwrap();
    for text in texts.map(String::into_bytes).into_iter().chain([utf16, members, zstd]) {
        let (history, report) = load(&text);
        assert_eq!(report.warnings().collect::<Vec<_>>(), [""; 0], "{}", String::from_utf8_lossy(&text));
        assert_same_jobs(&history, &expected);
    }
}

#[test]
fn overlapping_files_in_different_formats_merge() {
    let whole = load(parsable(&synthetic(300, 1), "|", false)).0;
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.txt", "b.json", "c.gz", "d.zst"].map(|name| folder.path().join(name));
    std::fs::write(&paths[0], parsable(&whole, "|", false).lines().take(101).collect::<Vec<_>>().join("\n")).unwrap();
    std::fs::write(&paths[1], sacct_json(&whole, true)).unwrap();
    paths[2..].iter().for_each(|path| save_sacct(&whole, path).unwrap());
    let (history, report) = read_files(&paths, &utc()).unwrap();
    assert_same_jobs(&history, &whole);
    let repeats = report.files.iter().map(|file| file.remarks.get(Reason::Repeat).map_or(0, |tally| tally.rows));
    assert_eq!(repeats.collect::<Vec<_>>(), [100, 300, 300, 0]);
}

#[test]
fn missing_columns_are_named_with_the_command_to_run() {
    let message = refusal("JobID    JobName      State \n-------- ------- ---------- \n1           wrap  COMPLETED \n");
    assert!(
        message.contains("missing: User, Submit, Start, End") && message.contains("sacct -a -X -D -P"),
        "{message}"
    );
    let (_, report) = load(table(&[row(&[])]).replace("Timelimit", "Other"));
    assert_eq!(report.files[0].missing_columns, ["Timelimit"]);
}

#[test]
fn any_two_of_start_end_and_elapsed_suffice() {
    let clean = table(&[row(&[])]);
    for column in ["Start", "End", "Elapsed"] {
        assert_same_jobs(&load(clean.replace(column, "Other")).0, &load(&clean).0);
    }
}

#[test]
fn unknown_and_missing_headers_can_be_mapped() {
    let clean = table(&[row(&[])]);
    let foreign = clean.replace("User", "Wer").replace("Submit", "Wann");
    assert!(refusal(&foreign).contains("--columns User=NAME"));
    assert_same_jobs(&read(foreign.as_bytes(), &with_columns("User=wer,Submit=Wann")).unwrap().0, &load(&clean).0);
    let wrong = read(foreign.as_bytes(), &with_columns("User=who")).unwrap_err();
    assert!(wrong.to_string().contains("\"who\", which is not in the header"));

    assert!(refusal(row(&[])).contains("--columns"));
    let header = HEADER.replace('|', ",");
    assert_same_jobs(&read(row(&[]).as_bytes(), &with_columns(&header)).unwrap().0, &load(&clean).0);
    let short = read(row(&[]).as_bytes(), &with_columns("JobID,User")).unwrap_err();
    assert!(short.to_string().contains("lists 2 columns, but the rows have 13"));
}

#[test]
fn a_trace_of_arrivals_and_durations_can_be_mapped() {
    let options = with_columns("Submit,-,JobName,Elapsed,User=,Start=,State=");
    let (history, _) = read(&b"0,j_1,M1,30\n12.5,j_2,R2_1,7\n"[..], &options).unwrap();
    assert_eq!((ids(&history), names(&history)), (vec!["1".into(), "2".into()], vec!["M1".into(), "R2_1".into()]));
    assert_eq!(history.jobs()[1].ran().unwrap().at.0, 19);
}

#[test]
fn a_public_data_set_needs_no_mapping() {
    let (history, report) = load(
        "Eagle\njob_id,user,wallclock_req,processors_req,gpus_req,mem_req,submit_time,start_time,end_time,run_time,state,name\n\
         5,u1,1800.0,36,2,9000.0,2024-05-01 10:00:00,2024-05-01 10:00:01,2024-05-01 10:00:09,8.0,COMPLETED,n1\n",
    );
    let job = history.jobs()[0];
    assert_eq!((job.submitted.0, job.time_limit.unwrap().0, job.end.unwrap().runtime.0), (SUBMIT, 30, 8));
    assert_eq!((job.cpus, job.gpus, job.memory.unwrap().0), (36, 2, 9000));
    assert_eq!(lines(&report, Reason::Heading), [1]);
}

#[test]
fn files_that_are_no_history_say_what_they_are() {
    let whole = gzip(parsable(&synthetic(200, 1), "|", false).as_bytes());
    for (bytes, cause) in [
        (&b"\n \n"[..], "empty"),
        (b"PK\x03\x04", "workbook"),
        (b"\xfd7zXZ", "xz"),
        (b"Dear admin", "begins \"Dear admin\""),
        (br#"{"nodes": []}"#, "no \"jobs\" list"),
        (b"{\"jobs\": [\n{\"job_id\": 1", "line 2: the JSON is cut short"),
        (&whole[..whole.len() / 2], "cut short"),
    ] {
        assert!(refusal(bytes).contains(cause), "{}", refusal(bytes));
    }
}
