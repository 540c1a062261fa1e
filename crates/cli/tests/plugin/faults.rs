//! Whatever is missing or bad, slurmctld runs, says so once, and takes jobs as they are.

use std::fs;
use std::process::Command;

use spredict_testbed::{Cluster, Run, each_release};

use crate::model;
use crate::site::{MODEL, SOFT_LIMITS, Site, assert_untouched};

const FILL: &str = "mode = 'fill'\nfill_without_guard = true";
const LIBRARY: &str = "lib/libspredict.so.0";

#[test]
fn jobs_pass_through_untouched() {
    each_release(|release| {
        let site = Site::start(Cluster::of(release).conf(SOFT_LIMITS), FILL);
        let remove = |path| fs::remove_file(site.path(path)).unwrap();
        let is_working = || assert_ne!(site.submit("alice", "-J steady_900").job.field("TimeLimit"), "12:00:00");
        is_working();

        passes_through(&site, "line 1: unknown variant `fil`", || {
            drop(site.write("etc/spredict.toml", "mode = 'fil'"))
        });
        passes_through(&site, "spredict.toml: No such file", || remove("etc/spredict.toml"));
        site.configure(FILL);
        passes_through(&site, "not a facts file", || drop(site.write("state/spredict/facts.json", "{")));
        site.refresh_facts();
        let whole = fs::read(site.path(MODEL)).unwrap();
        passes_through(&site, "truncated", || drop(site.write(MODEL, &whole[..whole.len() / 2])));
        passes_through(&site, "model: No such file", || remove(MODEL));
        site.expect_log("loaded the model", || model::save(&site.path(MODEL), Some(site.slurm().uid())));
        is_working();

        let restart_after = |spoil: &dyn Fn()| {
            site.stop("slurmctld");
            spoil();
            site.start("slurmctld");
        };
        let library = fs::read(site.path(LIBRARY)).unwrap();
        passes_through(&site, "cannot open shared object", || restart_after(&|| remove(LIBRARY)));
        passes_through(&site, "(it is truncated)", || restart_after(&|| drop(site.write(LIBRARY, &library[..8192]))));
        passes_through(&site, "file too short", || restart_after(&|| drop(site.write(LIBRARY, "junk"))));
        passes_through(&site, "another ABI version", || restart_after(&|| build_library(&site, "0")));
        let partial = spredict::ffi::ABI_VERSION.to_string();
        passes_through(&site, "undefined symbol", || restart_after(&|| build_library(&site, &partial)));
    });
}

#[track_caller]
fn passes_through(site: &Site, complaint: &str, spoil: impl FnOnce()) {
    site.expect_log(complaint, spoil);
    let logged = site.count_in_log("spredict: ");
    for _ in 0..2 {
        let (job, message) = site.hold("alice", "-J steady_900");
        assert_untouched(&job, "12:00:00");
        assert_eq!(message, "");
        site.user("alice").run("scontrol", &["update", &format!("JobId={job}"), "TimeLimit=5"]);
    }
    assert_eq!(site.count_in_log("spredict: "), logged, "it went on complaining after {complaint:?}");
}

/// One that has nothing but an ABI version.
fn build_library(site: &Site, version: &str) {
    let source = site.write("stub.c", format!("unsigned spredict_abi_version(void) {{ return {version}; }}"));
    Command::new("cc").args(["-shared", "-fPIC", &source, "-o"]).arg(site.path(LIBRARY)).succeed();
}
