//! Prometheus metrics, for node_exporter's textfile collector. They hold nothing about any user or job.

use std::fmt::Write as _;
use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;

use spredict::Timestamp;
use spredict::controller::Facts;
use spredict::live::Heartbeat;
use spredict::live::versioned::Versioned;

use crate::Site;
use crate::status::{Activity, Part};

pub fn write(site: &Site, activity: &Activity) -> io::Result<()> {
    let path = site.metrics_file();
    let mut draft = tempfile::Builder::new().prefix(".spredict-").tempfile_in(path.parent().unwrap_or(&path))?;
    draft.write_all(render(site, activity).as_bytes())?;
    draft.as_file().set_permissions(Permissions::from_mode(0o644))?;
    draft.persist(path)?;
    Ok(())
}

fn render(site: &Site, activity: &Activity) -> String {
    let Activity { tally, figures, back_off, .. } = activity;
    let time = |at: Option<Timestamp>| at.map(|at| at.0 as f64);
    let count = |count: u64| Some(count as f64);
    let heartbeat = Heartbeat::load(&site.state.heartbeat()).ok().map(|heartbeat| heartbeat.at);
    let facts = Facts::load(site.state.facts()).ok().map(|facts| crate::status::gathered(&facts));
    let plain = [
        ("guard_timestamp_seconds", "The guard's last complete round.", time(heartbeat)),
        ("history_timestamp_seconds", "The time up to which jobs are recorded.", time(activity.recorded_until)),
        ("facts_timestamp_seconds", "The oldest part of the cluster facts.", time(facts)),
        ("model_timestamp_seconds", "The time up to which the model has learnt.", time(activity.model_trained_until)),
        ("off", "Whether spredict is switched off.", count(site.state.is_off().into())),
        ("guarded_jobs", "Unfinished jobs with a filled limit.", count(activity.guarded_jobs as u64)),
        ("events_total", "Submissions, starts and ends recorded.", count(activity.events)),
        ("limits_extended_total", "Steps by which filled limits were extended.", count(tally.limits_extended)),
        ("limits_restored_total", "Filled limits that went back to the original.", count(tally.limits_restored)),
        ("estimates_withdrawn_total", "Backfill estimates withdrawn.", count(tally.estimates_withdrawn)),
        ("scored_jobs", "Completed jobs behind the live figures.", count(figures.completed_jobs as u64)),
        ("accuracy_ratio", "Live runtime accuracy.", figures.accuracy),
        ("overrun_ratio", "Share of completed jobs that outran their safe limit.", figures.outrun_share),
        ("scored_flagged_jobs", "Flagged jobs behind the live precision.", count(figures.flagged_jobs as u64)),
        ("flag_precision_ratio", "Share of flagged jobs that failed.", figures.flag_precision),
    ];
    let mut text = String::new();
    let mut family = |name: &str, help: &str, samples: Vec<(String, f64)>| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP spredict_{name} {help}\n# TYPE spredict_{name} {kind}");
        samples.iter().for_each(|(labels, value)| _ = writeln!(text, "spredict_{name}{labels} {value}"));
    };
    for (name, help, value) in plain {
        family(name, help, Vec::from_iter(value.map(|value| (String::new(), value))));
    }
    let paused = [("estimates", back_off.estimates), ("fills", back_off.fills), ("warnings", back_off.warnings)];
    let paused = paused.map(|(feature, is)| (format!("{{feature=\"{feature}\"}}"), is.into()));
    family("backed_off", "Whether a feature is paused because its live figure decayed.", paused.into());
    let problems = Part::ALL.map(|part| (format!("{{part=\"{part}\"}}"), activity.problems.contains_key(&part).into()));
    family("problem", "Whether a part of the service is failing.", problems.into());
    text
}
