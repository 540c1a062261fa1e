//! Filling the limit of a job that came without one.

use spredict::Minutes;
use spredict::controller::{Facts, TimeLimit, admin_comment};
use spredict_testbed::{Cluster, Run, Version, each_release, wait_for};

use crate::site::{Site, assert_untouched, value};

const UNGUARDED: &str = "mode = 'fill'\nfill_without_guard = true\nfill_min_minutes = 1";

#[test]
fn fills_only_where_the_original_limit_is_known_and_clear() {
    each_release(|release| {
        let cluster = Cluster::of(release)
            .accounting()
            .conf("AccountingStorageEnforce=limits")
            .conf("ScronParameters=enable")
            .conf("PartitionName=main Nodes=ALL Default=YES DefaultTime=12:00:00 MaxTime=2-0")
            .conf("PartitionName=capped Nodes=ALL MaxTime=4:00:00");
        let site = Site::start(cluster, "mode = 'fill'");
        site.root().sh("sacctmgr -i add qos hour MaxWall=60; sacctmgr -i add qos graced GraceTime=600
            sacctmgr -i modify user alice set qos+=hour,graced");
        site.refresh_facts();
        assert_skipped(&site, "", "the service is not guarding limits", "12:00:00");
        site.configure(UNGUARDED);
        the_safe_limit_is_set_and_the_original_recorded(&site);
        the_original_is_the_limit_that_slurm_gives(&site);
        other_jobs_keep_their_limit(&site);
        overrides_exclusions_and_the_off_switch_hold(&site);
        facts_must_be_fresh_and_clear(&site);
    });
}

#[track_caller]
fn assert_skipped(site: &Site, options: &str, reason: &str, limit: &str) {
    let submitted = site.submit("alice", &format!("-J steady_900 {options}"));
    submitted.assert_logged(&format!("no fill: {reason}"));
    assert_untouched(&submitted.job, limit);
}

fn the_safe_limit_is_set_and_the_original_recorded(site: &Site) {
    let ((job, message), line) =
        site.logged(|| site.user("alice").sbatch_with_message(&["-Jsteady_900", "--wrap=true"]));
    let safe = Minutes(value(&line, "limit_s").parse::<u32>().unwrap().div_ceil(60));
    assert!(safe < Minutes(720), "{line}");
    assert_eq!(job.field("TimeLimit"), safe.to_string());
    assert!(message.contains(&format!("time limit set to {safe}")) && message.lines().count() == 1, "{message}");
    job.wait_for_state("COMPLETED");
    let recorded = wait_for("accounting", || Some(job.sacct("AdminComment")).filter(|comment| !comment.is_empty()));
    assert_eq!(recorded, format!("spredict:limit={},limit_was=720", safe.0));
}

fn the_original_is_the_limit_that_slurm_gives(site: &Site) {
    for options in ["-p capped", "-p capped -q hour"] {
        let filled = site.submit("alice", &format!("-J steady_900 {options}")).job;
        let original = admin_comment::parse(&filled.field("AdminComment")).unwrap().limit.unwrap().was;
        let unknown_name = site.submit("alice", &format!("-J unheard-of {options}"));
        unknown_name.assert_logged("no fill: too few similar jobs");
        site.user("alice").run("scontrol", &["release", unknown_name.job.id()]);
        unknown_name.job.wait_for_state("COMPLETED");
        assert_eq!(unknown_name.job.field("TimeLimit").parse::<TimeLimit>(), Ok(original), "{options}");
    }
}

fn other_jobs_keep_their_limit(site: &Site) {
    for (options, reason) in [
        ("-t 720", "the user gave a limit"),
        ("--signal USR1@60", "the job uses --signal"),
        ("--deadline now+1day", "the job has a deadline"),
        (": -n 1", "the job is heterogeneous"),
        ("-q graced", "the partition or QOS has a GraceTime"),
        ("-q hour", "the limit exceeds MaxTime or MaxWall"),
    ] {
        assert_skipped(site, options, reason, "12:00:00");
    }
    let interactive = ["salloc -J steady_900 true", "srun -J steady_900 true"].map(|it| (it, "the job is interactive"));
    let cron = ("printf '#SCRON -J steady_900\\n@yearly true\\n' | scrontab -", "the job is from scrontab");
    // Debian's 22.05 ships no scrontab.
    let cron = (site.release().version() >= Version(23, 2, 0)).then_some(cron);
    for (command, reason) in interactive.into_iter().chain(cron) {
        let (_, line) = site.logged(|| site.user("alice").sh(command));
        assert!(line.contains(&format!("no fill: {reason}")) && !line.contains("; set "), "{line}");
    }
}

fn overrides_exclusions_and_the_off_switch_hold(site: &Site) {
    for exclusion in ["users = ['alice']", "accounts = ['science']", "qos = ['normal']"] {
        site.configure(&format!("{UNGUARDED}\n[exclude]\n{exclusion}"));
        assert_skipped(site, "", "the user, account or QOS is excluded", "12:00:00");
    }
    site.configure(&format!("{UNGUARDED}\n[partition.main]\nmode = 'watch'"));
    assert_untouched(&site.submit("alice", "-J steady_900").job, "12:00:00");
    site.submit("alice", "-J steady_900 -p capped").assert_logged("limit_was=240");

    site.write("state/spredict/off", "");
    site.configure(UNGUARDED);
    assert_skipped(site, "", "`spredict off` is in force", "12:00:00");
    site.expect_log("switched on", || drop(site.root().command("rm").arg(site.path("state/spredict/off")).succeed()));
}

fn facts_must_be_fresh_and_clear(site: &Site) {
    let path = site.path("state/spredict/facts.json");
    let mut facts = Facts::load(&path).unwrap();
    facts.gathered = facts.gathered.minus(Minutes(11).seconds());
    facts.save(&path, Some(site.slurm().uid())).unwrap();
    site.configure(UNGUARDED);
    assert_skipped(site, "", "the cluster facts are stale", "12:00:00");

    site.root().sh("scontrol create reservation Start=now+11hours Duration=30 Users=root Nodes=ALL Flags=MAINT");
    site.refresh_facts();
    assert_skipped(site, "", "the job could meet a reservation", "12:00:00");
}
