//! Past a limit a file is refused without being read to its end, which these inputs do not have.

use std::io::{self, Read};

use spredict_history::limits::MAX_LINE_BYTES;
use spredict_history::{Reason, read};

use crate::files::gzip;
use crate::{HEADER, lines, load, refusal, row, table, utc};

struct Endless<'a> {
    pattern: &'a [u8],
    rest: &'a [u8],
}

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.rest.is_empty() {
            self.rest = self.pattern;
        }
        self.rest.read(buffer)
    }
}

fn refusal_of_endless(start: &str, pattern: &[u8]) -> String {
    let pattern = &pattern.repeat(1000);
    read(start.as_bytes().chain(Endless { pattern, rest: &[] }), &utc()).unwrap_err().to_string()
}

#[test]
fn line_length() {
    assert!(refusal_of_endless("", b"\0").contains("line 1 is longer than the limit of 4 MiB"));
    assert!(refusal_of_endless(&table(&[row(&[])]), b"a").contains("line 3 is longer"));
    let longest = row(&[("JobName", &"n".repeat(MAX_LINE_BYTES - 200))]);
    assert_eq!(load(table(&[longest, row(&[("JobID", "8")])])).0.jobs().len(), 2);
}

#[test]
fn json_depth_and_job_size() {
    assert!(refusal_of_endless("{\"jobs\": ", b"[").contains("nested deeper than the limit of 32"));
    assert!(refusal_of_endless("", b"[").contains("nested deeper"));
    assert!(refusal_of_endless("{\"jobs\": [\n{\"name\": \"", b"a").contains("line 2: a job is larger"));
}

#[test]
fn decompressed_size() {
    let blank_lines = [&[b' '; 4095][..], b"\n"].concat().repeat(4096);
    let frame = zstd::encode_all(&blank_lines[..], 1).unwrap();
    let start = zstd::encode_all(table(&[row(&[])]).as_bytes(), 1).unwrap();
    assert!(refusal([start, frame.repeat(1000)].concat()).contains("expands to more than the limit"));
    assert_eq!(load(gzip(&[table(&[row(&[])]).as_bytes(), &blank_lines].concat())).0.jobs().len(), 1);
}

#[test]
fn unreadable_rows() {
    assert!(refusal_of_endless(&format!("{HEADER}\n"), b"1|2|3\n").contains("rows are unreadable"));
}

#[test]
fn tasks_in_ranges() {
    let huge = row(&[("JobID", "9_[0-4000000,0-4000000]")]);
    assert_eq!(lines(&load(table(&[row(&[]), huge])).1, Reason::TooManyTasks), [3]);
}

#[test]
fn readings_of_a_row() {
    let header = format!("{HEADER}|Comment|Extra|Constraints|StdOut|StdErr");
    let text = format!("{header}\n{0}|||||\n{0}{1}\n", row(&[]), "|a".repeat(5000));
    assert_eq!(lines(&load(text).1, Reason::Ambiguous), [3]);
    let empty_columns = "|".repeat(15_000);
    let wide = table(&[row(&[]), row(&[("JobName", "a|b")])]).replace('\n', &format!("{empty_columns}\n"));
    assert_eq!(lines(&load(wide).1, Reason::Malformed), [3]);
}
