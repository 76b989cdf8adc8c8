//! NumPy's `.npy` header, and the byte orders and layouts that it allows.
//!
//! The header is a Python dictionary with three fixed keys. They are looked up directly: a general
//! parser of Python literals takes exponential time on nested brackets.

use std::io::Read;

use safetensors::Dtype;

use crate::element::{Element, NUMPY_CODES};
use crate::error::reserve;
use crate::{Cause, Tensor};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses headers over 10,000 bytes unless told otherwise.
const MAX_HEADER: u64 = 1 << 16;

/// Where a tensor's entries start, and how they differ from little-endian, row-major ones.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Encoding {
    pub(super) offset: u64,
    pub(super) big_endian: bool,
    pub(super) column_major: bool,
}

/// Reads the header of a `.npy` stream of `length` bytes.
pub(super) fn header(name: String, stream: &mut dyn Read, length: u64) -> Result<(Tensor, Encoding), Cause> {
    let damaged = |fault: &str| Cause::Damaged(format!("not a valid .npy file: {fault}"));
    let mut next = |count: u64| {
        let mut bytes = Vec::new();
        let complete = stream.take(count).read_to_end(&mut bytes)? as u64 == count;
        if complete { Ok(bytes) } else { Err(damaged("its header is truncated")) }
    };
    let width = match next(8)?.strip_prefix(MAGIC) {
        Some([1, _]) => 2,
        Some([2 | 3, _]) => 4,
        Some(_) => return Err(damaged("its version is not 1, 2 or 3")),
        None => return Err(damaged("it does not start with NumPy's mark")),
    };
    let size = next(width)?.iter().rev().fold(0, |size, &byte| size << 8 | u64::from(byte));
    if size > MAX_HEADER {
        return Err(damaged(&format!("its header claims to be {size} bytes long")));
    }
    let text = String::from_utf8_lossy(&next(size)?).replace('"', "'");
    let (element, big_endian) = value(&text, "descr").and_then(element).ok_or_else(|| damaged("no type"))?;
    let shape = value(&text, "shape").and_then(shape).ok_or_else(|| damaged("its header has no valid shape"))?;
    let column_major = match value(&text, "fortran_order") {
        Some(value) if value.starts_with("True") => true,
        Some(value) if value.starts_with("False") => false,
        _ => return Err(damaged("its header gives no order")),
    };
    let (tensor, offset) = (Tensor { name, shape, element }, 8 + width + size);
    if let Element::Known(_) = tensor.element {
        tensor.check_stored(length.saturating_sub(offset))?;
    }
    Ok((tensor, Encoding { offset, big_endian, column_major }))
}

/// The header from the value of `key` on.
fn value<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}'"))?.1.trim_start().strip_prefix(':')?.trim_start())
}

/// The type, and whether it is big-endian.
fn element(value: &str) -> Option<(Element, bool)> {
    if value.starts_with('[') {
        return Some((Element::Other("a record".into()), false));
    }
    let (description, _) = value.strip_prefix('\'')?.split_once('\'')?;
    let code = description.trim_start_matches(['<', '>', '|', '=']);
    let element = match NUMPY_CODES.iter().find(|(known, _)| *known == code) {
        Some(&(_, dtype)) => Element::Known(dtype),
        None => Element::Other(match code.as_bytes() {
            [b'c', ..] => "complex".into(),
            [b'O', ..] => "a pickled Python object".into(),
            [b'U' | b'S', ..] => "text".into(),
            b"V2" => "two raw bytes (NumPy has no bf16: save it as .safetensors)".into(),
            [b'f', ..] => "long double".into(),
            _ => format!("{description:?}"),
        }),
    };
    Some((element, description.starts_with('>')))
}

fn shape(value: &str) -> Option<Vec<usize>> {
    let (sides, _) = value.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote `3L`.
    sides.trim().split_terminator(',').map(|side| side.trim().trim_end_matches('L').parse().ok()).collect()
}

impl Encoding {
    pub(super) fn is_plain(self) -> bool {
        !self.big_endian && !self.column_major
    }

    /// The tensor's stored bytes as little-endian, row-major ones.
    pub(super) fn to_plain(self, tensor: &Tensor, mut bytes: Vec<u8>) -> Result<Vec<u8>, Cause> {
        let dtype = tensor.dtype()?;
        let size = dtype.bitsize() / 8;
        if self.big_endian {
            bytes.chunks_exact_mut(if dtype == Dtype::C64 { size / 2 } else { size }).for_each(<[u8]>::reverse);
        }
        if !self.column_major || bytes.is_empty() {
            return Ok(bytes);
        }
        // Counts through the indices with the last one fastest, keeping the stored offset in step.
        let mut axes = Vec::new();
        let mut stride = size;
        for &side in tensor.shape.iter().filter(|&&side| side > 1) {
            axes.push((0, side, stride));
            stride *= side;
        }
        let (mut plain, mut offset) = (reserve(bytes.len())?, 0);
        while plain.len() < bytes.len() {
            plain.extend_from_slice(&bytes[offset..offset + size]);
            for (index, side, stride) in axes.iter_mut().rev() {
                *index += 1;
                offset += *stride;
                if index < side {
                    break;
                }
                *index = 0;
                offset -= *side * *stride;
            }
        }
        Ok(plain)
    }
}
