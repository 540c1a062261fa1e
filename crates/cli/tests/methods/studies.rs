//! `spredict compare` and `spredict study`, on synthetic data.

use serde_json::Value;
use spredict_methods::Method;

use crate::site::{draw, file_of, file_with, site};
use crate::{json, refusal};

fn column<'a>(table: &'a Value, name: &str) -> Vec<&'a Value> {
    table.as_array().unwrap().iter().map(|row| &row[name]).collect()
}

/// The figure in the row that has `label` in it.
#[track_caller]
fn figure(table: &Value, label: &str, column: &str) -> f64 {
    let has_label = |row: &&Value| row.as_object().unwrap().values().any(|value| value == label);
    table.as_array().unwrap().iter().rfind(has_label).unwrap()[column].as_f64().unwrap()
}

#[test]
fn compare_ranks_every_method_with_the_default() {
    let report = json(&[&"compare", &file_of(&site(500, 500)).path()]);
    let (runtime, failure) = (&report["runtime"], &report["failure"]);
    let methods = [column(runtime, "method"), column(failure, "method")].concat();
    assert!(methods.len() == 9 && Method::ALL.iter().all(|method| methods.contains(&&method.name().into())));
    assert!(column(runtime, "accuracy").iter().rev().map(|value| value.as_f64()).is_sorted());
    for cost in ["training_s", "latency_us", "model_bytes"] {
        assert!(figure(runtime, "default", cost) > 0.0 && figure(failure, "extra-random", cost) > 0.0);
    }
    assert!(figure(runtime, "lsn-forest", "model_bytes") > 10.0 * figure(runtime, "lsn-tree", "model_bytes"));
}

#[test]
fn clustering_helps_where_raw_names_seldom_repeat() {
    let report = json(&[&"study", &"lsn", &file_of(&site(600, 600)).path()]);
    let (accuracy, importance) = (&report["accuracy"], &report["importance"]);
    assert_eq!(figure(accuracy, "lsn", "clusters"), 3.0);
    assert!(figure(accuracy, "lsn", "forest") > 0.99 && figure(accuracy, "raw", "forest") < 0.8, "{report}");
    assert!(figure(importance, "lsn", "name") > 0.99 && figure(importance, "raw", "name") < 0.9, "{report}");
    assert!(
        figure(&report["paper_filter"], "lsn", "tree") > 0.99
            && figure(&report["refitted"], "uncapped", "accuracy") > 0.99
    );
}

#[test]
fn extra_random_needs_its_job_types_on_both_splits() {
    let report = json(&[&"study", &"extra-random", &file_of(&site(600, 600)).path()]);
    for split in [&report["by_time"], &report["random_split"]] {
        assert_eq!(column(split, "model").len(), 7);
        assert!(figure(split, "E-R", "auc") > 0.99, "{report}");
        assert!(figure(split, "E-R without JobType and NSubmission", "auc") < 0.65, "{report}");
    }
}

#[test]
fn mdff_learns_from_tasks_in_alibabas_format() {
    let task = |at: usize| {
        let (name, instances) = (draw((at, 0), 3), 1 + draw((at, 1), 4));
        format!("{at},j_{},M{name}_1,{},50.0,0.3,{instances}\n", at / 2, 10 * instances * (1 + 3 * name))
    };
    let report = json(&[&"study", &"mdff", &"--alibaba", &file_with(String::from_iter((0..500).map(task))).path()]);
    let models = &report["models"];
    assert!(column(models, "r2").iter().filter(|r2| r2.as_f64().unwrap() > 0.9).count() == 8, "{report}");
    let features = |model| figure(models, model, "features");
    assert!(features("without selection") > features("MDFF") && features("LightGBM alone") == 10.0, "{report}");
}

#[test]
fn tasks_that_are_all_alike_still_give_clean_json() {
    let tasks = file_with(String::from_iter((0..200).map(|at| format!("0,j_{at},M1,10,50.0,0.3,1\n"))));
    assert_eq!(figure(&json(&[&"study", &"mdff", &"--alibaba", &tasks.path()])["models"], "MDFF", "accuracy"), 1.0);
}

#[test]
fn the_lstm_learns_from_runs_in_sparks_format() {
    let run = |at: usize| {
        let (slots, size) = (4 << (at % 4), 1000 + 100 * (at / 4));
        format!("{slots}\t{}\t{size}\t{}\n", 1000 * slots, size / slots).repeat(2)
    };
    let runs =
        file_with(format!("slots\tmemory\tdata_size_MB\tgross_runtime\n{}", String::from_iter((0..200).map(run))));
    let report = json(&[&"study", &"lstm", &"--spark", &runs.path()]);
    let r2 = |model| figure(&report["models"], model, "r2");
    assert!(r2("LSTM") > 0.9 && r2("ARIMA(3,1,1)") < 0.2 && column(&report["widths"], "units").len() >= 4, "{report}");
}

#[test]
fn elm_classes_coflows_and_shortens_their_queue() {
    let coflow = |at: usize| {
        let (reducers, megabytes) = (2 << draw((at, 0), 4), 4 << draw((at, 1), 4));
        format!("{at} {} 1 0 {reducers}{}\n", at * 500, format!(" 1:{megabytes}").repeat(reducers))
    };
    let coflows = file_with(format!("2 240\n{}", String::from_iter((0..240).map(coflow))));
    let report = json(&[&"study", &"elm", &"--coflows", &coflows.path()]);
    assert!(
        ["ELM", "CART", "boosted trees"].iter().all(|model| figure(&report["f1"], model, "macro_f1") > 0.7),
        "{report}"
    );
    assert!(report["f1"][0]["micro_f1"].as_f64().unwrap() < 0.5, "the width alone tells little: {report}");
    assert!(
        ["ELM", "D-CLAS", "MCS"].iter().all(|policy| figure(&report["queue"], policy, "of_fifo") < 1.0),
        "{report}"
    );
}

#[test]
fn data_of_the_wrong_kind_is_refused_with_what_was_expected() {
    let history = file_of(&site(300, 300));
    assert!(refusal(&[&"study", &"elm", &history.path()]).contains("arrays of two or more tasks"));
    for (paper, option) in [("mdff", "--alibaba"), ("lstm", "--spark"), ("elm", "--coflows")] {
        assert!(refusal(&[&"study", &paper, &option, &history.path()]).contains("expected"), "{option}");
    }
}
