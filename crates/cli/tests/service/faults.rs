//! Through each fault a job runs past its filled limit and completes, and new jobs are accepted.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use spredict::live::journal::Segment;
use spredict_testbed::{Job, Release, Run, on_release, wait_until};

use crate::site::{CONFIG, MODEL, Site, plain, wait_for_field};

fn short_job(site: &Site) -> Job<'_> {
    site.user("bob").sbatch(&["-t", "5", "--mem=10", "--wrap", "true"])
}

pub fn the_service_is_killed_again_and_again() {
    on_release(Release::V24_11, |release| {
        let site = Site::start(plain(release).accounting());
        let mut service = site.serve();
        let job = site.filled_job();
        service.end("KILL");
        site.release(&job);
        for round in 0..30 {
            service = site.spawn_service("service");
            short_job(&site);
            sleep(Duration::from_millis(round * 379 % 1500));
            assert_eq!(service.end("KILL"), 137);
        }
        site.spawn_service("service");
        site.outlast(&job);
        site.journal_must_match_accounting();
    });
}

pub fn two_services_run_at_once() {
    on_release(Release::V22_05, |release| {
        let site = Site::start(plain(release).accounting());
        let (first, second) = (site.serve(), site.spawn_service("second"));
        site.wait_for_log("second", "standing by");
        let job = site.filled_job();
        site.release(&job);
        site.wait_for_log("service", &format!("updated JobId={job} "));
        site.journal_must_have(&short_job(&site));
        assert!(!second.log().contains("serving"), "{}", second.log());
        first.end("KILL");
        site.outlast(&job);
        assert!(second.log().contains("serving"), "{}", second.log());
        site.journal_must_match_accounting();
    });
}

pub fn slurmdbd_hangs_and_goes_down() {
    on_release(Release::Newest, |release| {
        let site = Site::start(plain(release).accounting());
        site.serve();
        let (first, second) = (site.filled_job(), site.filled_job());
        site.signal("slurmdbd", "STOP");
        site.release(&first);
        short_job(&site).wait_for_state("COMPLETED");
        wait_until("an extension while slurmdbd hangs", || first.field("TimeLimit") != "00:01:00");
        site.signal("slurmdbd", "KILL");
        site.release(&second);
        short_job(&site).wait_for_state("COMPLETED");
        site.wait_for_log("service", "history: ");
        site.outlast(&first);
        site.outlast(&second);
        site.start("slurmdbd");
        site.journal_must_have(&second);
        site.journal_must_match_accounting();
    });
}

pub fn slurmctld_is_restarted_and_reconfigured() {
    on_release(Release::Newest, |release| {
        let site = Site::start(plain(release).accounting());
        site.serve();
        let job = site.filled_job();
        site.reconfigure();
        site.wait_for_fills(true);
        site.restart("slurmctld");
        site.release(&job);
        site.stop("slurmctld");
        site.wait_for_log("service", "guard: ");
        site.start("slurmctld");
        site.wait_for_fills(true);
        short_job(&site).wait_for_state("COMPLETED");
        site.outlast(&job);
        site.journal_must_match_accounting();
    });
}

pub fn every_file_is_spoilt() {
    on_release(Release::V24_11, |release| {
        let site = Site::start(plain(release).accounting());
        let mut service = site.serve();
        let job = site.filled_job();
        site.journal_must_have(&short_job(&site));
        let truncate = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2);
        let corrupt = |bytes: &mut Vec<u8>| bytes.iter_mut().skip(20).step_by(7).for_each(|byte| *byte ^= 0x55);
        for spoil in [truncate, corrupt] {
            service.end("KILL");
            let segments = Segment::list(&site.state("journal")).unwrap();
            let files =
                ["model", "facts.json", "ledger.json", "heartbeat.json", "activity.json"].map(|it| site.state(it));
            for file in files.into_iter().chain(segments.iter().map(|segment| segment.path(&site.state("journal")))) {
                let mut bytes = fs::read(&file).unwrap();
                spoil(&mut bytes);
                fs::write(file, bytes).unwrap();
            }
            site.wait_for_fills(false);
            assert_eq!(site.submit(&["--hold"]).field("TimeLimit"), "01:00:00");
            service = site.spawn_service("service");
            if job.state() == "PENDING" {
                site.release(&job);
            }
            site.journal_must_have(&short_job(&site));
            site.install(&MODEL);
            site.wait_for_fills(true);
        }
        let elsewhere = site.path("deleted");
        fs::rename(site.path("state/spredict"), &elsewhere).and_then(|()| fs::remove_dir_all(elsewhere)).unwrap();
        short_job(&site).wait_for_state("COMPLETED");
        site.outlast(&job);
        site.journal_must_match_accounting();
        site.install(&MODEL);
        site.wait_for_fills(true);
        assert_eq!(service.status(), None);
    });
}

pub fn the_disk_fills_up() {
    on_release(Release::V22_05, |release| {
        let site = Site::without_model(plain(release).accounting().start());
        site.small_disk(site.path("state/spredict"), 32 << 10);
        site.install(&MODEL);
        let service = site.serve();
        let job = site.filled_job();
        assert!(fs::write(site.state("ballast"), vec![0; 32 << 20]).is_err());
        site.wait_for_log("service", "No space left");
        service.end("KILL");
        // Whatever the service's last write freed is taken too.
        assert!(fs::write(site.state("more ballast"), vec![0; 1 << 20]).is_err());
        site.spawn_service("service");
        site.release(&job);
        short_job(&site).wait_for_state("COMPLETED");
        site.wait_for_fills(false);
        site.outlast(&job);
        fs::remove_file(site.state("ballast")).unwrap();
        site.wait_for_fills(true);
        site.journal_must_match_accounting();
    });
}

/// The controller and the service share a faked clock, as they share a machine.
pub fn the_clock_steps() {
    on_release(Release::V24_11, |release| {
        let site = Site::start(plain(release).conf("SlurmdTimeout=0").without_controller());
        let step_to = |offset: &str| site.write("clock", offset);
        let library = site.root().sh("ls /usr/lib/*/faketime/libfaketimeMT.so.1");
        let faked = [
            &format!("LD_PRELOAD={library}"),
            &format!("FAKETIME_TIMESTAMP_FILE={}", step_to("+0")),
            "FAKETIME_CACHE_DURATION=1",
            "FAKETIME_DONT_FAKE_MONOTONIC=1",
            "NO_FAKE_STAT=1",
        ];
        site.write("env/slurmctld", faked.join("\n") + "\n");
        site.start("slurmctld");
        site.slurm().spawn("service", "env", &[&faked[..], &["spredict", "serve"]].concat());
        site.wait_for_fills(true);
        let job = site.filled_job();
        let step = |offset: &str, seconds: i64| {
            step_to(offset);
            wait_until("the service to follow the clock", || {
                let until = site.json(&["status"])["service"]["recorded_until"].as_i64().unwrap_or_default();
                (until - seconds - spredict::Timestamp::now().0).abs() < 20
            });
            site.wait_for_fills(true);
            let held = site.submit(&["--hold"]);
            wait_until("its submission to be recorded", || {
                site.journal(|event| event.job.to_string()).contains(&held.to_string())
            });
        };
        site.release(&job);
        wait_until("an extension", || job.field("TimeLimit") != "00:01:00");
        step("+40", 40);
        step("-3600", -3600);
        step("+0", 0);
        site.outlast(&job);
        site.journal_must_have(&job);
        step("+86400", 86_400);
        step("+0", 0);
        let events = site.journal(|event| format!("{} {:?}", event.job, event.kind));
        assert!(events.windows(2).all(|pair| pair[0] != pair[1]), "{events:#?}");
    });
}

/// What docs/service.md says of it. This also shows that the other scenarios' jobs would die without the guard.
pub fn the_guard_stays_dead() {
    on_release(Release::Newest, |release| {
        let site = Site::start(plain(release));
        let service = site.serve();
        let (doomed, rescued) = (site.filled_job(), site.filled_job());
        wait_until("both to be guarded", || site.json(&["status"])["service"]["guarded_jobs"] == 2);
        service.end("KILL");
        site.release(&doomed);
        site.wait_for_fills(false);
        assert_eq!(site.submit(&["--hold"]).field("TimeLimit"), "01:00:00");
        let doctor = site.root().command("spredict").arg("doctor").attempt();
        assert!(doctor.stdout.contains("it died while it guarded the limits of 2 jobs"), "{}", doctor.stdout);
        doomed.wait_for_state("TIMEOUT");

        site.write("etc/spredict.toml", format!("{CONFIG}not toml"));
        assert!(!site.root().command("spredict").arg("off").attempt().status.success());
        wait_for_field(&rescued, "TimeLimit", "01:00:00");
    });
}
