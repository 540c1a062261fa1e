//! `spredict train` and `evaluate`, and their model behind the C ABI.

mod c_abi;
mod commands;

use std::path::Path;
use std::process::Command;

use spredict_history::{synthetic, write_sacct};
use spredict_testbed::Run;
use tempfile::TempDir;

/// A folder with a synthetic `history`.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_sacct(&synthetic(2000, 1), std::fs::File::create(folder.path().join("history")).unwrap()).unwrap();
    folder
}

fn spredict(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(spredict_testbed::spredict());
    command.current_dir(folder).args(arguments.split(' ')).env("TZ", "UTC").env("SLURM_CONF", "/dev/null");
    command
}

/// [`folder`] with a `model` too.
fn trained() -> TempDir {
    let folder = folder();
    spredict(folder.path(), "train history --output model").succeed();
    folder
}
