//! Writing: the header first, then each tensor at its place, in any order and from any thread.

mod atomic;
mod header;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use spectral_sphere::{Input, Layout, View};

pub use self::atomic::AtomicFile;
use crate::read::CHUNK;
use crate::{Cause, Error, Metadata, Result, Tensor, TensorFile, ThreeD};

/// The place of one tensor in the file.
struct Slot {
    tensor: Tensor,
    offset: u64,
    length: usize,
    filled: AtomicUsize,
    /// Where each piece that has been written starts.
    pieces: Mutex<BTreeSet<usize>>,
}

/// A `.npy` or `.safetensors` file in the making. It is an [`AtomicFile`]: dropping it before
/// [`finish`](Self::finish) leaves the target as it was, so the target can also be an input.
pub struct TensorWriter {
    path: PathBuf,
    file: Mutex<AtomicFile>,
    slots: BTreeMap<String, Slot>,
}

impl TensorWriter {
    /// Starts a file with these tensors, in the format that its extension names. Only
    /// `.safetensors` keeps names and metadata.
    pub fn create(path: impl AsRef<Path>, mut tensors: Vec<Tensor>, metadata: Option<&Metadata>) -> Result<Self> {
        let path = path.as_ref();
        // The widest types go first, so that every tensor is aligned.
        tensors.sort_by_key(|tensor| Reverse(tensor.dtype().map_or(0, |dtype| dtype.bitsize())));
        let header = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => header::npy(&tensors),
            Some("safetensors") => header::safetensors(&tensors, metadata),
            _ => Err(Cause::Unsupported("an output file must end in .npy or .safetensors".into())),
        };
        let header = header.map_err(|cause| cause.in_file(path))?;
        let mut file = AtomicFile::create(path)?;
        file.write_at(0, &header)?;

        let mut slots = BTreeMap::new();
        let mut offset = header.len() as u64;
        for tensor in tensors {
            let length = tensor.bytes().map_err(|cause| cause.in_file(path))?;
            slots.insert(
                tensor.name.clone(),
                Slot { tensor, offset, length, filled: AtomicUsize::new(0), pieces: Mutex::default() },
            );
            offset += length as u64;
        }
        Ok(Self { path: path.to_owned(), file: Mutex::new(file), slots })
    }

    /// Rounds `matrix` to the type of the tensor `name` and stores it. `index` is its position in
    /// a stack, and 0 otherwise. A tensor of any shape can also be given as one row of all its
    /// entries. Values that do not fit the type are an error.
    pub fn write(&self, name: &str, index: usize, matrix: View<'_>) -> Result<()> {
        let slot = self.slot(name)?;
        let float = slot.tensor.float();
        let size = float.dtype().bitsize() / 8;
        let length = matrix.data().len() * size;
        let mut unfoldings = ThreeD::ALL.iter().filter_map(|&three_d| slot.tensor.unfold(Some(three_d)).ok());
        let has_room = unfoldings.any(|each| (each.rows, each.columns) == matrix.shape() && index < each.count);
        let is_flat = (index, matrix.rows(), length) == (0, 1, slot.length);
        if !(has_room || is_flat) || slot.tensor.dtype().ok() != Some(float.dtype()) {
            return Err(self.misfit(name));
        }
        matrix.check_finite(Input::Matrix).map_err(|error| self.error(name, error.into()))?;
        float.check_fit(matrix).map_err(|cause| self.error(name, cause))?;

        let reordered = (matrix.layout() != Layout::RowMajor).then(|| matrix.to_layout(Layout::RowMajor));
        let values = reordered.as_ref().map_or(matrix, |matrix| matrix.view()).data();
        for (chunk, start) in values.chunks(CHUNK).zip((index * length..).step_by(CHUNK * size)) {
            self.fill(slot, start, &float.encode(chunk))?;
        }
        Ok(())
    }

    /// Copies `tensor` from `source`, bit for bit, whatever its type and shape.
    pub fn copy(&self, source: &TensorFile, tensor: &Tensor) -> Result<()> {
        let slot = self.slot(&tensor.name)?;
        if slot.tensor != *tensor {
            return Err(self.misfit(&tensor.name));
        }
        // The outer error is the source's, the inner one this file's.
        source.with_bytes(tensor, |stream| {
            let mut chunk = vec![0; slot.length.min(8 * CHUNK)];
            for start in (0..slot.length).step_by(8 * CHUNK) {
                let bytes = &mut chunk[..(slot.length - start).min(8 * CHUNK)];
                stream.read_exact(bytes)?;
                if let Err(error) = self.fill(slot, start, bytes) {
                    std::io::copy(stream, &mut std::io::sink())?;
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }

    /// Puts the file in place. Fails unless every tensor has been written once.
    pub fn finish(self) -> Result<()> {
        if let Some(slot) = self.slots.values().find(|slot| slot.filled.load(Ordering::Relaxed) != slot.length) {
            return Err(self.error(&slot.tensor.name, Cause::Unsupported("it was not written exactly once".into())));
        }
        self.file.into_inner().unwrap_or_else(PoisonError::into_inner).commit()
    }

    fn slot(&self, name: &str) -> Result<&Slot> {
        self.slots.get(name).ok_or_else(|| self.misfit(name))
    }

    fn misfit(&self, name: &str) -> Error {
        self.error(name, Cause::Unsupported("the file was not created with room for it".into()))
    }

    fn fill(&self, slot: &Slot, start: usize, bytes: &[u8]) -> Result<()> {
        if !slot.pieces.lock().unwrap_or_else(PoisonError::into_inner).insert(start) {
            return Err(self.error(&slot.tensor.name, Cause::Unsupported("it was written twice".into())));
        }
        self.file.lock().unwrap_or_else(PoisonError::into_inner).write_at(slot.offset + start as u64, bytes)?;
        slot.filled.fetch_add(bytes.len(), Ordering::Relaxed);
        Ok(())
    }

    fn error(&self, name: &str, cause: Cause) -> Error {
        cause.in_tensor(name).in_file(&self.path)
    }
}
