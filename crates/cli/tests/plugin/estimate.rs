//! `time_min` is set only where it is harmless.

use spredict_testbed::{Cluster, Release, Run, Version, each_release, on_release, wait_until};

use crate::site::{SOFT_LIMITS, Site, assert_untouched};

const ESTIMATE: &str = "mode = 'estimate'";
const STEADY: &str = "-J steady_900 -t 60";

#[test]
fn older_versions_keep_their_time_min_and_still_advise() {
    each_release(|release| {
        let site = Site::start(Cluster::of(release).conf(SOFT_LIMITS), ESTIMATE);
        if release.version() < Version(25, 5, 4) {
            let submitted = site.submit("alice", STEADY);
            submitted.assert_logged("no estimate: Slurm is older than 25.05.4");
            assert_untouched(&submitted.job, "01:00:00");
            let own = site.submit("alice", "-J steady_900 -t 60 --time-min 10").job;
            site.user("alice").run("scontrol", &["update", &format!("JobId={own}"), "TimeLimit=30"]);
            assert_eq!(own.field("TimeMin"), "00:10:00");
        }
        users_get_one_line_when_there_is_something_to_do(&site);
    });
}

fn users_get_one_line_when_there_is_something_to_do(site: &Site) {
    for (options, expected) in [
        ("-J crash_900 -t 60", "likely to fail: 10 of the last 10 similar jobs failed"),
        ("-J overrun_900 -t 60", "likely to hit its limit of 01:00:00"),
        ("-J long_900 -t 60 --time-min 5 --deadline now+53minutes", "likely to miss its deadline"),
    ] {
        let submitted = site.submit("alice", options);
        assert!(
            submitted.message.contains(expected) && submitted.message.lines().count() == 1,
            "{}",
            submitted.message
        );
        assert!(!submitted.job.field("AdminComment").contains("fail"));
    }
    for options in [STEADY, "-J long_900 -t 60 --time-min 5 --deadline now+58minutes", "-Q -J crash_900 -t 60"] {
        assert_eq!(site.submit("alice", options).message, "");
    }
}

#[test]
fn every_harmful_case_is_skipped_or_handled() {
    on_release(Release::Newest, |release| {
        let cluster = Cluster::of(release)
            .accounting()
            .nodes(2)
            .conf(SOFT_LIMITS)
            .conf("AccountingStorageEnforce=limits")
            .conf("ScronParameters=enable")
            .conf("PartitionName=main Nodes=node1 Default=YES DefaultTime=12:00:00 MaxTime=2-0")
            .conf("PartitionName=short Nodes=node2 DefaultTime=1 MaxTime=30")
            .conf("PartitionName=open Nodes=node2");
        let site = Site::start(cluster, ESTIMATE);
        site.root().sh("add() { sacctmgr -i add \"$@\"; }
            add qos walled MaxWall=30; add qos metered GrpTRESRunMins=cpu=30; add qos free Flags=NoReserve; add qos plain
            add account parent GrpTRESMins=cpu=30; add account child parent=parent; add account other
            add user alice account=child,other; sacctmgr -i modify user alice set qos+=walled,metered,free,plain");
        site.refresh_facts();
        harmless_jobs_are_estimated(&site);
        harmful_jobs_are_skipped(&site);
        an_update_clears_the_estimate(&site);
        a_users_own_time_min_is_cleared_unless_allowed(&site);
        reservations_are_kept_clear(&site);
        a_lowered_default_time_gets_no_job_rejected(&site);
        estimates_are_still_cleared_after_the_configuration_changes(&site);
        the_scheduler_must_honour_soft_limits(&site);
    });
}

#[track_caller]
fn assert_skipped(site: &Site, options: &str, reason: &str) {
    let submitted = site.submit("alice", options);
    submitted.assert_logged(&format!("no estimate: {reason}"));
    assert_eq!([submitted.job.field("TimeMin"), submitted.job.field("AdminComment")], ["N/A", ""], "{options}");
}

fn harmless_jobs_are_estimated(site: &Site) {
    for options in [STEADY, "-J steady_900", "-J steady_900 -t 60 -a 1-3", "-J steady_900 -t 60 -p main,open -A OTHER"]
    {
        let job = site.submit("alice", options).job;
        assert_eq!(
            [job.field("TimeMin"), job.field("AdminComment")],
            ["00:01:00", "spredict:time_min=1,time_min_was=0"]
        );
    }
}

fn harmful_jobs_are_skipped(site: &Site) {
    for (options, reason) in [
        ("-t 60 : -t 60", "the job is heterogeneous"),
        ("-p open", "the job has no limit"),
        ("-p open -t 0", "the job has no limit"),
        ("-t 1", "the prediction is not short enough"),
        ("-p short", "the prediction is not short enough"),
        ("-t 60 -p short", "the limit exceeds MaxTime"),
        ("-t 60 -p main,short", "the limit exceeds MaxTime"),
        ("-t 60 -q walled", "the limit exceeds MaxTime or MaxWall"),
        ("-t 60 -q metered", "a limit on TRES-minutes"),
        ("-t 60 -A child", "a limit on TRES-minutes"),
        ("-t 60 -q free", "the QOS has the NoReserve flag"),
        ("-t 60 --deadline now+1day", "the job has a deadline"),
    ] {
        assert_skipped(site, &format!("-J steady_900 {options}"), reason);
    }
    let (_, line) =
        site.logged(|| site.user("alice").sh("printf '#SCRON -J steady_900 -t 60\\n@yearly true\\n' | scrontab -"));
    assert!(line.contains("no estimate: the job is from scrontab"), "{line}");
}

fn an_update_clears_the_estimate(site: &Site) {
    let time_min_after = |update: &str| {
        let job = site.submit("alice", STEADY).job;
        let user = if update.starts_with("Deadline") { "root" } else { "alice" };
        site.user(user).run("scontrol", &["update", &format!("JobId={job}"), update]);
        job.field("TimeMin")
    };
    assert_eq!(time_min_after("Comment=hello"), "00:01:00");
    site.root().sh("scontrol create reservation Reservation=own Start=now+1day Duration=120 Users=alice Nodes=node1");
    for update in
        ["TimeLimit=30", "Partition=short", "QOS=plain", "Account=other", "Reservation=own", "Deadline=now+2days"]
    {
        assert_eq!(time_min_after(update), "N/A", "{update}");
    }
    site.root().sh("scancel --reservation own; until scontrol delete Reservation=own; do sleep 1; done");

    let long = site.submit("alice", "-J long_900 -t 60").job;
    assert!(long.field("TimeMin").as_str() > "00:40:00" && long.field("TimeMin") != "N/A");
    site.user("alice").run("scontrol", &["update", &format!("JobId={long}"), "TimeLimit=10"]);
    assert_eq!([long.field("TimeLimit"), long.field("TimeMin")], ["00:10:00", "N/A"]);
}

fn a_users_own_time_min_is_cleared_unless_allowed(site: &Site) {
    let (job, message) = site.user("alice").sbatch_with_message(&["-pshort", "-t60", "--time-min=5", "--wrap=true"]);
    assert!(message.contains("--time-min was cleared"), "{message}");
    assert_eq!(job.field("AdminComment"), "spredict:time_min=0,time_min_was=5");
    let update =
        site.user("alice").command("scontrol").args(["update", &format!("JobId={job}"), "TimeMin=5"]).attempt();
    assert_eq!(job.field("TimeMin"), "N/A", "{update:?}");
    wait_until("MaxTime to hold the job back", || job.field("Reason") == "PartitionTimeLimit");

    site.configure("mode = 'estimate'\nallow_user_time_min = true");
    let allowed = site.submit("alice", "-J steady_900 -t 60 --time-min 5");
    assert_eq!([allowed.job.field("TimeMin"), allowed.message], ["00:05:00", ""]);
    site.configure(ESTIMATE);
}

fn reservations_are_kept_clear(site: &Site) {
    let with_reservation = |settings: &str, check: &dyn Fn()| {
        site.root().sh(&format!("scontrol create reservation Reservation=r Duration=30 {settings}"));
        site.refresh_facts();
        check();
        site.root().sh("scancel --reservation r; until scontrol delete Reservation=r; do sleep 1; done");
    };
    let reason = "the job could meet a reservation";
    with_reservation("Start=now+30minutes Users=root Nodes=node1 Flags=MAINT", &|| {
        assert_skipped(site, STEADY, reason);
        assert_eq!(site.submit("alice", "-J steady_900 -t 60 -p open").job.field("TimeMin"), "00:01:00");
    });
    with_reservation("Start=now Users=alice Nodes=node1 Flags=MAGNETIC", &|| assert_skipped(site, STEADY, reason));
    with_reservation("Start=now Users=alice Nodes=node1", &|| {
        assert_skipped(site, "-J steady_900 -t 60 --reservation r", reason);
    });
    site.refresh_facts();
}

fn a_lowered_default_time_gets_no_job_rejected(site: &Site) {
    site.user("alice").sbatch(&["-t1", "--wrap=true"]).wait_for_state("COMPLETED");
    assert_ne!(site.submit("alice", "-J long_900").job.field("TimeMin"), "N/A", "scheduling outdated the facts");
    site.root().run("scontrol", &["update", "PartitionName=main", "DefaultTime=10"]);
    assert_skipped(site, "-J long_900", "a partition has changed");
    assert_eq!(site.submit("alice", STEADY).job.field("TimeMin"), "00:01:00");
    site.refresh_facts();
    assert_eq!(site.submit("alice", "-J steady_900").job.field("TimeMin"), "00:01:00");
}

fn estimates_are_still_cleared_after_the_configuration_changes(site: &Site) {
    for (config, news) in [("mode = 'watch'", "loaded the configuration"), ("mode = 'estimat'", "unknown variant")] {
        let job = site.submit("alice", STEADY).job;
        site.expect_log(news, || drop(site.write("etc/spredict.toml", config)));
        assert_eq!(job.field("TimeMin"), "00:01:00");
        site.user("alice").run("scontrol", &["update", &format!("JobId={job}"), "Partition=short"]);
        assert_eq!(job.field("TimeMin"), "N/A", "{config}");
        site.configure(ESTIMATE);
    }
}

fn the_scheduler_must_honour_soft_limits(site: &Site) {
    site.root().sh("scancel --user alice --cron");
    site.restart_with("SchedulerParameters=bf_interval=1");
    assert_skipped(site, STEADY, "SchedulerParameters lacks time_min_as_soft_limit");
    site.set_conf(SOFT_LIMITS);
    site.set_conf("SelectTypeParameters=CR_Memory");
    site.restart_with("SelectType=select/linear");
    assert_skipped(site, STEADY, "SelectType is not select/cons_tres");
}
