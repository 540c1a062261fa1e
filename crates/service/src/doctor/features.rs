//! Which features the policy allows on this cluster, by the policy's own conditions.

use serde::Serialize;
use spredict::controller::{Config, Mode, SOFT_LIMIT_FLAG, Scheduler, Settings, Skip, SlurmVersion};
use spredict_slurm::SlurmSettings;

use super::Check;
use crate::status::Status;

#[derive(Serialize)]
pub struct Feature {
    pub name: &'static str,
    pub active: bool,
    pub why_not: Option<String>,
    pub fix: Option<String>,
}

/// `blocker` is a problem that keeps the plugin from predicting at all. Every obstacle is named, not only the first.
pub fn all(
    config: &Config,
    scheduler: Scheduler,
    slurm: &SlurmSettings,
    status: &Status,
    blocker: Option<&Check>,
) -> Vec<Feature> {
    let partitions = config.partitions.keys().map(String::as_str).chain([""]);
    let settings = Vec::from_iter(partitions.map(|partition| config.settings(partition)));
    let acting = || settings.iter().filter(|settings| settings.mode > Mode::Watch);
    let when = |condition: bool, skip| condition.then_some(skip);
    let enabled = |anywhere: fn(&Settings) -> bool| when(!acting().any(anywhere), Skip::NotEnabled);
    let back_off = status.service.as_ref().filter(|_| status.guard_alive).map(|it| it.back_off).unwrap_or_default();
    let stale = when(!status.facts_fresh, Skip::StaleFacts);
    let federated = when(status.federated, Skip::Federated);
    let head_start = acting().map(|settings| settings.head_start).max().unwrap_or_default();

    let feature = |name, keys: &str, obstacles: &[Option<Skip>]| {
        let switches = [when(status.off, Skip::Off), when(!scheduler.last_plugin, Skip::NotLastPlugin)];
        let switches = switches.iter().filter(|_| !obstacles.is_empty() && blocker.is_none());
        let skips = Vec::from_iter(switches.chain(obstacles).flatten());
        let blocked = blocker.map(|check| format!("see the problem with the {}", check.subject));
        let why_not = Vec::from_iter(blocked.into_iter().chain(skips.iter().map(ToString::to_string))).join("; ");
        let mut fixes = Vec::from_iter(skips.into_iter().map(|&skip| fix(skip, keys, slurm)));
        fixes.dedup();
        let given = |text: String| Some(text).filter(|text| !text.is_empty());
        Feature { name, active: why_not.is_empty(), why_not: given(why_not), fix: given(fixes.join("\n")) }
    };
    let soft_limits = scheduler.soft_limits().err();
    let estimates = match soft_limits {
        Some(Skip::SlurmTooOld) => vec![soft_limits],
        _ => vec![enabled(|it| it.estimates), soft_limits, stale, federated, when(back_off.estimates, Skip::BackedOff)],
    };
    let nudge = [
        enabled(|it| it.head_start.0 > 0),
        scheduler.age_overtakes(head_start).err(),
        federated,
        when(back_off.estimates, Skip::BackedOff),
    ];
    let fill = [
        enabled(|it| it.mode == Mode::Fill),
        when(!status.guard_alive && !config.fill_without_guard, Skip::NoGuard),
        stale,
        federated,
        when(back_off.fills, Skip::BackedOff),
    ];
    vec![
        feature("predictions", "", &[]),
        feature("advice", "mode = \"estimate\"", &[enabled(|_| true), when(back_off.warnings, Skip::BackedOff)]),
        feature("estimates", "mode = \"estimate\", estimates = true", &estimates),
        feature("nudge", "mode = \"estimate\", and nudge_head_start_minutes from `spredict tune`", &nudge),
        feature("fill", "mode = \"fill\"", &fill),
    ]
}

fn fix(skip: Skip, keys: &str, slurm: &SlurmSettings) -> String {
    match skip {
        Skip::NotEnabled => format!("in spredict.toml: {keys}"),
        Skip::Off => "spredict on".into(),
        Skip::NotLastPlugin => "in slurm.conf, put spredict last in JobSubmitPlugins".into(),
        Skip::SlurmTooOld => format!("upgrade Slurm to {} or later", SlurmVersion::FIRST_WITH_SOFT_LIMITS),
        Skip::NoSoftLimitFlag => {
            let flags = format!("{},{SOFT_LIMIT_FLAG}", slurm.get("SchedulerParameters"));
            format!("in slurm.conf: SchedulerParameters={}", flags.trim_start_matches(','))
        }
        Skip::NotConsTres => "in slurm.conf: SelectType=select/cons_tres".into(),
        Skip::NotMultifactor => "in slurm.conf: PriorityType=priority/multifactor".into(),
        Skip::AgeCannotOvertake => {
            "in slurm.conf: PriorityWeightAge above 0, PriorityMaxAge above the head start".into()
        }
        Skip::NoGuard | Skip::StaleFacts => "systemctl enable --now spredict".into(),
        Skip::BackedOff => "see `spredict status`; it resumes when the live figures recover".into(),
        _ => "none; see docs/safety.md".into(),
    }
}

/// The flag lets any user's own `--time-min` past limits, and only an acting plugin clears that.
pub fn open_soft_limits(config: &Config, scheduler: Scheduler) -> Option<Check> {
    let is_cleared = config.mode > Mode::Watch && scheduler.last_plugin && scheduler.soft_limits().is_ok();
    (scheduler.soft_limit_flag && !is_cleared && !config.allow_user_time_min).then(|| {
        Check::warning(
            "slurm.conf",
            "time_min_as_soft_limit lets users' own --time-min past MaxTime, and spredict is not clearing it",
            "turn estimates on; or run `spredict off`, remove the flag, and run `spredict on`",
        )
    })
}
