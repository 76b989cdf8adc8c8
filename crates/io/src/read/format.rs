//! Which format a file has. Its first bytes decide, so a wrong or missing extension is harmless.

use std::path::Path;

use super::npy;
use crate::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Npy,
    Npz,
    Safetensors,
    Text,
}

/// How many of a file's first bytes [`Format::of`] needs.
pub(super) const START: u64 = 64;

pub(super) const PICKLE: &str = "this is a pickle, as torch.save writes. Loading one can run code, so it is never \
    opened. Convert it in Python: safetensors.torch.save_file(torch.load(path, weights_only=True), \"out.safetensors\")";

/// Formats that users have and that are not read, with what to do about each.
const REFUSED: [(&[u8], &str); 6] = [
    (b"version https://git-lfs", "this is a Git LFS pointer, not the tensors; fetch them with `git lfs pull`"),
    (b"\x1f\x8b", "this is a gzip file; unpack it first"),
    (b"\x89HDF", "this is an HDF5 file; save its tensors as .safetensors or .npz"),
    (b"GGUF", "this is a GGUF file; save its tensors as .safetensors or .npz"),
    (b"MATLAB 5.0", "this is a MATLAB file; save the matrix as CSV with writematrix"),
    (b"%%MatrixMarket", "this is a Matrix Market file; save the matrix as .npy or CSV"),
];

impl Format {
    pub(super) fn of(path: &Path, start: &[u8]) -> Result<Self, Cause> {
        match start {
            [] => return Err(Cause::Damaged("the file is empty".into())),
            // First, since the header's length can spell the mark of another format.
            [_, _, _, _, 0, 0, 0, 0, b'{', ..] => return Ok(Self::Safetensors),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => return Ok(Self::Npz),
            [0x80, 2..=5, ..] => return Err(Cause::Unsupported(PICKLE.into())),
            _ if start.starts_with(npy::MAGIC) => return Ok(Self::Npy),
            _ => {}
        }
        if let Some((_, advice)) = REFUSED.iter().find(|(mark, _)| start.starts_with(mark)) {
            return Err(Cause::Unsupported((*advice).into()));
        }
        // A file that is named like a binary format gets that format's account of what is wrong.
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => Self::Npy,
            Some("npz") => Self::Npz,
            Some("safetensors") => Self::Safetensors,
            Some("pt" | "pth" | "ckpt" | "pkl") => return Err(Cause::Unsupported(PICKLE.into())),
            _ => Self::Text,
        })
    }
}
