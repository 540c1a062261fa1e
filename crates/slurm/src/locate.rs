//! Finds Slurm's user and spredict's files, even while the controller is down.

use std::path::{Path, PathBuf};
use std::time::Duration;

use spredict::controller::Config;
use spredict::live::StateDir;

use crate::{Slurm, SlurmError};

/// The uid of `SlurmUser`, on a machine that has Slurm.
pub fn slurm_user() -> Option<u32> {
    Slurm { timeout: Duration::from_secs(5), ..Slurm::default() }.user().ok().flatten()
}

impl Slurm {
    /// Where slurm.conf is: as `$SLURM_CONF` says, or else in one of the usual places.
    pub fn conf_path(&self) -> PathBuf {
        let usual = ["/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf", "/usr/local/etc/slurm.conf"].map(Path::new);
        let given = self.conf.clone().or_else(|| std::env::var_os("SLURM_CONF").map(PathBuf::from));
        given.unwrap_or_else(|| usual.into_iter().find(|path| path.exists()).unwrap_or(usual[0]).to_owned())
    }

    pub fn config_path(&self) -> PathBuf {
        Config::path_beside(&self.conf_path())
    }

    /// The uid of `SlurmUser`, if this machine knows that user.
    pub fn user(&self) -> Result<Option<u32>, SlurmError> {
        let setting = self.setting("SlurmUser")?;
        let name = setting.split('(').next().unwrap_or_default();
        Ok(self.look_up_users(&[name])?.into_keys().next())
    }

    /// Where `config` puts the model, the facts and the service's state.
    pub fn state_dir(&self, config: &Config) -> Result<StateDir, SlurmError> {
        let state_save_location = match config.state_dir {
            Some(_) => String::new(),
            None => self.setting("StateSaveLocation")?,
        };
        Ok(StateDir::of(config, Path::new(&state_save_location)))
    }

    /// From slurm.conf itself. The controller is asked only for what is left to a default or an included file.
    fn setting(&self, key: &str) -> Result<String, SlurmError> {
        let conf = std::fs::read(self.conf_path()).unwrap_or_default();
        match setting_in(&String::from_utf8_lossy(&conf), key) {
            Some(value) => Ok(value.to_owned()),
            None => Ok(self.settings()?.get(key).to_owned()),
        }
    }
}

fn setting_in<'a>(conf: &'a str, key: &str) -> Option<&'a str> {
    let pairs = conf.lines().filter_map(|line| line.split('#').next()?.split_once('='));
    let (_, value) = pairs.rev().find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
    Some(value.trim().trim_matches('"'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_found_as_slurm_would_find_it() {
        let conf = "#SlurmUser=old\nSlurmUser=first\n slurmuser = slurm # ours\r\nSlurmdUser=root\n";
        assert_eq!((setting_in(conf, "SlurmUser"), setting_in(conf, "StateSaveLocation")), (Some("slurm"), None));
    }
}
