//! The lines that put a choice into effect.

use serde::Serialize;
use spredict::controller::{SOFT_LIMIT_FLAG, SlurmVersion};

use crate::setup::Setup;
use crate::tune::Choice;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Recommendation {
    pub spredict_toml: Vec<String>,
    pub slurm_conf: Vec<String>,
}

impl Recommendation {
    /// `scheduler_parameters` are the site's present ones, if they are known.
    pub fn of(choice: Choice, setup: &Setup, scheduler_parameters: Option<&str>) -> Self {
        let mut spredict_toml = vec![format!("mode = \"{}\"", choice.config().mode)];
        let mut slurm_conf = Vec::new();
        if let Some(quantile) = choice.plan_quantile {
            spredict_toml.push(format!("plan_quantile = {quantile}"));
            slurm_conf.extend(soft_limit_lines(scheduler_parameters));
        } else if choice.nudges() {
            spredict_toml.push("estimates = false".into());
        }
        if choice.nudges() {
            spredict_toml.push(format!("nudge_head_start_minutes = {}", choice.head_start.0));
            spredict_toml.push(format!("nudge_short_minutes = {}", choice.short.0));
        }
        let priority = setup.site.priority;
        if choice.nudges() && !priority.configured {
            slurm_conf.extend([
                "# Only if you have no priority weights. If you do,".into(),
                "# keep them and run this again with --slurm-conf.".into(),
                "PriorityType=priority/multifactor".into(),
                format!("PriorityWeightAge={}", priority.age_weight),
                format!("PriorityMaxAge={}", priority.max_age),
            ]);
        }
        Self { spredict_toml, slurm_conf }
    }
}

fn soft_limit_lines(parameters: Option<&str>) -> Vec<String> {
    let present: Vec<_> = parameters.unwrap_or_default().split(',').filter(|it| !it.is_empty()).collect();
    if present.iter().any(|parameter| parameter.eq_ignore_ascii_case(SOFT_LIMIT_FLAG)) {
        return Vec::new();
    }
    let mut lines = vec![format!("# Only on Slurm {} or later, with cons_tres.", SlurmVersion::FIRST_WITH_SOFT_LIMITS)];
    lines.extend(parameters.is_none().then(|| "# Add it to the parameters that you have.".into()));
    let present: String = present.iter().map(|parameter| format!("{},", parameter.escape_debug())).collect();
    lines.push(format!("SchedulerParameters={present}{SOFT_LIMIT_FLAG}"));
    lines
}
