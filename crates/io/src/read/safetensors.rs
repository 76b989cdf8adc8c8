//! The header of a `.safetensors` file. The `safetensors` crate needs the whole file in memory,
//! and its errors do not name the tensor, so only its types are used.

use safetensors::tensor::TensorInfo;
use serde_json::{Map, Value};

use super::npy::Encoding;
use super::source::Source;
use super::{Entry, Metadata};
use crate::element::Element;
use crate::{Cause, Tensor};

/// The header's key for what is not a tensor.
pub(crate) const METADATA_KEY: &str = "__metadata__";

/// The format's own limit.
const MAX_HEADER: u64 = 100_000_000;

fn damaged(fault: impl std::fmt::Display) -> Cause {
    Cause::Damaged(format!("not a valid .safetensors file: {fault}"))
}

/// The tensors, by name, and the metadata.
pub(super) fn header(source: &Source) -> Result<(Vec<Entry>, Option<Metadata>), Cause> {
    let size = source.slice(0, 8)?.try_into().map(u64::from_le_bytes).map_err(|_| damaged("it is truncated"))?;
    if size > MAX_HEADER.min(source.length() - 8) {
        let length = source.length();
        return Err(damaged(format!("its header claims {size} bytes of the {length} there are; is it truncated?")));
    }
    let mut header: Map<String, Value> = serde_json::from_slice(&source.slice(8, size)?).map_err(damaged)?;
    let metadata = serde_json::from_value(header.remove(METADATA_KEY).unwrap_or_default()).map_err(damaged)?;

    let mut tensors = Vec::new();
    for (name, value) in header {
        let info: TensorInfo = serde_json::from_value(value).map_err(|error| damaged(error).in_tensor(&name))?;
        tensors.push((info.data_offsets, Tensor { name, shape: info.shape, element: Element::Known(info.dtype) }));
    }
    tensors.sort_by_key(|(offsets, _)| *offsets);

    let mut entries = Vec::new();
    let (data, mut offset) = (8 + size, 8 + size);
    for ((start, end), tensor) in tensors {
        if start as u64 != offset - data || end < start {
            return Err(damaged("its data overlaps another tensor's, or leaves a hole").in_tensor(&tensor.name));
        }
        let stored = (end - start) as u64;
        for found in [stored, stored.min(source.length() - offset)] {
            tensor.check_stored(found).map_err(|cause| cause.in_tensor(&tensor.name))?;
        }
        entries.push(Entry { tensor, encoding: Encoding { offset, ..Encoding::default() }, member: 0 });
        offset += stored;
    }
    if offset != source.length() {
        return Err(damaged(format!("its last {} bytes belong to no tensor", source.length() - offset)));
    }
    entries.sort_by(|a, b| a.tensor.name.cmp(&b.tensor.name));
    Ok((entries, metadata))
}
