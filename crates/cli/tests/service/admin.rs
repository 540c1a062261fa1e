//! `flagged`, `status`, `doctor`, the metrics and backing off.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use spredict::about::TestFigures;
use spredict_testbed::{Cluster, Release, Run, Version, each_release, on_release, wait_until};

use crate::site::{CONFIG, CRASH, Site, as_usual, habits, model_of, plain, with_job_log};

fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap()).collect()
}

#[test]
fn flagged_ranks_and_filters_and_is_for_admins_only() {
    on_release(Release::V24_11, |release| {
        let site = Site::start(plain(release));
        site.write("etc/spredict.toml", "");
        let overrun = site.submit(&["-J", "overrun"]);
        let array = site.submit(&["-J", "overrun", "--hold", "--array=1-5"]);
        let crash = site.submit(&["-J", CRASH, "--hold"]);
        site.submit(&["--hold"]);
        overrun.wait_for_state("RUNNING");

        let flagged = site.json(&["flagged"]);
        assert_eq!(column(&flagged["jobs"], "job_id"), [array.id(), overrun.id(), crash.id()]);
        assert_eq!((&flagged["jobs_examined"], &flagged["jobs"][0]["tasks"]), (&8.into(), &5.into()));
        assert!((4.0..=5.1).contains(&flagged["jobs"][0]["core_hours"].as_f64().unwrap()), "{flagged:#}");
        let advice = column(&flagged["jobs"], "advice");
        assert!(advice[0].contains("checkpoint") && advice[2].contains("test small"), "{flagged:#}");
        assert!(column(&flagged["jobs"], "reason")[2].contains("similar jobs failed"), "{flagged:#}");

        let task = format!("{array}_2");
        let filters: [(&[&str], &[&str]); 5] = [
            (&["-t", "r"], &[overrun.id()]),
            (&["-u", "bob,alice", "-n", "overrun", "--states=PD", "-p", "main"], &[array.id()]),
            (&["-j", &format!("{task},{crash}")], &[&task, crash.id()]),
            (&["-u", "bob"], &[]),
            (&["-p", "gpu"], &[]),
        ];
        for (filter, expected) in filters {
            assert_eq!(column(&site.json(&[&["flagged"], filter].concat())["jobs"], "job_id"), expected, "{filter:?}");
        }
        let table = site.slurm().run("spredict", &["flagged"]);
        assert!(table.contains("crash") && !table.contains('\u{1b}'), "{table}");
        let refused = site.user("bob").command("spredict").arg("flagged").attempt();
        assert!(!refused.status.success() && refused.stdout.is_empty() && refused.stderr.contains("needs root"));
    });
}

/// Whether it found no problem, and what it printed.
fn doctor(cluster: &Cluster) -> (bool, String) {
    let output = cluster.root().command("spredict").arg("doctor").attempt();
    (output.status.success(), Vec::from_iter(output.stdout.split_whitespace()).join(" "))
}

#[test]
fn doctor_names_each_fault_and_its_fix() {
    each_release(|release| {
        let site = Site::start(plain(release));
        let finds = |healthy: bool, texts: &[&str]| {
            let (passed, said) = doctor(&site);
            assert!(passed == healthy && texts.iter().all(|text| said.contains(text)), "{texts:?} in {said}");
        };
        finds(false, &["PROBLEM facts", "PROBLEM service it is not running", "inactive fill"]);
        site.serve();
        wait_until("a clean bill", || doctor(&site).0);
        let estimates = match release.version() >= Version(25, 5, 4) {
            true => "time_min_as_soft_limit fix: in slurm.conf: SchedulerParameters=bf_interval=1",
            false => "inactive estimates Slurm is older than 25.05.4 fix: upgrade",
        };
        finds(true, &[&format!("is built for Slurm {}", release.version()), " active fill", estimates]);

        site.root().run("chown", &["root", site.path("state/spredict/model").to_str().unwrap()]);
        finds(false, &["Slurm's user cannot read", "fix: chown", "inactive predictions"]);
        site.write("etc/spredict.toml", "\nmode = 'kill'");
        finds(false, &["PROBLEM configuration", "line 2"]);
        let mut plugin = fs::read(site.path("plugins/job_submit_spredict.so")).unwrap();
        let name = b"spredict plugin for Slurm 0x";
        let version = plugin.windows(name.len()).position(|window| window == name).unwrap() + name.len();
        plugin[version] = b'0';
        site.write("plugins/job_submit_spredict.so", plugin);
        finds(false, &["will not start with it", "spredict-build-plugin"]);
        site.remove_conf("JobSubmitPlugins");
        site.restart("slurmctld");
        finds(false, &["JobSubmitPlugins=spredict"]);
    });
}

#[test]
fn live_figures_show_in_status_and_metrics_and_pause_what_has_decayed() {
    on_release(Release::Newest, |release| {
        let site =
            Site::without_model(with_job_log(release).conf("SchedulerParameters=time_min_as_soft_limit").start());
        let mut model = model_of(&habits(0..600, as_usual));
        model.about_mut().test = Some(TestFigures { accuracy: Some(0.9), ..TestFigures::default() });
        site.install(&model);
        site.write("etc/spredict.toml", format!("{CONFIG}retrain_hours = 0\n"));
        let service = site.serve();
        let metric = |name: &str| {
            let metrics = fs::read_to_string(site.state("metrics.prom")).unwrap();
            metrics.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse::<f64>().ok())
        };
        site.log_jobs(&habits(600..1000, as_usual));
        wait_until("live figures", || metric("spredict_scored_jobs").is_some_and(|jobs| jobs > 200.0));
        assert!(metric("spredict_accuracy_ratio") > Some(0.7) && metric("spredict_flag_precision_ratio") > Some(0.9));
        assert_eq!(metric(r#"spredict_backed_off{feature="estimates"}"#), Some(0.0));
        assert_eq!(site.state("metrics.prom").metadata().unwrap().permissions().mode() & 0o777, 0o644);
        // Not a real job, after which the older ones below would be late records.
        site.user("alice").sh("sbatch --test-only -J quick -t60 --wrap true");
        site.wait_for_log("slurmctld", "set time_min=1");

        // From here on, runtimes follow no pattern.
        site.log_jobs(&habits(1000..1800, |number, usual| (usual.0, 1 << ((number * number % 997) % 10))));
        wait_until("backing off", || metric(r#"spredict_backed_off{feature="estimates"}"#) == Some(1.0));
        wait_until("the plugin to back off", || {
            site.submit(&["-Ht60"]);
            site.log("slurmctld").contains("no estimate: the service has backed off")
        });
        service.end("KILL");
        let status = site.root().run("spredict", &["status"]);
        let expected =
            ["not running", "jobs of 1 users", "from squeue and /var/lib", "(tested: 0.900)", "paused: estimates"];
        assert!(expected.iter().all(|text| status.contains(text)), "{status}");
    });
}
