//! Where the plugin and the service meet.

use std::io;
use std::path::{Path, PathBuf};

use crate::controller::Config;
use crate::private_file::create_private_folder;

/// By default under Slurm's `StateSaveLocation`, which a backup controller shares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateDir {
    root: PathBuf,
    model: PathBuf,
    facts: PathBuf,
}

impl StateDir {
    pub fn of(config: &Config, state_save_location: &Path) -> Self {
        let root = config.state_dir.clone().unwrap_or_else(|| state_save_location.join("spredict"));
        Self {
            model: config.model.clone().unwrap_or_else(|| root.join("model")),
            facts: config.facts.clone().unwrap_or_else(|| root.join("facts.json")),
            root,
        }
    }

    /// Root gives a new folder to Slurm's user, who runs the plugin and the service.
    pub fn create(&self, slurm_uid: Option<u32>) -> io::Result<()> {
        create_private_folder(&self.root, slurm_uid)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn model(&self) -> &Path {
        &self.model
    }

    pub fn facts(&self) -> &Path {
        &self.facts
    }

    pub fn journal(&self) -> PathBuf {
        self.root.join("journal")
    }

    pub fn heartbeat(&self) -> PathBuf {
        self.root.join("heartbeat.json")
    }

    /// An empty file, so that a full disk still takes it.
    pub fn off_switch(&self) -> PathBuf {
        self.root.join("off")
    }

    pub fn is_off(&self) -> bool {
        self.off_switch().exists()
    }
}
