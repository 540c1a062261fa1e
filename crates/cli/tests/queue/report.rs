use std::path::Path;

use serde_json::Value;

use crate::{history_in, json};

fn report(history: &Path, options: &[&str]) -> (Value, String) {
    let page = history.with_file_name("report.html");
    let answer = json("report", history, &[options, &["--runs", "2", "--output", page.to_str().unwrap()]].concat());
    (answer, std::fs::read_to_string(page).unwrap())
}

#[test]
fn the_page_needs_nothing_else_and_keeps_names_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let hostile = |text: String| text.replace("|render", "|<script>a</script>render").replace("user0", "<img>user0");
    let history = history_in(folder.path(), 3000, hostile);
    let (answer, page) = report(&history, &["--slurm-version", "25.05.4", "--title", "</title><i>"]);
    assert!(answer["failures"]["caught"].as_u64() > Some(0), "{answer}");
    assert_eq!(page.matches("<svg").count(), 5);
    for shown in ["&lt;script&gt;a", "&lt;img&gt;user0", "&lt;i&gt;", "spredict, estimates only"] {
        assert!(page.contains(shown), "{shown}");
    }
    for absent in ["<script", "<img", "<i>", "<link", "src=", "href=", "url(", "NaN"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[test]
fn an_older_slurm_is_promised_no_estimates_and_plots_without_data_say_so() {
    let folder = tempfile::tempdir().unwrap();
    let flawless = |text: String| text.replace("FAILED", "COMPLETED").replace("OUT_OF_MEMORY", "COMPLETED");
    let (answer, page) = report(&history_in(folder.path(), 1500, flawless), &["--slurm-version", "24.11"]);
    assert_eq!(answer["queue"]["plan_quantile"], Value::Null);
    assert!(page.contains("Estimates are not counted") && page.contains("No job failed"));
    assert!(!page.contains("time_min_as_soft_limit") && !page.contains("estimates only"));
    assert_eq!(page.matches("<svg").count(), 3);
}
