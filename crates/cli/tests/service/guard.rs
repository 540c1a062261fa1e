//! What the guard takes back, and what it leaves alone.

use spredict_testbed::{Release, each_release, on_release, wait_until};

use crate::site::{CONFIG, Site, plain, wait_for_field};

#[test]
fn filled_limits_are_extended_restored_or_left_to_their_users() {
    each_release(|release| {
        // Without accounting, Slurm now and then refuses to move a job.
        let site = Site::start(plain(release).accounting());
        let service = site.serve();
        site.root().run("scontrol", &["create", "PartitionName=debug", "Nodes=ALL", "MaxTime=30"]);
        site.wait_for_fills(true);
        let [running, overwritten, own, moved] = [(); 4].map(|()| site.filled_job());
        let array = site.submit(&["--hold", "--array=1-4"]);
        // With a separator that a name could hold, this would pass for a filled job.
        let forged = site.user("bob").sbatch(&["-Ht1", "--wrap=true", "-J", "x|\nspredict:limit=1,limit_was=99|"]);
        assert_eq!(site.submit(&["--hold", "--signal=USR1@10"]).field("TimeLimit"), "01:00:00");
        wait_until("all to be guarded", || site.json(&["status"])["service"]["guarded_jobs"] == 8);

        site.user("alice").run("scontrol", &["update", &format!("JobId={own}"), "TimeLimit=2"]);
        site.user("alice").run("scontrol", &["update", &format!("JobId={moved}"), "Partition=debug"]);
        site.root().run("scontrol", &["update", &format!("JobId={overwritten}"), r#"AdminComment={"a":"b c"}"#]);
        let task = site.job(format!("{array}_2"));
        site.release(&own);
        for job in [&running, &overwritten, &task] {
            site.release(job);
            wait_until("an extension", || job.field("TimeLimit") != "00:01:00");
            assert!(*job.field("TimeLimit") < *"01:00:00", "it grows in steps");
        }
        assert!(overwritten.field("AdminComment").starts_with(r#"{"a":"b c","spredict":"limit="#));
        assert_eq!(site.job(format!("{array}_3")).field("TimeLimit"), "00:01:00");

        assert_eq!(service.end("TERM"), 0);
        for job in [&running, &overwritten, &task, &site.job(format!("{array}_3"))] {
            assert_eq!(job.field("TimeLimit"), "01:00:00", "{}", job.show());
        }
        assert_eq!([&own, &moved, &forged].map(|job| job.field("TimeLimit")), ["00:02:00", "00:30:00", "00:01:00"]);
        assert_eq!([&running, &overwritten].map(|job| job.field("AdminComment")), ["", r#"{"a":"b c"}"#]);
        assert_eq!(site.submit(&["--hold"]).field("TimeLimit"), "01:00:00", "nothing is filled without the guard");
        let limits = site.journal(|event| (event.job.to_string(), event.request.time_limit.map(|limit| limit.0)));
        let recorded =
            Vec::from_iter(limits.iter().filter(|(job, _)| job == overwritten.id()).map(|(_, limit)| *limit));
        assert!(!recorded.is_empty() && recorded.iter().all(|&limit| limit == Some(60)), "{limits:?}");
    });
}

#[test]
fn a_new_reservation_or_the_loss_of_the_soft_flag_takes_back_what_they_make_harmful() {
    on_release(Release::Newest, |release| {
        let site = Site::start(plain(release).conf("SchedulerParameters=bf_interval=1,time_min_as_soft_limit"));
        site.serve();
        let (filled, long, short) = (site.filled_job(), site.submit(&["-Ht60"]), site.submit(&["-Ht10"]));
        assert_eq!([&long, &short].map(|job| job.field("TimeMin")), ["00:01:00"; 2]);

        let reservation = ["StartTime=now+40minutes", "Duration=10", "Nodes=ALL", "Users=root", "Flags=MAINT"];
        site.root().run("scontrol", &[&["create", "reservation"], &reservation[..]].concat());
        wait_for_field(&filled, "TimeLimit", "01:00:00");
        wait_for_field(&long, "TimeMin", "N/A");
        assert_eq!(short.field("TimeMin"), "00:01:00");
        site.wait_for_fills(false);

        site.set_conf("SchedulerParameters=bf_interval=1");
        site.reconfigure();
        wait_for_field(&short, "TimeMin", "N/A");
        assert_eq!([&long, &short].map(|job| job.field("TimeLimit")), ["01:00:00", "00:10:00"]);
    });
}

#[test]
fn off_undoes_everything_without_the_service_and_on_resumes() {
    on_release(Release::Newest, |release| {
        let cluster = plain(release).conf("SchedulerParameters=bf_interval=1,time_min_as_soft_limit");
        let site = Site::start(cluster.conf("PriorityWeightAge=100000").conf("PriorityMaxAge=1-0"));
        site.write("etc/spredict.toml", format!("nudge_head_start_minutes = 60\n{CONFIG}"));
        let service = site.serve();
        let running = site.filled_job();
        site.release(&running);
        site.root().run("scontrol", &["update", "PartitionName=main", "State=DOWN"]);
        let waiting = site.submit(&["-t60"]);
        let site_factor = || site.root().run("sprio", &["-h", "-j", waiting.id(), "-o", "%S"]);
        assert_ne!(site_factor(), "0");
        let own_time_min = site.submit(&["-Ht60", "--time-min=20"]);
        let comment = waiting.field("AdminComment");
        assert!(comment.contains("time_min=1") && comment.contains("site_factor="), "{comment}");
        service.end("KILL");

        let undone = site.json(&["off"]);
        assert_eq!([&undone["limits_restored"], &undone["estimates_withdrawn"], &undone["nudges_undone"]], [1, 1, 3]);
        assert_eq!(running.field("TimeLimit"), "01:00:00");
        assert_eq!([&waiting, &own_time_min].map(|job| job.field("TimeMin")), ["N/A", "00:20:00"]);
        assert_eq!(site_factor(), "0");
        site.spawn_service("service");
        let untouched = site.submit(&["--hold"]);
        assert_eq!([&running, &waiting, &untouched].map(|job| job.field("AdminComment")), [""; 3]);
        assert_eq!(site.json(&["status"])["off"], true);

        site.json(&["on"]);
        site.wait_for_fills(true);
    });
}
