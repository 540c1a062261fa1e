use std::fs;
use std::process::Command;

use spredict_testbed::{Release, Run, checkout, library, on_release, spredict};

use crate::site::{assert_passes_through, assert_predicts, bare, enable};

const PROGRAM: &str =
    "#include <spredict.h>\nint main(void) { return spredict_abi_version() != SPREDICT_ABI_VERSION; }\n";

/// Arguments for `make`, which takes the build under test as it is.
fn make(goal: &str) -> [String; 5] {
    let built = format!("BUILT={} {}", spredict().display(), library().display());
    [format!("--directory={}", checkout().display()), "--silent".into(), "--old-file=build".into(), built, goal.into()]
}

fn make_staged(goal: &str, stage: &tempfile::TempDir, prefix: &str) -> Command {
    let mut command = Command::new("make");
    command.args(make(goal)).arg(format!("DESTDIR={}", stage.path().display())).arg(format!("PREFIX={prefix}"));
    command
}

#[test]
fn a_staged_installation_is_complete_and_uninstalls() {
    let stage = tempfile::Builder::new().prefix("a stage").tempdir().unwrap();
    let prefix = stage.path().join("opt/spredict");
    let sh = |script: &str| Command::new("bash").args(["-ec", script]).current_dir(&prefix).succeed().stdout;
    make_staged("install", &stage, "/opt/spredict").succeed();

    assert!(sh("readelf -d lib/libspredict.so").contains("[libspredict.so.0]"));
    assert!(sh("man -M share/man spredict-train").contains("--output"));
    assert!(sh("man -M share/man spredict-build-plugin").contains("/opt/spredict/lib/spredict"));
    assert!(sh("cat lib/systemd/system/spredict.service").contains("\nOOMPolicy=continue\n"));
    let complete = ". share/bash-completion/completions/spredict; COMP_WORDS=(spredict tra) COMP_CWORD=1
        _spredict spredict tra spredict; echo ${COMPREPLY[*]}";
    assert_eq!(sh(complete), "train\n");
    assert_eq!(sh("grep -rlIE 'a stage|@[A-Z]+@' . || true"), "", "DESTDIR or a placeholder got into a file");

    fs::write(prefix.join("etc/slurm/spredict.toml"), "# mine").unwrap();
    make_staged("install", &stage, "/opt/spredict").succeed();
    make_staged("uninstall", &stage, "/opt/spredict").succeed();
    assert_eq!(sh("find . ! -type d | sort"), "./etc/default/spredict\n./etc/slurm/spredict.toml\n");
    assert_eq!(sh("cat etc/slurm/spredict.toml"), "# mine");
}

#[test]
fn a_prefix_that_cannot_be_quoted_is_refused() {
    let stage = tempfile::tempdir().unwrap();
    for prefix in ["relative", "/it's", "/two words"] {
        assert!(make_staged("install", &stage, prefix).attempt().stderr.contains("must be an absolute path"));
    }
    assert_eq!(fs::read_dir(&stage).unwrap().count(), 0);
}

#[test]
fn an_installation_links_predicts_and_leaves_a_controller_that_starts() {
    on_release(Release::V24_11, |release| {
        let cluster = bare(release);
        cluster.root().command("make").args(make("install")).succeed();
        let source = cluster.write("program.c", PROGRAM);
        cluster.user("bob").sh(&format!("cc {source} $(pkg-config --cflags --libs spredict) && ./a.out"));

        let build = "/usr/local/sbin/spredict-build-plugin";
        assert!(cluster.user("bob").command(build).arg("--check").attempt().stderr.contains("is missing"));
        cluster.root().run(build, &[]);
        assert!(cluster.user("bob").run(build, &["--check"]).contains(&release.version().to_string()));
        enable(&cluster);
        assert_predicts(&cluster);

        cluster.stop("slurmctld");
        cluster.root().sh("truncate --size 4096 /usr/local/lib/spredict/*/job_submit_spredict.so");
        cluster.start("slurmctld");
        cluster.wait_for_log("slurmctld", "(it is truncated)");
        assert_passes_through(&cluster);

        cluster.root().command("make").args(make("uninstall")).succeed();
        cluster.restart("slurmctld");
        assert_passes_through(&cluster);
    });
}
