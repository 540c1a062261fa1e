//! `spredict simulate`, `tune` and `report`.

mod real_cluster;
mod report;
mod simulate;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use spredict_history::{synthetic, write_sacct};
use spredict_testbed::{Run, spredict};

/// A synthetic history as `sacct` text, after `edit`.
fn history_in(folder: &Path, jobs: usize, edit: impl Fn(String) -> String) -> PathBuf {
    let mut text = Vec::new();
    write_sacct(&synthetic(jobs, 1), &mut text).unwrap();
    let path = folder.join("history.sacct");
    std::fs::write(&path, edit(String::from_utf8(text).unwrap())).unwrap();
    path
}

fn command(name: &str, history: &Path, options: &[&str]) -> Command {
    let mut command = Command::new(spredict());
    command.arg(name).arg(history).args(options);
    command
}

fn json(name: &str, history: &Path, options: &[&str]) -> Value {
    serde_json::from_str(&command(name, history, options).arg("--json").succeed().stdout).unwrap()
}
