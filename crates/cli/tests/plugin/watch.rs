//! The default mode.

use spredict_testbed::{Cluster, Run, each_release};

use crate::site::{SOFT_LIMITS, Site, assert_untouched, value};

#[test]
fn predicts_and_flags_without_touching_a_job() {
    each_release(|release| {
        let site = Site::start(Cluster::of(release).conf(SOFT_LIMITS), "nudge_head_start_minutes = 600");
        each_user_gets_the_answer_of_spredict_predict(&site);
        a_likely_failure_is_shown_only_to_admins(&site);
        a_name_cannot_forge_a_log_line(&site);
        a_reconfigure_and_a_restart_change_nothing(&site);
        root_writes_no_facts_through_a_link(&site);
    });
}

fn each_user_gets_the_answer_of_spredict_predict(site: &Site) {
    let runtimes = ["alice", "bob"].map(|user| {
        let submitted = site.submit(user, "-J steady_900 -t 60");
        assert_untouched(&submitted.job, "01:00:00");
        assert_eq!(submitted.message, "");
        let predicted = site.predict(user, "-J steady_900 -t 60");
        for key in ["runtime_s", "plan_s", "limit_s", "history"] {
            assert_eq!(value(&submitted.logged, key), predicted[key].to_string(), "{key}");
        }
        let probability = predicted["failure_probability"].as_f64().unwrap();
        assert_eq!(value(&submitted.logged, "failure_probability"), format!("{probability:.3}"));
        assert!(predicted["history"].as_u64().unwrap() >= 5);
        predicted["runtime_s"].as_u64().unwrap()
    });
    assert!(matches!(runtimes, [20..=22, 2400..=2402]), "{runtimes:?}");
    let (_, on_behalf) = site.logged(|| site.root().sh("cd /tmp; sbatch -H --uid=bob -J steady_900 -t 60 --wrap true"));
    assert_eq!(value(&on_behalf, "user"), "bob");
}

fn a_likely_failure_is_shown_only_to_admins(site: &Site) {
    let submitted = site.submit("alice", "-J crash_900 --time-min 5");
    site.user("alice").run("scontrol", &["update", &format!("JobId={}", submitted.job), "TimeLimit=30"]);
    assert_eq!(submitted.job.field("TimeMin"), "00:05:00");
    site.configure("log_every_job = false");
    site.hold("alice", "-J steady_901 -t 60");
    let submitted = site.submit("alice", "-J crash_901 -t 60");
    submitted.assert_logged("spredict: likely to fail: uid=2001 user=\"alice\" name=\"crash_901\"");
    assert_eq!(submitted.message, "");
    assert_untouched(&submitted.job, "01:00:00");
    site.submit("alice", "-J overrun_900 -t 60").assert_logged("spredict: likely to hit its limit");
    let model = site.path(crate::site::MODEL);
    assert!(!site.user("bob").command("cat").arg(model).attempt().status.success());
    site.configure("");
}

fn a_name_cannot_forge_a_log_line(site: &Site) {
    let script = r#"sbatch -H -J "$(printf 'x" %%n\nerror: forged\033[2J\377')$(seq -s '' 300)" --wrap true"#;
    let (_, line) = site.logged(|| site.user("alice").sh(script));
    assert!(line.contains(r#"name="x\" %n\nerror: forged\x1b[2J\xff123"#), "{line}");
}

fn a_reconfigure_and_a_restart_change_nothing(site: &Site) {
    let history = || value(&site.submit("alice", "-J steady_900 -t 60").logged, "history").to_owned();
    let before = history();
    site.expect_log("spredict: loaded the model", || site.restart("slurmctld"));
    assert_eq!(history(), before);
    site.reconfigure();
    site.configure("");
    assert_eq!(history(), before);
}

fn root_writes_no_facts_through_a_link(site: &Site) {
    site.slurm().sh("cd $SPREDICT_CLUSTER/state; mv spredict moved; rm moved/facts.json; ln -s moved spredict");
    let refused = site.root().command("spredict").arg("facts").attempt();
    assert!(refused.stderr.contains("symbolic link") && !site.path("state/moved/facts.json").exists(), "{refused:?}");
    site.slurm().run("spredict", &["facts"]);
}
