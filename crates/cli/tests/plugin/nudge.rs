//! The priority nudge.

use spredict::controller::admin_comment;
use spredict_testbed::{Cluster, Job, each_release};

use crate::site::{Site, assert_untouched};

/// A minute of age is worth 10, so the largest nudge is 6,000.
const AGE_WEIGHT: &str = "PriorityWeightAge=100800";
const NUDGE: &str = "mode = 'estimate'\nnudge_head_start_minutes = 600\nnudge_short_minutes = 20";

const SCRIPT: &str = r#"
function slurm_job_submit(job, partitions, uid)
    if job.comment == "favoured" then job.site_factor = 50000 end
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid) return slurm.SUCCESS end
"#;

#[test]
fn short_jobs_go_first_on_every_version() {
    each_release(|release| {
        // The one licence makes the jobs run in turn.
        let cluster = Cluster::of(release).cpus(100).conf("Licenses=turn:1").lua(SCRIPT).conf(AGE_WEIGHT);
        let site = Site::start(cluster, NUDGE);
        let alice = site.user("alice");
        let blocker = alice.sbatch(&["-t60", "-Lturn", "--wrap=sleep 1000"]);
        blocker.wait_for_state("RUNNING");
        let queue = |name, comment| {
            alice.sbatch(&["-J", name, "-t60", "-Lturn", "--comment", comment, "--wrap=echo $SLURM_JOB_NAME >>order"])
        };
        let (long, short, doomed) = (queue("long_900", "-"), queue("steady_900", "-"), queue("crash_900", "-"));
        let factors = [&long, &short, &doomed].map(|job| site_factor(&site, job));
        assert!(factors[1..].iter().all(|factor| (2 * factors[0] + 100..=6000).contains(factor)), "{factors:?}");

        let favoured = queue("steady_901", "favoured");
        let change = admin_comment::parse(&favoured.field("AdminComment")).unwrap().site_factor.unwrap();
        assert_eq!((change.was, site_factor(&site, &favoured)), (50_000, change.to));
        assert!((50_100..=56_000).contains(&change.to), "{change:?}");
        favoured.cancel();

        blocker.cancel();
        [&long, &short, &doomed].iter().for_each(|job| job.wait_for_state("COMPLETED"));
        assert_eq!(alice.sh("tail -n 1 order"), "long_900");

        for (line, reason) in [
            ("PriorityMaxAge=10:00:00", "age cannot overtake"),
            ("PriorityType=priority/basic", "PriorityType is not priority/multifactor"),
        ] {
            site.restart_with(line);
            let refused = site.submit("alice", "-J steady_900 -t 60");
            refused.assert_logged(&format!("no nudge: {reason}"));
            assert_untouched(&refused.job, "01:00:00");
        }
    });
}

/// As Slurm counts it.
fn site_factor(site: &Site, job: &Job) -> i32 {
    site.root().run("sprio", &["--noheader", "--format=%S", "--jobs", job.id()]).parse().unwrap()
}
