//! `spredict names`.

use std::collections::HashSet;

use serde_json::json;

use crate::site::{file_of, file_with, site};
use crate::{json, printed, refusal};

fn listed(text: impl AsRef<[u8]>) -> String {
    printed(&[&"names", &"--list", &file_with(text).path()])
}

#[test]
fn a_list_gets_a_cluster_for_each_name() {
    let names = ["Run_12", "run_7", "run-7", "0.5_001", "1.25_017", "2020_17", "it's \"größe\""];
    let output = listed(names.join("\n"));
    let (clusters, echoed): (Vec<_>, Vec<_>) = output.lines().map(|line| line.split_once('\t').unwrap()).unzip();
    assert_eq!(echoed, names);
    let first_alike = clusters.iter().map(|cluster| clusters.iter().position(|other| other == cluster).unwrap());
    assert_eq!(Vec::from_iter(first_alike), [0, 0, 2, 3, 3, 5, 6]);
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}a_1\r\n2020\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in ["\u{feff}a_1\r\n2020\r\n".as_bytes(), b"\na_1 \n  \n2020\t", b"a_1\r2020\r", &utf16] {
        assert_eq!(listed(saved), listed("a_1\n2020\n"));
    }
    assert_eq!(listed(""), "");
}

#[test]
fn a_million_names_are_clustered() {
    let output = listed(String::from_iter((0..1_000_000).map(|at| format!("{}_{at}\n", ["md", "cfd"][at % 2]))));
    let clusters: HashSet<&str> = output.lines().map(|line| &line[..16]).collect();
    assert_eq!((output.lines().count(), clusters.len()), (1_000_000, 2));
}

#[test]
fn names_cannot_drive_the_terminal_or_add_a_column() {
    let output = listed("red\x1b[31m\tb\u{202e}\n");
    assert_eq!(output.split_once('\t').unwrap().1, "red\\u{1b}[31m\\tb\\u{202e}\n");
}

#[test]
fn a_history_gets_sizes_examples_and_runtimes() {
    let history = file_of(&site(400, 400));
    let report = json(&[&"names", &history.path()]);
    let clusters = report["clusters"].as_array().unwrap();
    let sizes = Vec::from_iter(clusters.iter().map(|cluster| cluster["jobs"].as_u64().unwrap()));
    assert!(sizes.len() == 4 && sizes.iter().sum::<u64>() == 400 && sizes.iter().rev().is_sorted(), "{sizes:?}");
    let median = |stem: &str| {
        &clusters.iter().find(|cluster| cluster["examples"][0].as_str().unwrap().starts_with(stem)).unwrap()["median_s"]
    };
    assert_eq!([median("relax"), median("broken")], [&json!(600), &json!(null)]);

    assert_eq!(printed(&[&"names", &history.path(), &"--top", &"1"]).lines().count(), 4);
    assert!(refusal(&[&"names", &history.path(), &"--by", &"colour"]).contains("raw, lsn, affinity, lcs"));
}
