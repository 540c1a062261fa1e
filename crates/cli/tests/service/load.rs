//! Many submissions while everything is being reloaded.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use spredict::{EventKind, JobEvent, JobId, JobRequest, Model, Outcome, Seconds};
use spredict_testbed::{Release, on_release, wait_until};

use crate::site::{CONFIG, MODEL, Site, plain};

const ROUNDS: usize = 5;
const JOBS_PER_ROUND: usize = 1000;

/// Each of the names is a cluster of its own, and they are spread over up to 30,000 users.
fn model_remembering(names: u32) -> Model {
    let (mut model, at) = (MODEL.clone(), MODEL.as_of());
    for number in 0..names {
        let (user, name) =
            ((number % 30_000).to_string(), Vec::from_iter(number.to_string().bytes().map(|digit| digit + 49)));
        let request = JobRequest { user: user.as_bytes(), name: &name, cpus: number, ..JobRequest::default() };
        let kind = EventKind::Ended { outcome: Outcome::Completed, runtime: Some(Seconds(number)) };
        model.observe(&JobEvent { job: JobId::whole(number), submitted: at, at, kind, request });
    }
    model
}

#[test]
fn reloading_a_full_model_stays_within_the_stated_cap() {
    on_release(Release::V22_05, |release| {
        let site = Site::start(plain(release));
        site.wait_for_log("slurmctld", "loaded the model");
        let (small, model) = (site.resident_kib("slurmctld"), model_remembering(400_000));
        for loads in 2..6 {
            site.install(&model);
            wait_until("the reload", || site.log("slurmctld").matches("loaded the model").count() >= loads);
        }
        let status = std::fs::read_to_string(site.inside(format!("/proc/{}/status", site.pid("slurmctld")))).unwrap();
        let peak: u64 = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
        assert!((100..256).contains(&((peak - small) >> 10)), "from {small} KiB to a peak of {peak} KiB");
    });
}

#[test]
fn five_thousand_submissions_during_reloads_are_all_served_and_memory_stays_flat() {
    on_release(Release::V24_11, |release| {
        let site = Site::start(plain(release).conf("MinJobAge=2"));
        let (service, model) = (site.serve(), model_remembering(3000));
        let loads = || site.log("slurmctld").matches("loaded the model").count();
        let round = |_| {
            let done = AtomicBool::new(false);
            let accepted = std::thread::scope(|scope| {
                scope.spawn(|| {
                    while !done.load(Ordering::Relaxed) {
                        site.install(&model);
                        site.write("etc/spredict.toml", CONFIG);
                        std::thread::sleep(Duration::from_millis(400));
                    }
                });
                let script =
                    format!("seq {JOBS_PER_ROUND} | xargs -P4 -I. sbatch -QH -J quick --wrap true; squeue -ho %l");
                let accepted = site.user("alice").command("bash").args(["-ec", &script]).output();
                done.store(true, Ordering::Relaxed);
                String::from_utf8(accepted.unwrap().stdout).unwrap()
            });
            assert_eq!(accepted.lines().filter(|&limit| limit == "1:00").count(), JOBS_PER_ROUND, "each is filled");
            site.root().run("scancel", &["-u", "alice"]);
            // Slurm's own records would hide a leak of ours.
            wait_until("the controller to forget them", || site.root().run("squeue", &["-h", "-t", "all"]).is_empty());
            (site.resident_kib("slurmctld"), loads())
        };
        let after = Vec::from_iter((0..ROUNDS).map(round));
        let ((warm, early_loads), (last, all_loads)) = (after[1], after[ROUNDS - 1]);
        assert!(all_loads >= early_loads + 6 && last < warm + (16 << 10), "KiB and reloads: {after:?}");
        assert_eq!(service.end("TERM"), 0);
    });
}
