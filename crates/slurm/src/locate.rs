//! Finds Slurm's user and spredict's files, even while the controller is down.

use std::path::{Path, PathBuf};
use std::time::Duration;

use spredict::controller::Config;
use spredict::live::StateDir;

use crate::conf_lines::{last_value, read_lines};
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

    /// From slurm.conf itself. The controller is asked only for a default, or if the files cannot be read.
    fn setting(&self, key: &str) -> Result<String, SlurmError> {
        match last_value(&read_lines(&self.conf_path()).unwrap_or_default(), key) {
            Some(value) => Ok(value.to_owned()),
            None => Ok(self.settings()?.get(key).to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_found_as_slurm_would_find_it() {
        let folder = tempfile::tempdir().unwrap();
        let conf = folder.path().join("slurm.conf");
        let text =
            "SlurmUser=first\nStateSaveLocation=/x/st SlurmdSpoolDir=/x/sp\nInclude users.conf\n#SlurmUser=old\n";
        std::fs::write(&conf, text).unwrap();
        std::fs::write(folder.path().join("users.conf"), " slurmuser = slurm # ours\r\nSlurmdUser=root\n").unwrap();
        let slurm = Slurm { conf: Some(conf), ..Slurm::default() };
        assert_eq!(slurm.state_dir(&Config::default()).unwrap().root(), Path::new("/x/st/spredict"));
        assert_eq!(slurm.setting("SlurmUser").unwrap(), "slurm");
    }
}
