//! NumPy's `.npz`: a zip archive of `.npy` files.

use zip::ZipArchive;
use zip::result::ZipError;

use super::format::PICKLE;
use super::source::Source;
use super::{Entry, npy};
use crate::Cause;

/// Deflate cannot shrink anything further than this, so a size beyond it is false.
const MAX_COMPRESSION: u64 = 1032;

pub(super) fn damaged(error: ZipError) -> Cause {
    Cause::Damaged(format!("not a valid .npz file, or truncated: {error}"))
}

/// The archive, and the header of each array in it.
pub(super) fn open(source: Source) -> Result<(ZipArchive<Source>, Vec<Entry>), Cause> {
    let most = source.length().saturating_mul(MAX_COMPRESSION);
    let mut archive = ZipArchive::new(source).map_err(damaged)?;
    for name in archive.file_names() {
        if name.ends_with("data.pkl") {
            return Err(Cause::Unsupported(PICKLE.into()));
        }
        if ["xl/workbook.xml", "content.xml"].contains(&name) {
            return Err(Cause::Unsupported("this is a workbook; export the sheet as CSV".into()));
        }
    }
    let mut entries = Vec::new();
    for member in 0..archive.len() {
        let mut file = archive.by_index(member).map_err(damaged)?;
        // macOS adds a copy of each name under `__MACOSX` when it packs an archive.
        let name = file.name().strip_suffix(".npy").filter(|name| !name.starts_with("__MACOSX/"));
        let Some(name) = name.map(str::to_owned) else { continue };
        let size = file.size().min(most);
        let (tensor, encoding) = npy::header(name.clone(), &mut file, size).map_err(|cause| cause.in_tensor(&name))?;
        entries.push(Entry { tensor, encoding, member });
    }
    Ok((archive, entries))
}
