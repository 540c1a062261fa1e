use std::process::Command;

use spredict_testbed::{Release, Run, build_dir, on_release};

/// `cargo test` builds the example, unless it is told to build only some tests.
#[test]
fn the_demo_shows_a_filled_limit_an_estimate_and_a_flagged_job() {
    on_release(Release::Newest, |_| {
        let shown = Command::new(build_dir().join("examples/demo")).env_remove("SPREDICT_SLURM").succeed().stdout;
        for expected in ["limit_was=", "Scheduler=Backfill", "this job is likely to fail", "CORE-HOURS"] {
            assert!(shown.contains(expected), "{expected} is not in:\n{shown}");
        }
    });
}
