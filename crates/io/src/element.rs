//! The types that entries are stored in, and bulk conversion between their bytes and `f64`.

use half::{bf16, f16};
use safetensors::Dtype;
use spectral_sphere::{View, tolerance, words};

use crate::Cause;

words! {
    /// A floating-point type that can be both read and written.
    Float("float type") {
        /// IEEE double precision.
        F64 = "f64",
        /// IEEE single precision.
        F32 = "f32",
        /// IEEE half precision.
        F16 = "f16",
        /// bfloat16.
        Bf16 = "bf16",
    }
}

impl Float {
    /// The distance from 1 to the next larger value.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::F64 => f64::EPSILON,
            Self::F32 => f32::EPSILON.into(),
            Self::F16 => f16::EPSILON.into(),
            Self::Bf16 => bf16::EPSILON.into(),
        }
    }

    /// The [`Ties::spread`](spectral_sphere::Ties::spread) for weights stored in this type.
    pub fn tie_spread(self) -> f64 {
        match self {
            Self::F64 | Self::F32 => 0.0,
            Self::F16 => tolerance::F16_SPREAD,
            Self::Bf16 => tolerance::BF16_SPREAD,
        }
    }

    pub(crate) fn dtype(self) -> Dtype {
        match self {
            Self::F64 => Dtype::F64,
            Self::F32 => Dtype::F32,
            Self::F16 => Dtype::F16,
            Self::Bf16 => Dtype::BF16,
        }
    }

    /// Fails if rounding would overflow an entry, or cost the typical entry over three bits to
    /// underflow.
    pub(crate) fn check_fit(self, matrix: View<'_>) -> Result<(), Cause> {
        let (least, most): (f64, f64) = match self {
            Self::F64 => return Ok(()),
            Self::F32 => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            Self::F16 => (f16::MIN_POSITIVE.into(), f16::MAX.into()),
            Self::Bf16 => (bf16::MIN_POSITIVE.into(), bf16::MAX.into()),
        };
        let norm = matrix.frobenius_norm();
        let typical = norm / (matrix.data().len() as f64).sqrt();
        if norm > most && matrix.max_abs() > most {
            Err(Cause::DoesNotFit { size: matrix.max_abs(), float: self })
        } else if norm > 0.0 && typical < least / 8.0 {
            Err(Cause::DoesNotFit { size: typical, float: self })
        } else {
            Ok(())
        }
    }

    /// The values rounded to this type, little-endian.
    pub(crate) fn encode(self, values: &[f64]) -> Vec<u8> {
        fn each<const N: usize>(values: &[f64], bytes: impl Fn(f64) -> [u8; N]) -> Vec<u8> {
            values.iter().map(|&value| bytes(value)).collect::<Vec<_>>().into_flattened()
        }
        match self {
            Self::F64 => each(values, f64::to_le_bytes),
            Self::F32 => each(values, |value| (value as f32).to_le_bytes()),
            Self::F16 => each(values, |value| f16::from_f64(value).to_le_bytes()),
            Self::Bf16 => each(values, |value| bf16::from_f64(value).to_le_bytes()),
        }
    }
}

/// The type of a tensor's entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    /// One that safetensors has a name for, so that the tensor can at least be copied.
    Known(Dtype),
    /// Any other NumPy type, in words.
    Other(String),
}

/// The types that NumPy and safetensors share, by NumPy's code without the byte order.
pub(crate) const NUMPY_CODES: [(&str, Dtype); 13] = [
    ("f8", Dtype::F64),
    ("f4", Dtype::F32),
    ("f2", Dtype::F16),
    ("i8", Dtype::I64),
    ("i4", Dtype::I32),
    ("i2", Dtype::I16),
    ("i1", Dtype::I8),
    ("u8", Dtype::U64),
    ("u4", Dtype::U32),
    ("u2", Dtype::U16),
    ("u1", Dtype::U8),
    ("b1", Dtype::BOOL),
    ("c8", Dtype::C64),
];

/// Appends the values of little-endian entries.
pub(crate) type Decoder = fn(&[u8], &mut Vec<f64>);

impl Element {
    /// The size of an entry in bytes and its decoder, or an error unless entries are real numbers.
    pub(crate) fn decoder(&self) -> Result<(usize, Decoder), Cause> {
        fn each<const N: usize>(bytes: &[u8], values: &mut Vec<f64>, value: impl Fn([u8; N]) -> f64) {
            values.extend(bytes.as_chunks().0.iter().map(|&entry| value(entry)));
        }
        let refuse = |kind: &str| {
            Cause::Unsupported(format!("its type is {kind}; only f64, f32, f16, bf16 and integers can be read"))
        };
        let dtype = match self {
            Self::Known(dtype) => *dtype,
            Self::Other(kind) => return Err(refuse(kind)),
        };
        let decoder: Decoder = match dtype {
            Dtype::F64 => |bytes, values| each(bytes, values, f64::from_le_bytes),
            Dtype::F32 => |bytes, values| each(bytes, values, |entry| f32::from_le_bytes(entry).into()),
            Dtype::F16 => |bytes, values| each(bytes, values, |entry| f16::from_le_bytes(entry).into()),
            // A bf16 is the upper half of an f32; unlike `half`'s conversion, this vectorises.
            Dtype::BF16 => |bytes, values| each(bytes, values, |[a, b]| f32::from_le_bytes([0, 0, a, b]).into()),
            Dtype::I64 => |bytes, values| each(bytes, values, |entry| i64::from_le_bytes(entry) as f64),
            Dtype::I32 => |bytes, values| each(bytes, values, |entry| i32::from_le_bytes(entry).into()),
            Dtype::I16 => |bytes, values| each(bytes, values, |entry| i16::from_le_bytes(entry).into()),
            Dtype::I8 => |bytes, values| each(bytes, values, |entry| i8::from_le_bytes(entry).into()),
            Dtype::U64 => |bytes, values| each(bytes, values, |entry| u64::from_le_bytes(entry) as f64),
            Dtype::U32 => |bytes, values| each(bytes, values, |entry| u32::from_le_bytes(entry).into()),
            Dtype::U16 => |bytes, values| each(bytes, values, |entry| u16::from_le_bytes(entry).into()),
            Dtype::U8 => |bytes, values| each(bytes, values, |[entry]| entry.into()),
            Dtype::C64 => return Err(refuse("complex")),
            other => return Err(refuse(&other.to_string().to_lowercase())),
        };
        Ok((dtype.bitsize() / 8, decoder))
    }
}
