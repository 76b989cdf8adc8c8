//! What can be wrong with a request. How a valid solve ended is a [`Status`](crate::Status).

use std::fmt;

/// The result of a call that checks its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The argument that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// The weights `W`.
    Weights,
    /// The gradient `G`.
    Gradient,
    /// A direction `Φ`.
    Direction,
    /// A normal `Θ` supplied by the caller.
    Normal,
    /// An optimizer's momentum buffer.
    Buffer,
    /// Any other matrix.
    Matrix,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Weights => "weights",
            Self::Gradient => "gradient",
            Self::Direction => "direction",
            Self::Normal => "normal",
            Self::Buffer => "momentum buffer",
            Self::Matrix => "matrix",
        })
    }
}

/// Why a request has no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix has no rows or no columns.
    #[error("the {0} cannot be empty")]
    Empty(Input),
    /// A matrix holds NaN or an infinity.
    #[error("entry [{row}, {column}] of the {input} is {value}; every entry must be finite")]
    NonFinite {
        /// Which matrix.
        input: Input,
        /// The row of the first such entry, from 0.
        row: usize,
        /// Its column, from 0.
        column: usize,
        /// Its value.
        value: f64,
    },
    /// Two matrices that must have one shape do not.
    #[error(
        "the {input} is {}×{} but must be {}×{}, like the {other}{}",
        found.0, found.1, expected.0, expected.1,
        if *found == (expected.1, expected.0) { "; is one of them transposed?" } else { "" }
    )]
    ShapeMismatch {
        /// The matrix with the unexpected shape.
        input: Input,
        /// Its shape.
        found: (usize, usize),
        /// The matrix that it must match.
        other: Input,
        /// That matrix's shape.
        expected: (usize, usize),
    },
    /// A slice does not have rows × columns entries.
    #[error("{length} entries do not fill a {rows}×{columns} matrix")]
    Length {
        /// The rows asked for.
        rows: usize,
        /// The columns asked for.
        columns: usize,
        /// The entries given.
        length: usize,
    },
    /// The weights or the normal are all zeros, so there is no tangent space.
    #[error("every entry of the {0} is zero, so there is no tangent space")]
    Zero(Input),
    /// An option or a scalar argument is outside its domain.
    #[error("invalid {name}: {reason}")]
    Invalid {
        /// The option or argument.
        name: &'static str,
        /// What it must be, and what it was.
        reason: String,
    },
    /// The named result does not fit in an `f64`.
    #[error("the {0} is outside the range of 64-bit floats; rescale the input")]
    OutOfRange(&'static str),
    /// The named factorisation reached its iteration limit.
    #[error("the {0} did not converge")]
    NoConvergence(&'static str),
    /// One parameter of an optimizer step was rejected, so none was changed.
    #[error("parameter {index}: {cause}")]
    Parameter {
        /// Its position in the call, from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// Optimizer state could not be written or read.
    #[error("optimizer state: {0}")]
    State(String),
}

impl Error {
    /// An [`Error::Invalid`].
    pub fn invalid(name: &'static str, reason: impl Into<String>) -> Self {
        Self::Invalid { name, reason: reason.into() }
    }
}

/// Rejects the scalar `name` unless it is `valid`; `domain` completes "must be …".
pub(crate) fn require(valid: bool, name: &'static str, domain: &str, value: f64) -> Result<()> {
    if valid { Ok(()) } else { Err(Error::invalid(name, format!("must be {domain}, not {value:?}"))) }
}
