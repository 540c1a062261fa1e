//! Where Cargo left what the tests try.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the checkout.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate lies in crates/")
}

/// Such as `target/release`.
pub fn build_dir() -> PathBuf {
    let test = std::env::current_exe().expect("the test knows its own path");
    test.ancestors().nth(2).expect("it lies in deps/ or examples/").to_owned()
}

/// The command. Cargo builds it for the tests of `crates/cli`.
pub fn spredict() -> PathBuf {
    build_dir().join("spredict")
}

/// The shared library. `cargo test` renews only the copy in `deps/`.
pub fn library() -> PathBuf {
    build_dir().join("deps/libspredict.so")
}

/// `scripts/cluster`, without the variables that Cargo or a real Slurm has set.
pub(crate) fn script(command: &str) -> Command {
    let mut script = Command::new(checkout().join("scripts/cluster"));
    let kept = ["PATH", "HOME", "XDG_CACHE_HOME", "http_proxy", "https_proxy"];
    script.env_clear().envs(std::env::vars_os().filter(|(name, _)| kept.iter().any(|kept| name == kept)));
    script.env("LANG", "C.UTF-8").arg(command);
    script
}
