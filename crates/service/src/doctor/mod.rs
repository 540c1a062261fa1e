//! `spredict doctor`: what is wrong, which features are active, and how to fix the rest.

mod features;
mod files;
mod plugin;

use std::fmt;

use serde::Serialize;
use spredict::controller::{Config, Mode};
use spredict_slurm::{Slurm, SlurmSettings};

use crate::Site;
use crate::follow::Source;
use crate::status::Status;
use features::Feature;

#[derive(Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    pub features: Vec<Feature>,
}

#[derive(Serialize)]
pub struct Check {
    pub subject: &'static str,
    pub level: Level,
    pub finding: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Warning,
    Problem,
}

impl Check {
    fn ok(subject: &'static str, finding: impl ToString) -> Self {
        Self { subject, level: Level::Ok, finding: finding.to_string(), fix: None }
    }

    fn warning(subject: &'static str, finding: impl ToString, fix: impl ToString) -> Self {
        Self { level: Level::Warning, fix: Some(fix.to_string()), ..Self::ok(subject, finding) }
    }

    fn problem(subject: &'static str, finding: impl ToString, fix: impl ToString) -> Self {
        Self { level: Level::Problem, ..Self::warning(subject, finding, fix) }
    }
}

impl Diagnosis {
    /// Looks as Slurm's user if it can, so that what it can read and write is what the plugin and the service can.
    pub fn make() -> Self {
        let is_slurm_user = Site::act_as_slurm_user().is_ok();
        let slurm = Slurm::default();
        let (mut checks, mut features) = (Vec::new(), Vec::new());
        let running = slurm.settings().and_then(|settings| Ok((settings.scheduler()?, settings)));
        match &running {
            Ok((scheduler, settings)) => {
                checks.push(Check::ok("slurm", format!("slurmctld {} answers", scheduler.version)));
                checks.extend([plugin::listed(settings), plugin::built(&slurm, settings, scheduler.version)]);
            }
            Err(error) => checks.push(Check::problem("slurm", error, "start slurmctld, and run this on its machine")),
        }
        let path = slurm.config_path();
        let config = Config::load(&path);
        checks.push(match &config {
            Ok(config) => Check::ok("configuration", format!("{}: mode {}", path.display(), config.highest_mode())),
            Err(error) if path.exists() => Check::problem(
                "configuration",
                format!("{}: {error}; the plugin passes jobs through", path.display()),
                "correct it, and let Slurm's user read it; it is loaded again without a reconfigure",
            ),
            Err(_) => Check::problem(
                "configuration",
                format!("{} does not exist, so the plugin passes jobs through", path.display()),
                format!("echo 'mode = \"watch\"' > {}", path.display()),
            ),
        });
        if !is_slurm_user {
            checks.push(Check::problem("permissions", "the state and the model were not checked", "run this as root"));
        } else if let Ok(site) = Site::with(config.unwrap_or_default()) {
            let status = Status::of(&site);
            checks.extend([files::permissions(&site), files::model(&site, &status), files::facts(&status)]);
            let blocker = checks.iter().find(|check| check.level == Level::Problem);
            if let Ok((scheduler, settings)) = &running {
                features = features::all(&site.config, *scheduler, settings, &status, blocker);
                checks.push(history(settings));
                checks.extend(features::open_soft_limits(&site.config, *scheduler));
            }
            checks.extend(service(&status));
        }
        Self { checks, features }
    }

    pub fn problems(&self) -> usize {
        self.checks.iter().filter(|check| check.level == Level::Problem).count()
    }
}

fn history(settings: &SlurmSettings) -> Check {
    match Source::of(settings) {
        Source::Queue => Check::warning(
            "history",
            "without slurmdbd or a job log, jobs that end while the service is down are not learnt from",
            "in slurm.conf:\nJobCompType=jobcomp/filetxt\nJobCompLoc=/var/log/slurm/jobcomp.log",
        ),
        source => Check::ok("history", format!("comes from {source}")),
    }
}

fn service(status: &Status) -> Vec<Check> {
    let Some(activity) = status.service.as_ref().filter(|_| status.service_running) else {
        let guarded = status.service.as_ref().map_or(0, |activity| activity.guarded_jobs);
        let start = "systemctl enable --now spredict";
        return vec![if guarded > 0 {
            Check::problem("service", format!("it died while it guarded the limits of {guarded} jobs"), start)
        } else {
            let level = if status.mode == Mode::Fill { Level::Problem } else { Level::Warning };
            Check { level, ..Check::warning("service", "it is not running, so predictions grow stale", start) }
        }];
    };
    let see_log = "see `journalctl -u spredict`";
    let problems = activity.problems.iter().map(|(part, problem)| format!("{part}: {problem}"));
    let mut checks = Vec::from_iter(problems.map(|problem| Check::problem("service", problem, see_log)));
    checks.push(match status.history_age_s {
        _ if !status.guard_alive => Check::problem("service", "it runs, but its guard is not alive", see_log),
        Some(age) if age.0 <= 300 => Check::ok("service", "it runs, guards limits and follows jobs"),
        _ => Check::warning("service", "it runs, but has not caught up with the latest jobs", see_log),
    });
    checks
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let item = |f: &mut fmt::Formatter, word: &str, name: &str, text: &str, fix: &Option<String>| {
            writeln!(f, "  {}", format!("{word:<9}{name:<15}{text}").trim_end())?;
            let lines = fix.iter().flat_map(|fix| fix.lines()).zip(["fix: "].into_iter().chain(std::iter::repeat("")));
            lines.into_iter().try_for_each(|(line, label)| writeln!(f, "{label:>31}{line}"))
        };
        writeln!(f, "Checks")?;
        for Check { subject, level, finding, fix } in &self.checks {
            let word = match level {
                Level::Ok => "ok",
                Level::Warning => "warning",
                Level::Problem => "PROBLEM",
            };
            item(f, word, subject, finding, fix)?;
        }
        if !self.features.is_empty() {
            writeln!(f, "\nFeatures")?;
        }
        self.features.iter().try_for_each(|Feature { name, active, why_not, fix }| {
            item(f, if *active { "active" } else { "inactive" }, name, why_not.as_deref().unwrap_or_default(), fix)
        })
    }
}
