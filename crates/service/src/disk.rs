//! Leaves room for slurmctld, which saves its own state on the same disk.

use std::io;
use std::path::Path;

const RESERVE_BYTES: u64 = 256 << 20;

/// Fails unless `bytes` fit beside the reserve: 256 MiB, or a tenth of a disk that is small.
pub fn ensure_room(folder: &Path, bytes: u64) -> io::Result<()> {
    let disk = rustix::fs::statvfs(folder)?;
    let (free, size) = (disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize);
    if free >= bytes + RESERVE_BYTES.min(size / 10) {
        return Ok(());
    }
    let problem = format!("the disk of {} is nearly full, and the rest is left to Slurm", folder.display());
    Err(io::Error::new(io::ErrorKind::StorageFull, problem))
}
