//! The published methods, from training to the C calls, and the commands around them.

mod learning;
mod names;
mod serving;
mod site;
mod studies;

use std::ffi::OsStr;
use std::process::{Command, Output};

use serde_json::Value;

fn run(arguments: &[&dyn AsRef<OsStr>]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_spredict")).args(arguments).env("TZ", "UTC").output().unwrap()
}

#[track_caller]
fn printed(arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn json(arguments: &[&dyn AsRef<OsStr>]) -> Value {
    serde_json::from_str(&printed(&[arguments, &[&"--json"]].concat())).unwrap()
}

#[track_caller]
fn refusal(arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = run(arguments);
    assert!(!output.status.success() && output.stdout.is_empty());
    String::from_utf8(output.stderr).unwrap()
}
