//! The commands as a user runs them.

use std::fs;

use serde_json::Value;
use spredict_testbed::Run;

use crate::{folder, spredict, trained};

#[test]
fn training_again_gives_the_same_file_and_reports_its_test() {
    let folder = trained();
    let report =
        spredict(folder.path(), "train history -o again --json").env("RAYON_NUM_THREADS", "8").succeed().stdout;
    assert!(fs::read(folder.path().join("model")).unwrap() == fs::read(folder.path().join("again")).unwrap());
    let test = &serde_json::from_str::<Value>(&report).unwrap()["test"];
    assert!(test["accuracy"].as_f64().unwrap() > test["accuracy_of_user_limits"].as_f64().unwrap(), "{test}");
}

#[test]
fn the_predictions_file_has_every_test_job_and_gives_the_reported_accuracy() {
    let folder = folder();
    let report = spredict(folder.path(), "evaluate history --json --predictions out.csv").succeed().stdout;
    let report: Value = serde_json::from_str(&report).unwrap();
    let text = fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert!(text.starts_with("job_id,runtime_s,plan_s,limit_s,failure_probability,"));
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(report["test_jobs"], rows.len());
    let seconds = |cell: &str| cell.parse::<f64>().unwrap().max(1.0);
    let completed = rows.iter().filter(|row| row[10] == "COMPLETED").map(|row| seconds(row[1]) / seconds(row[9]));
    let accuracies: Vec<_> = completed.map(|ratio| ratio.min(ratio.recip())).collect();
    let mean = accuracies.iter().sum::<f64>() / accuracies.len() as f64;
    assert!((report["spredict"]["runtime"]["accuracy"].as_f64().unwrap() - mean).abs() < 1e-9);
}

#[test]
fn mistakes_are_named_and_lose_nothing() {
    let folder = folder();
    let history = fs::read(folder.path().join("history")).unwrap();
    for (arguments, message) in [
        ("train history -o ./history", "also an input"),
        ("train history -o missing/model", "folder does not exist"),
        ("train history -o model --overrun-budget 5", "between 0 and 1"),
        ("evaluate history --split 2000-01-01", "at least 200 completed jobs"),
        ("evaluate history --split 2100-01-01", "nothing to test"),
        ("evaluate history --split soon", "--split"),
    ] {
        let output = spredict(folder.path(), arguments).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(message), "{arguments}: {said}");
    }
    assert!(fs::read(folder.path().join("history")).unwrap() == history);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
