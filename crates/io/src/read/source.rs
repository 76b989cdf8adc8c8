//! The bytes of a file or a buffer, which several threads can read at once.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Cause;
use crate::error::reserve;

/// A pipe cannot seek, so it is held in memory, up to this size.
const MAX_PIPED_BYTES: u64 = 1 << 30;

trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// A cursor. Its clones share the bytes, and each has a position of its own.
#[derive(Clone)]
pub(super) struct Source {
    bytes: Arc<Mutex<dyn Seekable>>,
    length: u64,
    position: u64,
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, Cause> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            return Ok(Self { bytes: Arc::new(Mutex::new(file)), length: metadata.len(), position: 0 });
        }
        let mut bytes = Vec::new();
        if file.take(MAX_PIPED_BYTES).read_to_end(&mut bytes)? as u64 == MAX_PIPED_BYTES {
            return Err(Cause::Unsupported("a pipe must carry less than 1 GiB; save it to a file first".into()));
        }
        Ok(Self::from_bytes(bytes))
    }

    pub(super) fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { length: bytes.len() as u64, bytes: Arc::new(Mutex::new(io::Cursor::new(bytes))), position: 0 }
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    /// A cursor at `position`.
    pub(super) fn at(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }

    /// The `length` bytes from `start` on, or as many as there are.
    pub(super) fn slice(&self, start: u64, length: u64) -> Result<Vec<u8>, Cause> {
        let length = length.min(self.length.saturating_sub(start));
        let mut bytes = reserve(usize::try_from(length).unwrap_or(usize::MAX))?;
        self.at(start).take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.seek(SeekFrom::Start(self.position))?;
        let count = bytes.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
