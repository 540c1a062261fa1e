//! The cluster, spredict's configuration for it, and the service's own files.

use std::io;
use std::path::{Path, PathBuf};

use rustix::process::{Gid, Uid, geteuid};
use spredict::controller::{Config, ConfigError};
use spredict::live::StateDir;
use spredict_slurm::Slurm;

use crate::Error;

#[derive(Clone, Debug)]
pub struct Site {
    pub slurm: Slurm,
    pub config: Config,
    pub state: StateDir,
}

impl Site {
    /// The local cluster. A missing spredict.toml gives the defaults.
    pub fn find() -> Result<Self, Error> {
        let path = Self::config_path();
        match Config::load(&path) {
            Ok(config) => Self::with(config),
            Err(ConfigError::Read(error)) if error.kind() == io::ErrorKind::NotFound => Self::with(Config::default()),
            Err(problem) => Err(Error::Config { path, problem }),
        }
    }

    pub(crate) fn with(config: Config) -> Result<Self, Error> {
        let slurm = Slurm::default();
        Ok(Self { state: slurm.state_dir(&config)?, slurm, config })
    }

    pub(crate) fn config_path() -> PathBuf {
        Slurm::default().config_path()
    }

    /// Root gives up being root, so that the plugin and the service can read and replace every file that is written.
    /// Call it before starting a thread.
    pub fn act_as_slurm_user() -> Result<(), Error> {
        let slurm = Slurm::default();
        let user = slurm.user()?.map(Uid::from_raw).ok_or(Error::NotPrivileged)?;
        if geteuid() == user {
            return Ok(());
        }
        if !geteuid().is_root() {
            return Err(Error::NotPrivileged);
        }
        let groups = slurm.run("id", &["-G", &user.as_raw().to_string()])?;
        let groups = Vec::from_iter(groups.split_whitespace().flat_map(str::parse).map(Gid::from_raw));
        let switch = || -> io::Result<()> {
            rustix::thread::set_thread_groups(&groups)?;
            rustix::thread::set_thread_gid(*groups.first().ok_or(io::ErrorKind::NotFound)?)?;
            Ok(rustix::thread::set_thread_uid(user)?)
        };
        switch().map_err(Error::CannotSwitchUser)
    }

    pub(crate) fn ledger_file(&self) -> PathBuf {
        self.state.root().join("ledger.json")
    }

    pub(crate) fn activity_file(&self) -> PathBuf {
        self.state.root().join("activity.json")
    }

    pub(crate) fn training_file(&self) -> PathBuf {
        self.state.root().join("training.json")
    }

    pub(crate) fn metrics_file(&self) -> PathBuf {
        self.config.service.metrics_file.clone().unwrap_or_else(|| self.state.root().join("metrics.prom"))
    }

    /// Such as `model.previous`.
    pub(crate) fn beside_model(&self, suffix: &str) -> PathBuf {
        let mut path = self.state.model().as_os_str().to_owned();
        path.push(suffix);
        path.into()
    }

    pub(crate) fn model_folder(&self) -> &Path {
        self.state.model().parent().unwrap_or(self.state.root())
    }
}
