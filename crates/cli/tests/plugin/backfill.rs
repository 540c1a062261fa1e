//! What estimates are for.

use spredict_testbed::{Cluster, Release, on_release, wait_until};

use crate::site::{SOFT_LIMITS, Site};

/// The estimate is a minute, and Slurm looks for jobs past their limit every 30 s.
const OUTRUNS_ITS_ESTIMATE: &str = "sleep 95";

#[test]
fn a_job_that_would_wait_is_backfilled_outruns_its_estimate_and_completes() {
    on_release(Release::Newest, |release| {
        let site = Site::start(Cluster::of(release).conf(SOFT_LIMITS), "mode = 'estimate'\nexclude.users = ['bob']");
        site.remove_conf("JobSubmitPlugins");
        site.restart("slurmctld");
        let (alice, bob) = (site.user("alice"), site.user("bob"));
        let running = bob.sbatch(&["-n3", "-t30", "--wrap", "sleep 1000"]);
        running.wait_for_state("RUNNING");
        let wide = bob.sbatch(&["-n4", "-t30", "--wrap", "true"]);
        let submit = || alice.sbatch(&["-J", "steady_900", "-t60", "--wrap", OUTRUNS_ITS_ESTIMATE]);

        let without = submit();
        wait_until("backfill to plan the job for later", || without.field("StartTime") != "Unknown");
        assert_eq!(without.state(), "PENDING");
        let planned_start = wide.field("StartTime");
        assert!(without.field("StartTime") > planned_start);
        without.cancel();

        site.restart_with("JobSubmitPlugins=spredict");
        let with = submit();
        with.wait_for_state("RUNNING");
        let seen = ["Scheduler", "TimeMin", "TimeLimit"].map(|name| with.field(name));
        assert_eq!(seen, ["Backfill", "00:01:00", "01:00:00"]);
        with.wait_for_state("COMPLETED");
        assert!(with.field("RunTime").as_str() >= "00:01:35");

        wait_until("the wide job to be planned as before", || wide.field("StartTime") == planned_start);
        running.cancel();
        wide.wait_for_state("COMPLETED");
    });
}
