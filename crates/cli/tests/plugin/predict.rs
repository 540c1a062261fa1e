//! `spredict predict` on a machine without Slurm.

use std::process::Command;

use serde_json::{Value, json};
use spredict_testbed::{Output, Run, spredict};

use crate::model;

fn predict(arguments: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    model::save(&folder.path().join("model"), None);
    let mut command = Command::new(spredict());
    command.env_clear().env("SLURM_CONF", folder.path().join("slurm.conf")).env("USER", "alice");
    command.current_dir(folder.path()).arg("predict").args(arguments).attempt()
}

fn answer(options: &str) -> Value {
    let output = predict(&format!("--model model --json {options}").split(' ').collect::<Vec<_>>());
    serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

#[test]
fn shows_the_prediction_and_the_users_own_jobs_behind_it() {
    let answer = answer("-J steady_900 -t 1:00:00 --user bob");
    assert!((2400..=2402).contains(&answer["runtime_s"].as_u64().unwrap()), "{answer}");
    let past_jobs = answer["past_jobs"].as_array().unwrap();
    assert!(!past_jobs.is_empty() && past_jobs.iter().all(|job| job["runtime_s"].as_u64() >= Some(2400)));

    let text = predict(&["--model=model", "-Jcrash_900", "-t60"]).stdout;
    for part in ["of \"alice\"", "flagged (10 of the last 10 similar jobs failed)", "FAILED"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn a_new_user_gets_an_answer_within_the_limit_and_nobodys_jobs() {
    let answer = answer("-J steady_900 -t 60 --user carol");
    assert!((1..=3600).contains(&answer["runtime_s"].as_u64().unwrap()));
    assert_eq!((&answer["history"], &answer["past_jobs"]), (&json!(0), &json!([])));
}

#[test]
fn only_a_request_without_a_limit_is_asked_for_one() {
    assert!(predict(&["--model=model"]).stdout.contains("Give --time"));
    assert!(!predict(&["--model=model", "-t60"]).stdout.contains("Give --time"));
}

#[test]
fn takes_sbatchs_spellings() {
    let short = answer("-J a -t 1-0 -p p -A Lab -q q -N 2-4 -n 4 -c 3 -G a100:2 -a 0-9%2 --mem 2G");
    let long = answer(
        "--job-name=b --job-name=a --time=24:00:00 --partition=p --account=lab --qos=q --nodes=2 \
         --ntasks-per-node=2 --cpus-per-task=3 --gres=gpu:a100:1 --array=1,3-11 --mem=2097152K",
    );
    let expected = json!({
        "user": "alice", "name": "a", "partition": "p", "account": "lab", "qos": "q", "time_limit_minutes": 1440,
        "cpus": 12, "nodes": 2, "memory_mib": 4096, "gpus": 2, "array_tasks": 10,
    });
    assert_eq!((&short["request"], &long["request"]), (&expected, &expected));
}

#[test]
fn bad_input_gets_a_message_that_names_it() {
    for (arguments, expected) in [
        (&["--model=model", "-t", "2h"][..], "expected minutes, MM:SS"),
        (&["--model=model", "--mem", "1.5G"], "expected a whole number of MiB"),
        (&["--model=model", "-N", "4-2"], "expected a number of nodes"),
        (&["--model=model", "-a", "1,x"], "expected indexes"),
        (&["--model=model", "--facts=model"], "not a facts file"),
        (&["--model=absent"], "cannot load the model absent"),
        (&[], "name a model with --model"),
    ] {
        let output = predict(arguments);
        assert!(!output.status.success() && output.stderr.contains(expected), "{output:?}");
    }
}

#[test]
fn a_name_cannot_steer_the_terminal() {
    let text = predict(&["--model=model", "-J", "a\x1b[2J\nb"]).stdout;
    assert!(text.starts_with(r#"Job "a\u{1b}[2J\nb""#), "{text}");
}
