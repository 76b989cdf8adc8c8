//! What can be wrong with a file. Every error names the file, and the tensor if it is about one.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Float, Unfolding};

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A [`Cause`], and where it was found.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// The tensor, if the cause lies in one that has a name.
    pub tensor: Option<String>,
    /// What is wrong.
    pub cause: Cause,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.path.display())?;
        if let Some(tensor) = &self.tensor {
            write!(f, "tensor `{}`: ", tensor.escape_debug())?;
        }
        self.cause.fmt(f)
    }
}

/// Why a file cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The file is cut short, or its header contradicts its contents.
    #[error("{0}")]
    Damaged(String),
    /// The file or the request is well formed, but of a kind that is not handled.
    #[error("{0}")]
    Unsupported(String),
    /// A text file is malformed or ambiguous.
    #[error("line {line}: {reason}")]
    Text {
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        reason: String,
    },
    /// A matrix is past the limits of [`Unfolding`].
    #[error(
        "the shape {shape} is past the limit of 2^31 entries and a shorter side of {}",
        Unfolding::MAX_SHORTER_SIDE
    )]
    TooLarge {
        /// The tensor's shape, as text.
        shape: String,
    },
    /// A 3-D tensor was read without a [`ThreeD`](crate::ThreeD).
    #[error("the shape {shape} could be a stack of matrices or a convolution")]
    ThreeD {
        /// The tensor's shape, as text.
        shape: String,
    },
    /// The memory for a tensor could not be had.
    #[error("not enough memory for its {} MiB", bytes.div_ceil(1 << 20))]
    Memory {
        /// The size of the allocation.
        bytes: usize,
    },
    /// A matrix is empty or not finite.
    #[error(transparent)]
    Matrix(#[from] spectral_sphere::Error),
    /// Values would overflow the type that they are stored in, or lose their digits to underflow.
    #[error("entries of size {size:.3e} do not fit in {float}")]
    DoesNotFit {
        /// The largest entry on overflow; the root mean square on underflow.
        size: f64,
        /// The stored type.
        float: Float,
    },
    /// The cause lies in one tensor of a header. [`Error`] lifts the name out.
    #[doc(hidden)]
    #[error("{1}")]
    In(String, Box<Cause>),
}

impl Cause {
    pub(crate) fn in_tensor(self, name: &str) -> Self {
        Self::In(name.to_owned(), Box::new(self))
    }

    pub(crate) fn in_file(self, path: &Path) -> Error {
        match self {
            Self::In(name, cause) => Error { path: path.to_owned(), tensor: Some(name), cause: *cause },
            cause => Error { path: path.to_owned(), tensor: None, cause },
        }
    }
}

/// An empty vector with room for `length` items, or an error where `Vec` would abort.
pub(crate) fn reserve<T>(length: usize) -> Result<Vec<T>, Cause> {
    let mut vector = Vec::new();
    vector.try_reserve_exact(length).map_err(|_| Cause::Memory { bytes: length.saturating_mul(size_of::<T>()) })?;
    Ok(vector)
}
