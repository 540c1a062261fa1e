//! spredict.toml, the one configuration file, which lies beside slurm.conf.

use std::collections::BTreeMap;
use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::live::ServiceConfig;
use crate::prediction::RuntimePrediction;
use crate::units::{Minutes, Seconds};

/// Each mode adds to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Predicts and logs; changes nothing and tells users nothing.
    #[default]
    Watch,
    /// Sets `time_min` and the priority nudge, and advises users.
    Estimate,
    /// Also sets the limit of jobs that came without one.
    Fill,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Watch => "watch",
            Self::Estimate => "estimate",
            Self::Fill => "fill",
        })
    }
}

/// The keys are described in docs/configuration.md.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub mode: Mode,
    pub estimates: bool,
    pub plan_quantile: f32,
    pub nudge_head_start_minutes: Minutes,
    pub nudge_short_minutes: Minutes,
    pub fill_min_history: u32,
    pub fill_min_minutes: Minutes,
    pub fill_without_guard: bool,
    pub allow_user_time_min: bool,
    pub log_every_job: bool,
    pub facts_max_age_minutes: Minutes,
    pub state_dir: Option<PathBuf>,
    pub model: Option<PathBuf>,
    pub facts: Option<PathBuf>,
    pub exclude: Exclusions,
    #[serde(rename = "partition")]
    pub partitions: BTreeMap<String, Overrides>,
    pub service: ServiceConfig,
}

/// Jobs of these users, accounts and QOS are only watched.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exclusions {
    pub users: Vec<String>,
    pub accounts: Vec<String>,
    pub qos: Vec<String>,
}

/// What one partition sets differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Overrides {
    pub mode: Option<Mode>,
    pub estimates: Option<bool>,
    pub plan_quantile: Option<f32>,
    pub nudge_head_start_minutes: Option<Minutes>,
    pub nudge_short_minutes: Option<Minutes>,
    pub fill_min_history: Option<u32>,
    pub fill_min_minutes: Option<Minutes>,
}

/// The settings that hold for one job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub mode: Mode,
    pub estimates: bool,
    pub plan_quantile: f32,
    /// The largest head start that the nudge gives; zero turns it off.
    pub head_start: Seconds,
    /// The runtime that the nudge counts as short.
    pub short: Seconds,
    pub fill_min_history: u32,
    pub fill_min: Minutes,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error(transparent)]
    Read(#[from] io::Error),
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("{key} must be {expected}")]
    OutOfRange { key: String, expected: &'static str },
}

impl Default for Config {
    fn default() -> Self {
        Self {
            mode: Mode::Watch,
            estimates: true,
            plan_quantile: RuntimePrediction::DEFAULT_PLAN_QUANTILE,
            nudge_head_start_minutes: Minutes(0),
            nudge_short_minutes: Minutes(60),
            fill_min_history: 5,
            fill_min_minutes: Minutes(10),
            fill_without_guard: false,
            allow_user_time_min: false,
            log_every_job: true,
            facts_max_age_minutes: Minutes(10),
            state_dir: None,
            model: None,
            facts: None,
            exclude: Exclusions::default(),
            partitions: BTreeMap::new(),
            service: ServiceConfig::default(),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Config::default().overridden(&Overrides::default())
    }
}

impl Config {
    pub fn path_beside(slurm_conf: &Path) -> PathBuf {
        slurm_conf.with_file_name("spredict.toml")
    }

    /// Relative paths in the file start at its folder.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let mut config: Self = std::fs::read_to_string(path)?.parse()?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths = [&mut config.state_dir, &mut config.model, &mut config.facts, &mut config.service.metrics_file];
        for named in paths.into_iter().flatten() {
            *named = folder.join(&*named);
        }
        Ok(config)
    }

    /// The settings for a job in `partitions`, a comma-separated list. Where they differ, the most cautious holds.
    pub fn settings(&self, partitions: &str) -> Settings {
        let of = |name| self.overridden(self.partitions.get(name).unwrap_or(&Overrides::default()));
        partitions.split(',').map(of).reduce(Settings::most_cautious).expect("split yields at least one part")
    }

    /// The furthest that the plugin goes in any partition.
    pub fn highest_mode(&self) -> Mode {
        self.partitions.values().filter_map(|overrides| overrides.mode).fold(self.mode, Mode::max)
    }

    fn overridden(&self, overrides: &Overrides) -> Settings {
        Settings {
            mode: overrides.mode.unwrap_or(self.mode),
            estimates: overrides.estimates.unwrap_or(self.estimates),
            plan_quantile: overrides.plan_quantile.unwrap_or(self.plan_quantile),
            head_start: overrides.nudge_head_start_minutes.unwrap_or(self.nudge_head_start_minutes).seconds(),
            short: overrides.nudge_short_minutes.unwrap_or(self.nudge_short_minutes).seconds(),
            fill_min_history: overrides.fill_min_history.unwrap_or(self.fill_min_history),
            fill_min: overrides.fill_min_minutes.unwrap_or(self.fill_min_minutes),
        }
    }
}

impl FromStr for Config {
    type Err = ConfigError;

    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let config: Self = toml::from_str(text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            ConfigError::Syntax {
                line: 1 + before.filter(|&byte| byte == b'\n').count(),
                message: error.message().to_owned(),
            }
        })?;
        require(config.facts_max_age_minutes.0 > 0, "", "facts_max_age_minutes", "at least 1")?;
        config.overridden(&Overrides::default()).check("")?;
        for (name, overrides) in &config.partitions {
            config.overridden(overrides).check(&format!("partition.{name}."))?;
        }
        Ok(config)
    }
}

impl Settings {
    fn most_cautious(self, other: Self) -> Self {
        Self {
            mode: self.mode.min(other.mode),
            estimates: self.estimates && other.estimates,
            plan_quantile: self.plan_quantile.max(other.plan_quantile),
            head_start: self.head_start.min(other.head_start),
            short: self.short.min(other.short),
            fill_min_history: self.fill_min_history.max(other.fill_min_history),
            fill_min: self.fill_min.max(other.fill_min),
        }
    }

    fn check(&self, table: &str) -> Result<(), ConfigError> {
        let is_share = self.plan_quantile > 0.0 && self.plan_quantile <= 1.0;
        require(is_share, table, "plan_quantile", "above 0 and at most 1, such as 0.8")?;
        require(self.short.0 > 0, table, "nudge_short_minutes", "at least 1")?;
        require(self.fill_min_history > 0, table, "fill_min_history", "at least 1")?;
        require(self.fill_min.0 > 0, table, "fill_min_minutes", "at least 1")
    }
}

fn require(holds: bool, table: &str, key: &str, expected: &'static str) -> Result<(), ConfigError> {
    if holds { Ok(()) } else { Err(ConfigError::OutOfRange { key: format!("{table}{key}"), expected }) }
}

impl Exclusions {
    pub fn covers_user(&self, user: &str) -> bool {
        self.users.iter().any(|excluded| excluded == user)
    }

    /// `qos` may be a list. Slurm ignores the case of accounts and QOS.
    pub fn covers(&self, user: &str, account: &str, qos: &str) -> bool {
        let listed = |names: &[String], name: &str| names.iter().any(|excluded| excluded.eq_ignore_ascii_case(name));
        self.covers_user(user) || listed(&self.accounts, account) || qos.split(',').any(|qos| listed(&self.qos, qos))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_file_only_watches() {
        let config: Config = "".parse().unwrap();
        assert_eq!((config.highest_mode(), config.settings("any").head_start), (Mode::Watch, Seconds(0)));
    }

    #[test]
    fn the_example_shows_the_defaults() {
        let example = include_str!("../../slurm-plugin/spredict.toml");
        let uncommented = example.replace("\n##", "\n ##").replace("\n#", "\n");
        assert!(uncommented.contains("\nplan_quantile"));
        assert_eq!(uncommented.parse::<Config>().unwrap(), Config::default());
    }

    #[test]
    fn partitions_override_and_a_list_takes_the_most_cautious() {
        let text = "mode = 'estimate'\n[partition.a]\nmode = 'fill'\n[partition.b]\nplan_quantile = 0.9";
        let config: Config = text.parse().unwrap();
        let seen = ["a", "b", "a,b", "c"].map(|list| config.settings(list)).map(|it| (it.mode, it.plan_quantile));
        assert_eq!(seen, [(Mode::Fill, 0.8), (Mode::Estimate, 0.9), (Mode::Estimate, 0.9), (Mode::Estimate, 0.8)]);
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let config: Config = "\u{feff}# site\r\nmode = \"fill\"\r\n".parse().unwrap();
        assert_eq!(config.mode, Mode::Fill);
    }

    #[test]
    fn errors_name_the_line_or_the_key() {
        for (text, expected) in [
            ("\nmode = 'kill'", "line 2: unknown variant `kill`, expected one of `watch`, `estimate`, `fill`"),
            ("mode = 'fill'\n\n[exclude]\nuser = []", "line 4: unknown field `user`"),
            ("plan_quantile = 80", "plan_quantile must be above 0 and at most 1"),
            ("plan_quantile = nan", "plan_quantile must be above 0 and at most 1"),
            ("[partition.gpu]\nfill_min_history = 0", "partition.gpu.fill_min_history must be at least 1"),
        ] {
            let error = text.parse::<Config>().unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
