//! A file that appears complete or not at all.

use std::fs;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::{Cause, Result};

/// As many symbolic links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// New contents for a path, which replace the old ones only in [`commit`](Self::commit).
///
/// A replaced file's permissions are kept, and a symbolic link is followed, not replaced. On Linux
/// the contents have no name until then, so even a killed process leaves nothing behind.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("report.txt");
/// let mut file = spectral_sphere_io::AtomicFile::create(&path)?;
/// file.write_at(0, b"done")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"done");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    file: AtomicWriteFile,
}

impl AtomicFile {
    /// Starts new contents for `path`. Fails if it is read-only or not a regular file.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = target(path).and_then(|target| Ok(AtomicWriteFile::open(target)?));
        Ok(Self { path: path.to_owned(), file: file.map_err(|cause| cause.in_file(path))? })
    }

    /// Writes `bytes` at `offset`.
    pub fn write_at(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let written = self.file.seek(SeekFrom::Start(offset)).and_then(|_| self.file.write_all(bytes));
        written.map_err(|error| Cause::Io(error).in_file(&self.path))
    }

    /// Flushes the contents to the disk and gives them the name.
    pub fn commit(self) -> Result<()> {
        self.file.commit().map_err(|error| Cause::Io(error).in_file(&self.path))
    }
}

/// Where `path` leads, even if nothing is there yet.
fn target(path: &Path) -> Result<PathBuf, Cause> {
    match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => return Err(Cause::Unsupported("this is not a regular file".into())),
        Ok(metadata) if metadata.permissions().readonly() => return Err(Cause::Unsupported("it is read-only".into())),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
        _ => {}
    }
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&target) else { break };
        target.set_file_name(link);
    }
    Ok(target)
}
