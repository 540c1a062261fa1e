use std::convert::identity;

use spredict_testbed::Run;

use crate::{command, history_in, json};

#[test]
fn on_a_busy_site_spredict_cuts_the_slowdown_and_kills_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let result = json("simulate", &history_in(folder.path(), 8000, identity), &[]);
    assert_eq!(result["scheduler"], "easy");
    let policies = result["policies"].as_object().unwrap();
    assert_eq!(policies.len(), 7);
    for (name, figures) in policies {
        let [lowest, mean, highest] =
            [&figures["lowest"], figures, &figures["highest"]].map(|it| it["bounded_slowdown"].as_f64().unwrap());
        assert!(lowest < mean && mean < highest, "{name}");
        assert!(figures["wait_p999_s"].as_f64() > figures["wait_mean_s"].as_f64(), "{name}");
        assert_eq!(figures["jobs_killed"], 0.0, "{name}");
    }
    let slowdown = |policy: &str| policies[policy]["bounded_slowdown"].as_f64().unwrap();
    assert!(slowdown("true_runtimes") < slowdown("spredict"), "{result:#}");
    assert!(slowdown("spredict") < 0.85 * slowdown("user"), "{result:#}");
}

#[test]
fn tune_says_so_when_nobody_waits() {
    let folder = tempfile::tempdir().unwrap();
    let printed = command("tune", &history_in(folder.path(), 1500, identity), &["--cpus", "100000"]).succeed().stdout;
    assert!(printed.contains("This site would gain nothing"), "{printed}");
    assert!(printed.trim_end().ends_with("# spredict.toml\nmode = \"watch\""), "{printed}");
}

#[test]
fn what_cannot_be_replayed_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let history = history_in(folder.path(), 200, identity);
    let cases: [(&[&str], _); 6] = [
        (&[], "too little history"),
        (&["--split", "2030-01-01"], "no job to replay"),
        (&["--cpus", "0"], "--cpus"),
        (&["--policies", "last-two,last_two,best"], "unknown variant `best`"),
        (&["--scheduler", "slurm", "--partition-cpus", "ghost=4"], "a partition named \"ghost\""),
        (&["--waits", history.to_str().unwrap()], "it is also an input"),
    ];
    for (options, expected) in cases {
        let output = command("simulate", &history, options).output().unwrap();
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && error.contains(expected), "{options:?}: {error}");
    }
}
