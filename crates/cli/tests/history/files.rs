//! The commands, on files.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};
use spredict_testbed::Run;
use tempfile::TempDir;

/// A folder with a synthetic history in `jobs.txt`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("jobs.txt", &folder.spredict("synthetic --jobs 400").succeed().stdout);
        folder
    }

    fn spredict(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_spredict"));
        command.args(arguments.split(' ')).current_dir(&self.0).env("TZ", "UTC");
        command
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }
}

#[test]
fn history_says_what_was_read_and_what_was_not() {
    let folder = Folder::new();
    folder.write("more.txt", &(folder.read("jobs.txt") + "9999|cut|short\n"));
    let text = folder.spredict("history more.txt").succeed().stdout;
    assert!(text.contains("Jobs           400 ") && text.contains("skipped 1 row: fields missing"), "{text}");

    let input = File::open(folder.0.path().join("more.txt")).unwrap();
    let summary: Value =
        serde_json::from_str(&folder.spredict("history --json - jobs.txt").stdin(input).succeed().stdout).unwrap();
    assert_eq!((&summary["jobs"], &summary["lost_rows"]), (&json!(400), &json!(1)));
    assert_eq!(summary["files"][0]["remarks"][0]["lines"], json!([402]));
    assert_eq!(summary["states"].as_object().unwrap().values().filter_map(Value::as_u64).sum::<u64>(), 400);

    assert!(folder.spredict("export more.txt").succeed().stderr.contains("more.txt: skipped 1 row"));
}

#[test]
fn export_writes_a_private_file_that_reads_back() {
    let folder = Folder::new();
    folder.spredict("export jobs.txt -o copy.zst").succeed();
    assert_eq!(folder.0.path().join("copy.zst").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(folder.spredict("export copy.zst").succeed().stdout, folder.read("jobs.txt"));
}

#[test]
fn a_full_standard_error_changes_no_outcome() {
    let folder = Folder::new();
    folder.write("more.txt", &(folder.read("jobs.txt") + "9999|cut|short\n"));
    for (arguments, code) in [("synthetic --jobs 5", 0), ("export more.txt -o copy", 0), ("history absent.txt", 1)] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_eq!(folder.spredict(arguments).stderr(full).output().unwrap().status.code(), Some(code), "{arguments}");
    }
}

#[test]
fn pseudonyms_follow_the_key() {
    let folder = Folder::new();
    folder.write("key", "0123456789abcdef");
    let export = |options| folder.spredict(&format!("export jobs.txt --pseudonymise{options}")).succeed().stdout;
    assert_eq!(export(" --key-file key"), export(" --key-file key"));
    assert!(export("") != export("") && !export("").contains("demo"));
}

#[test]
fn mistakes_are_explained_and_lose_nothing() {
    let folder = Folder::new();
    let jobs = folder.read("jobs.txt");
    folder.write("header.txt", jobs.lines().next().unwrap());
    folder.write("key", "short");
    for (arguments, cause) in [
        ("history absent.txt", "absent.txt: No such file"),
        ("history header.txt", "no jobs in header.txt"),
        ("history jobs.txt --timezone Mars", "not a known time zone"),
        ("history jobs.txt --columns Colour=x", "the fields are JobID"),
        ("history --since 2024-02-02 --until 2024-01-01", "--since lies after"),
        ("history", "asking sacct failed: cannot run sacct"),
        ("export jobs.txt -o jobs.txt", "also an input"),
        ("export jobs.txt -o -", "not standard output"),
        ("export header.txt -o jobs.txt", "no jobs"),
        ("export jobs.txt --pseudonymise --key-file key", "fewer than 16 bytes"),
    ] {
        let output = folder.spredict(arguments).env("PATH", folder.0.path()).attempt();
        assert!(!output.status.success() && output.stderr.contains(cause), "{arguments}: {}", output.stderr);
    }
    assert_eq!(folder.read("jobs.txt"), jobs);
}
