//! From jobs to the plugin's memory, and on to new models.

use std::fs;
use std::time::{Duration, Instant};

use spredict::live::journal::Reader;
use spredict::{JobEvent, JobRequest, Model, Prediction, Seconds, Timestamp};
use spredict_testbed::{Release, each_release, on_release, wait_for, wait_until};
use spredict_train::Timeline;

use crate::site::{MODEL, Site, as_usual, habits, model_of, plain, with_job_log, without_names};

/// As the plugin logs it.
fn figures(Prediction { runtime, failure }: Prediction) -> String {
    let times = format!("runtime_s={} plan_s={} limit_s={}", runtime.likely.0, runtime.plan.0, runtime.limit.0);
    format!("{times} history={} failure_probability={:.3}", runtime.history, failure.probability)
}

#[test]
fn the_plugin_answers_as_an_offline_replay_of_accounting_does() {
    each_release(|release| {
        let site = Site::start(plain(release).accounting());
        let mut service = site.serve();
        let bob = site.user("bob");
        let submit = |options: &[&str]| bob.sbatch(&[&["-J", "sim_1", "-t", "9", "--mem=10"], options].concat());
        submit(&["--wrap", "sleep 2"]).wait_for_state("COMPLETED");
        let held = submit(&["--hold", "--wrap", "true"]);
        submit(&["--array=1-3%1", "--wrap", "sleep 1"]);
        service.end("KILL");
        submit(&["--wrap", "false"]).wait_for_state("FAILED");
        let requeued = submit(&["--wrap", "[ $SLURM_RESTART_COUNT ] || sleep 600"]);
        requeued.wait_for_state("RUNNING");
        service = site.spawn_service("service");
        site.root().run("scontrol", &["requeue", requeued.id()]);
        wait_until("the requeue", || requeued.state() == "PENDING");
        site.root().run("scontrol", &["update", &format!("JobId={requeued}"), "StartTime=now"]);
        site.restart("slurmctld");
        held.cancel();
        submit(&["--hold", "--wrap", "true"]);
        wait_until("the jobs to end", || site.root().run("squeue", &["-h", "-o%r"]) == "JobHeldUser");
        wait_until("accounting to have all nine runs, of which the requeued job has two", || {
            let history = site.accounting();
            (history.jobs().len(), history.jobs().iter().filter(|job| job.end.is_some()).count()) == (9, 8)
        });
        site.journal_must_match_accounting();

        let history = site.accounting();
        let mut replayed = MODEL.clone();
        // Accounting says what happened. Only the order of arrival is the journal's, since some records come late.
        let (mut events, mut arrivals) = (Vec::new(), Vec::new());
        let key = |event: &JobEvent| (event.job, event.submitted, event.kind);
        Timeline::new(&history).advance_to(Timestamp(i64::MAX), |event| events.push(*event));
        Reader::from_start(&site.state("journal")).catch_up(|event| arrivals.push(key(event))).unwrap();
        events.sort_by_key(|event| arrivals.iter().position(|&arrival| arrival == key(event)));
        events.iter().for_each(|event| replayed.observe(event));
        let request = JobRequest { name: b"sim_2", ..history.request(&history.jobs()[0]) };
        assert_eq!(replayed.predict(&request, Timestamp::now()).runtime.history, 5);
        let before = Timestamp::now();
        wait_until("the plugin to answer as the replay does", || {
            bob.sh("sbatch --test-only -J sim_2 -t 9 --mem=10 --wrap true");
            let log = site.log("slurmctld");
            let line = log.lines().rfind(|line| line.contains("sim_2")).unwrap_or_default();
            (before.0..=Timestamp::now().0)
                .any(|now| line.contains(&figures(replayed.predict(&request, Timestamp(now)))))
        });
        assert_eq!(service.end("TERM"), 0);
    });
}

#[test]
fn with_default_settings_an_end_reaches_the_plugin_within_half_a_minute() {
    on_release(Release::V22_05, |release| {
        let site = Site::start(plain(release).accounting());
        site.write("etc/spredict.toml", "");
        site.spawn_service("service");
        wait_until("the import", || site.json(&["status"])["history_age_s"].as_u64().is_some_and(|age| age < 60));
        site.user("bob").sbatch(&["-J", "new", "--wrap", "true"]).wait_for_state("COMPLETED");
        let ended = Instant::now();
        // A probe that began in time and still got the old answer is late, however slow this machine is at probing.
        wait_until("the plugin to know the job", || {
            let waited = ended.elapsed();
            site.user("bob").sh("sbatch --test-only -J new --wrap true");
            let knows = site.log("slurmctld").contains(" history=1 ");
            assert!(knows || waited < Duration::from_secs(30));
            knows
        });
    });
}

#[test]
fn a_new_site_without_slurmdbd_collects_trains_retrains_and_rolls_back() {
    on_release(Release::V24_11, |release| {
        let site = Site::without_model(with_job_log(release).conf("MinJobAge=2").start());
        let mut service = site.spawn_service("service");
        site.wait_for_log("service", "not trained: too little history");
        site.log_jobs(&habits(0..600, as_usual));
        site.wait_for_log("service", "trained a first model");
        site.wait_for_fills(true);
        let first = fs::read(site.state("model")).unwrap();

        // The schedule: a day after the last training, with a model in place that ignores names.
        service.end("KILL");
        site.install(&model_of(&without_names(&habits(0..600, as_usual))));
        let old = fs::read(site.state("model")).unwrap();
        assert!(old != first);
        site.log_jobs(&habits(600..1800, as_usual));
        let yesterday = Timestamp::now().minus(Seconds(86_400)).0;
        fs::write(site.state("training.json"), format!(r#"{{"version":1,"at":{yesterday},"verdict":"rolled_back"}}"#))
            .unwrap();
        let loads = || site.log("slurmctld").matches("loaded the model").count();
        service = site.spawn_service("service");
        site.wait_for_log("service", "replaced the model");
        assert!(Model::load(&site.state("model")).unwrap().about().jobs > 1000);
        let before = wait_for("the plugin to load it", || Some(loads()).filter(|&loads| loads >= 2));
        site.json(&["rollback"]);
        assert!(fs::read(site.state("model")).unwrap() == old);
        wait_until("the plugin to load the old one", || loads() > before);

        // One job is seen in both the queue and the log; the other only in the log.
        let seen = site.submit(&[]);
        wait_until("its start to be recorded", || {
            site.journal(|event| event.job.to_string()).iter().filter(|job| *job == seen.id()).count() == 2
        });
        service.end("KILL");
        site.user("alice").run("touch", &[&format!("done.{seen}")]);
        let unseen = site.user("bob").sbatch(&["--mem=10", "--wrap", "true"]);
        wait_until("the controller to forget them", || site.root().run("squeue", &["-h", "-t", "all"]).is_empty());
        site.spawn_service("service");
        site.journal_must_have(&seen);
        site.journal_must_have(&unseen);
        assert_eq!(site.journal(|_| ()).len(), 3 * 1802);
    });
}
