//! Locks that the kernel releases however their holder ends.

use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use spredict::private_file::create_private_folder;

pub const SERVICE: &str = "service.lock";

/// Whether some process holds that lock.
pub fn is_held(folder: &Path, name: &str) -> bool {
    File::open(folder.join(name)).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Makes `folder`, for its owner alone, and locks `name` in it. `None` if another process holds that lock.
    pub fn take(folder: &Path, name: &str) -> io::Result<Option<Self>> {
        create_private_folder(folder, None)?;
        let path = folder.join(name);
        let file = File::options().create(true).append(true).mode(0o600).open(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { file, path })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// False once the file has been deleted, after which the lock keeps nobody out.
    pub fn holds(&self, folder: &Path) -> bool {
        let inode = |file: io::Result<Metadata>| file.map(|file| file.ino()).ok();
        self.path.parent() == Some(folder) && inode(self.path.metadata()) == inode(self.file.metadata())
    }
}
