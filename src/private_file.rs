//! Writes files that hold users' data: whole or not at all, and for the owner and Slurm's user only.

use std::fs::{DirBuilder, File};
use std::io::{self, BufWriter, ErrorKind};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown, lchown};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, XattrFlags, fsetxattr};

/// Replaces `path` atomically with what `write` produces. `reader` is the uid of Slurm's user, if known.
pub fn write_private(
    path: &Path,
    reader: Option<u32>,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(io::Error::other("it exists and is not a regular file"));
    }
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::Builder::new().prefix(".spredict-").tempfile_in(folder)?;
    let mut output = BufWriter::new(draft.as_file());
    write(&mut output)?;
    let file = output.into_inner()?;
    if let Some(reader) = reader {
        let_read(file, reader)?;
    }
    file.sync_all()?;
    draft.persist(path)?;
    File::open(folder)?.sync_all()
}

/// Creates whatever is missing of `path`, for its owner alone. Root gives each new folder to `owner`.
pub fn create_private_folder(path: &Path, owner: Option<u32>) -> io::Result<()> {
    let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
    Vec::from_iter(missing).into_iter().rev().try_for_each(|folder| {
        match DirBuilder::new().mode(0o700).create(folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            Ok(()) if folder.metadata()?.uid() == 0 => lchown(folder, owner, None),
            result => result,
        }
    })
}

/// A folder held open, so that whoever owns its parent cannot swap it for a link and steer root's writes elsewhere.
pub struct HeldFolder(OwnedFd);

impl HeldFolder {
    /// Root refuses a symbolic link.
    pub fn open(path: &Path) -> io::Result<Self> {
        Self::open_as(Path::new("/proc/self").metadata()?.uid() == 0, path)
    }

    fn open_as(is_root: bool, path: &Path) -> io::Result<Self> {
        // A slash at the end would have a link followed.
        let path: PathBuf = path.components().collect();
        let links = if is_root { OFlags::NOFOLLOW } else { OFlags::empty() };
        match rustix::fs::open(&path, OFlags::DIRECTORY | OFlags::CLOEXEC | links, Mode::empty()) {
            Err(_) if is_root && path.is_symlink() => {
                Err(io::Error::other("it is a symbolic link; run this as Slurm's user, or set state_dir to its target"))
            }
            opened => Ok(Self(opened?)),
        }
    }

    /// Leads to this folder for as long as it is held.
    pub fn path(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

/// Root gives the file away, and can still read it. Anyone else names the reader in an access control list.
fn let_read(file: &File, reader: u32) -> io::Result<()> {
    match file.metadata()?.uid() {
        owner if owner == reader => Ok(()),
        0 => fchown(file, Some(reader), None),
        _ => match fsetxattr(file, "system.posix_acl_access", &acl_for(reader), XattrFlags::empty()) {
            // The file stays the owner's alone, which loses nothing; `spredict doctor` reports it.
            Err(rustix::io::Errno::OPNOTSUPP) => Ok(()),
            result => Ok(result?),
        },
    }
}

/// `user::rw-, user:READER:r--, group::---, mask::r--, other::---` in the kernel's encoding.
fn acl_for(reader: u32) -> Vec<u8> {
    const VERSION: u32 = 2;
    const NO_ID: u32 = u32::MAX;
    let entries: [(u16, u16, u32); 5] = [(1, 6, NO_ID), (2, 4, reader), (4, 0, NO_ID), (16, 4, NO_ID), (32, 0, NO_ID)];
    let mut acl = VERSION.to_le_bytes().to_vec();
    for (tag, permissions, id) in entries {
        acl.extend(tag.to_le_bytes().into_iter().chain(permissions.to_le_bytes()).chain(id.to_le_bytes()));
    }
    acl
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn new_folders_are_private_and_old_ones_stay_as_they_are() {
        let old = tempfile::tempdir().unwrap();
        std::fs::set_permissions(&old, std::fs::Permissions::from_mode(0o755)).unwrap();
        let path = old.path().join("lib/spredict");
        create_private_folder(&path, None).unwrap();
        create_private_folder(&path, None).unwrap();
        let modes = path.ancestors().take(3).map(|folder| folder.metadata().unwrap().mode() & 0o777);
        assert_eq!(Vec::from_iter(modes), [0o700, 0o700, 0o755]);
    }

    #[test]
    fn root_follows_no_link_in_a_folders_place_before_or_after_opening_it() {
        let parent = tempfile::tempdir().unwrap();
        let [state, moved, elsewhere] = ["state", "moved", "elsewhere"].map(|name| parent.path().join(name));
        [&state, &elsewhere].into_iter().try_for_each(std::fs::create_dir).unwrap();
        let held = HeldFolder::open_as(true, &state).unwrap();
        std::fs::rename(&state, &moved).unwrap();
        std::os::unix::fs::symlink(&elsewhere, &state).unwrap();
        write_private(&held.path().join("facts"), None, |_| Ok(())).unwrap();
        assert!(moved.join("facts").exists() && !elsewhere.join("facts").exists());
        for path in [state.clone(), state.join("")] {
            assert!(HeldFolder::open_as(true, &path).is_err_and(|error| error.to_string().contains("symbolic link")));
            assert!(HeldFolder::open_as(false, &path).is_ok());
        }
    }

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        write_private(&path, None, |output| output.write_all(b"old")).unwrap();
        assert!(
            write_private(&path, None, |output| output.write_all(b"new").and(Err(io::Error::other("full")))).is_err()
        );
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
