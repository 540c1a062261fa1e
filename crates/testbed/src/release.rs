//! The Slurm releases that tests run on.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;

use crate::output::Run;
use crate::paths::script;

/// A Slurm to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Release {
    V22_05,
    V24_11,
    /// 25.05.4 or later, where soft limits are harmless.
    Newest,
    /// What the running distribution ships, or the installation under the path in `SPREDICT_SLURM`.
    Local,
}

/// Such as `Version(24, 11, 5)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u8, pub u8, pub u8);

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{:02}.{}", self.0, self.1, self.2)
    }
}

impl Release {
    /// As `scripts/cluster` spells it.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::V22_05 => "22.05".into(),
            Self::V24_11 => "24.11".into(),
            Self::Newest => "newest".into(),
            Self::Local => std::env::var("SPREDICT_SLURM").unwrap_or_else(|_| "distro".into()),
        }
    }

    /// Its version, after fetching it if need be, or why it cannot be had.
    pub fn fetch(&self) -> Result<Version, String> {
        let output = script("version").arg(self.name()).attempt();
        match output.stdout.trim().split('.').map(str::parse).collect::<Result<Vec<u8>, _>>().as_deref() {
            Ok(&[year, month, micro]) => Ok(Version(year, month, micro)),
            _ => Err(output.stderr),
        }
    }

    #[track_caller]
    pub fn version(&self) -> Version {
        self.fetch().unwrap_or_else(|why| panic!("Slurm {} cannot be had: {why}", self.name()))
    }

    /// Its unpacked packages: `usr/`, and Slurm's own `.deb` files in `debs/`.
    pub fn tree(&self) -> PathBuf {
        script("fetch").arg(self.name()).succeed().stdout.trim().into()
    }

    /// Whether a test can run on it. If not, this names the release as skipped, or fails where `CI` is `true`.
    pub fn is_available(&self) -> bool {
        let Err(why) = self.fetch() else { return true };
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let message = format!("SKIPPED Slurm {} in {test}: {}\n", self.name(), why.trim());
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{message}");
        // Not `eprint!`, which the harness hides for a test that passes.
        std::io::stderr().write_all(message.as_bytes()).expect("standard error is open");
        false
    }
}

/// Runs `test` on 22.05, 24.11 and the newest, side by side, since a cluster mostly waits. The local Slurm joins them
/// where one is missing, or `SPREDICT_SLURM` is set.
pub fn each_release(test: impl Fn(&Release) + Sync) {
    let wanted = [Release::V22_05, Release::V24_11, Release::Newest];
    let mut releases: Vec<_> = wanted.iter().filter(|release| release.is_available()).collect();
    let needs_local = releases.len() < wanted.len() || std::env::var_os("SPREDICT_SLURM").is_some();
    if needs_local && Release::Local.is_available() {
        releases.push(&Release::Local);
    }
    let test_name = std::thread::current().name().unwrap_or_default().to_owned();
    std::thread::scope(|scope| {
        for release in releases {
            let thread = std::thread::Builder::new().name(format!("{test_name} on Slurm {}", release.name()));
            thread.spawn_scoped(scope, || test(release)).expect("a thread starts");
        }
    });
}

/// Runs `test` on one release, if that can be had.
pub fn on_release(release: Release, test: impl FnOnce(&Release)) {
    if release.is_available() {
        test(&release);
    }
}
