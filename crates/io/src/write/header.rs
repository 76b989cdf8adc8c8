//! The headers of the two formats that are written. The entries follow, little-endian and row-major.

use safetensors::tensor::TensorInfo;
use serde_json::{Map, json};

use crate::element::NUMPY_CODES;
use crate::read::npy::MAGIC;
use crate::read::safetensors::METADATA_KEY;
use crate::{Cause, Metadata, Tensor};

/// NumPy starts the entries at a multiple of 64 bytes.
pub(super) fn npy(tensors: &[Tensor]) -> Result<Vec<u8>, Cause> {
    let refuse = |reason: String| Cause::Unsupported(format!("{reason}; write .safetensors instead"));
    let [tensor] = tensors else {
        return Err(refuse(format!("a .npy file holds one tensor, and there are {}", tensors.len())));
    };
    let dtype = tensor.dtype()?;
    let Some((code, _)) = NUMPY_CODES.iter().find(|(_, known)| *known == dtype) else {
        return Err(refuse(format!("a .npy file cannot hold {}", dtype.to_string().to_lowercase())));
    };
    let shape: String = tensor.shape.iter().map(|side| format!("{side}, ")).collect();
    let text = format!("{{'descr': '<{code}', 'fortran_order': False, 'shape': ({shape}), }}");
    let before = MAGIC.len() + 4;
    let size = (before + text.len() + 1).next_multiple_of(64) - before;
    let size = u16::try_from(size).map_err(|_| refuse("the tensor has too many dimensions for .npy".into()))?;
    let padded = format!("{text:width$}\n", width = usize::from(size) - 1);
    Ok([MAGIC, &[1, 0], &size.to_le_bytes(), padded.as_bytes()].concat())
}

/// For tensors that are stored in this order. The entries start at a multiple of 8 bytes.
pub(super) fn safetensors(tensors: &[Tensor], metadata: Option<&Metadata>) -> Result<Vec<u8>, Cause> {
    let mut header = Map::new();
    let mut start = 0;
    for tensor in tensors {
        let end = start + tensor.bytes().map_err(|cause| cause.in_tensor(&tensor.name))?;
        let info = TensorInfo { dtype: tensor.dtype()?, shape: tensor.shape.clone(), data_offsets: (start, end) };
        if tensor.name == METADATA_KEY || header.insert(tensor.name.clone(), json!(info)).is_some() {
            return Err(Cause::Unsupported("its name is already taken".into()).in_tensor(&tensor.name));
        }
        start = end;
    }
    if let Some(metadata) = metadata {
        header.insert(METADATA_KEY.to_owned(), json!(metadata));
    }
    let mut text = json!(header).to_string().into_bytes();
    text.resize(text.len().next_multiple_of(8), b' ');
    Ok([&(text.len() as u64).to_le_bytes(), &text[..]].concat())
}
