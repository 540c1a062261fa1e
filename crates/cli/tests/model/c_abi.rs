//! Real C and Python programs against the header and the shared library.

use std::path::Path;
use std::process::Command;

use spredict_testbed::{Run, checkout, library};

use crate::trained;

fn command(folder: &Path, program: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env("LD_LIBRARY_PATH", folder);
    command
}

/// Leaves `./program` in the folder, beside the library under its soname.
fn compile(folder: &Path, source: &str, flags: &[&str]) {
    std::fs::copy(library(), folder.join("libspredict.so.0")).unwrap();
    let mut cc = command(folder, "cc");
    cc.args(["-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-o", "program", "-I"]).arg(checkout().join("include"));
    cc.args(flags).arg(checkout().join(source)).arg("libspredict.so.0").succeed();
}

#[test]
fn every_call_is_clean_under_valgrind() {
    let folder = trained();
    compile(folder.path(), "tests/calls.c", &[]);
    let checks = ["--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=definite,indirect"];
    command(folder.path(), "valgrind").args(checks).args(["./program", "model"]).succeed();
}

#[test]
fn threads_with_small_stacks_are_clean_under_sanitizers() {
    let folder = trained();
    // Position-independent programs can clash with older sanitizers' fixed addresses.
    compile(folder.path(), "tests/threads.c", &["-fsanitize=address,undefined", "-fno-sanitize-recover", "-no-pie"]);
    command(folder.path(), "./program").arg("model").succeed();
}

#[test]
fn the_examples_answer_alike() {
    let (folder, arguments) = (trained(), ["model", "demo", "crash_1", "60"]);
    compile(folder.path(), "examples/predict.c", &[]);
    let in_c = command(folder.path(), "./program").args(arguments).succeed().stdout;
    let in_python =
        command(folder.path(), "python3").arg(checkout().join("examples/predict.py")).args(arguments).succeed().stdout;
    assert!(in_c.contains("similar jobs failed"), "{in_c}");
    assert_eq!(in_c, in_python);
}

#[test]
fn the_library_links_no_cpp_or_openmp() {
    let linked = Command::new("ldd").arg(library()).succeed().stdout;
    assert!(linked.contains("libc.so") && !linked.contains("c++") && !linked.contains("omp"), "{linked}");
}
