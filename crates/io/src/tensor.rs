//! A tensor's description, and the matrices that it stands for.

use safetensors::Dtype;
use spectral_sphere::{Error, Input, words};

use crate::element::Element;
use crate::{Cause, Float};

words! {
    /// What a 3-D tensor is. Its shape does not tell.
    ThreeD("3-D layout") {
        /// `count × rows × columns`: separate matrices, such as the experts of one layer.
        Stack = "stack",
        /// `out × in × width`: one convolution, flattened to `out × rest`.
        Convolution = "conv",
    }
}

/// A tensor as `count` matrices of one shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unfolding {
    /// How many matrices: 1, except for a stack.
    pub count: usize,
    /// The rows of each.
    pub rows: usize,
    /// The columns of each.
    pub columns: usize,
}

impl Unfolding {
    /// The most entries of one matrix: 16 GiB as `f64`, of which a solve needs several copies.
    pub const MAX_ENTRIES: usize = 1 << 31;
    /// The longest shorter side. The work grows with its square.
    pub const MAX_SHORTER_SIDE: usize = 32_768;
}

/// The name, shape and stored type of a tensor, without its entries.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    pub(crate) element: Element,
}

impl Tensor {
    /// Describes a tensor that is to be written.
    pub fn new(name: impl Into<String>, shape: Vec<usize>, float: Float) -> Self {
        Self { name: name.into(), shape, element: Element::Known(float.dtype()) }
    }

    /// The name. The tensor of a `.npy` or text file is named after the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The shape as in `64×3×7×7`.
    pub fn shape_text(&self) -> String {
        if self.shape.is_empty() {
            return "scalar".to_owned();
        }
        self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join("×")
    }

    /// The type in which new values of this tensor are written: its own, or `f64` for integers.
    pub fn float(&self) -> Float {
        let stored = Float::ALL.iter().find(|float| self.element == Element::Known(float.dtype()));
        stored.copied().unwrap_or(Float::F64)
    }

    /// See [`TensorFile::unfold`](crate::TensorFile::unfold).
    pub(crate) fn unfold(&self, three_d: Option<ThreeD>) -> Result<Unfolding, Cause> {
        self.element.decoder()?;
        let product = |sides: &[usize]| sides.iter().fold(1, |product: usize, &side| product.saturating_mul(side));
        let (count, rows, columns) = match (&self.shape[..], three_d) {
            ([] | [_], _) => return Err(Cause::Unsupported(format!("the shape {} is no matrix", self.shape_text()))),
            ([_, _, _], None) => return Err(Cause::ThreeD { shape: self.shape_text() }),
            (&[count, rows, columns], Some(ThreeD::Stack)) => (count, rows, columns),
            ([rows, rest @ ..], _) => (1, *rows, product(rest)),
        };
        if self.shape.contains(&0) {
            return Err(Error::Empty(Input::Matrix).into());
        }
        if rows.saturating_mul(columns) > Unfolding::MAX_ENTRIES || rows.min(columns) > Unfolding::MAX_SHORTER_SIDE {
            return Err(Cause::TooLarge { shape: self.shape_text() });
        }
        Ok(Unfolding { count, rows, columns })
    }

    /// The stored type, or an error if it cannot be written.
    pub(crate) fn dtype(&self) -> Result<Dtype, Cause> {
        match &self.element {
            Element::Known(dtype) => Ok(*dtype),
            Element::Other(kind) => Err(Cause::Unsupported(format!("its type is {kind}, which cannot be written"))),
        }
    }

    /// The size of the entries as stored.
    pub(crate) fn bytes(&self) -> Result<usize, Cause> {
        let bits = self.shape.iter().try_fold(self.dtype()?.bitsize(), |bits, &side| bits.checked_mul(side));
        bits.map(|bits| bits.div_ceil(8)).ok_or_else(|| Cause::TooLarge { shape: self.shape_text() })
    }

    /// Fails unless the file has exactly the bytes that the shape and type need.
    pub(crate) fn check_stored(&self, found: u64) -> Result<(), Cause> {
        let needed = self.bytes()?;
        if needed as u64 == found {
            return Ok(());
        }
        if let Err(cause @ Cause::TooLarge { .. }) = self.unfold(Some(ThreeD::Stack)) {
            return Err(cause);
        }
        let fault = if found < needed as u64 { "is truncated" } else { "has data left over" };
        Err(Cause::Damaged(format!(
            "the shape {} needs {needed} bytes but there are {found}: the file {fault}, or its header is wrong",
            self.shape_text()
        )))
    }
}
