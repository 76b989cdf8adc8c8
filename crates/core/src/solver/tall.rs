//! Input as a backend sees it: checked, tall, and scaled far from overflow and underflow.

use crate::{Error, Input, Matrix, Result, View};

/// Within this Frobenius norm a matrix is used in place: its eighth powers are still finite.
const MODERATE: std::ops::Range<f64> = 1e-18..1e18;

/// A finite, non-empty matrix with at least as many rows as columns, whose Frobenius norm is 0
/// or between 1e-18 and 1e18.
///
/// It is the caller's matrix, transposed if that was wide and scaled by a power of two if it was
/// extreme. Both changes are exact, and the [`Solver`](crate::Solver) methods undo them.
#[derive(Debug)]
pub struct Tall<'a> {
    original: View<'a>,
    rescaled: Option<Matrix>,
    exponent: i32,
    norm: f64,
}

impl<'a> Tall<'a> {
    /// Checks and prepares `matrix`; errors name it as `input`.
    pub fn new(matrix: View<'a>, input: Input) -> Result<Self> {
        let norm = matrix.dot(matrix).sqrt();
        let mut tall = Self { original: matrix, rescaled: None, exponent: 0, norm };
        if MODERATE.contains(&norm) {
            return Ok(tall);
        }
        matrix.check_finite(input)?;
        let largest = matrix.max_abs();
        if largest > 0.0 {
            tall.exponent = largest.log2().floor() as i32;
            let rescaled = matrix.map(|entry| times_power_of_two(entry, -tall.exponent));
            tall.norm = rescaled.view().frobenius_norm();
            tall.rescaled = Some(rescaled);
        }
        Ok(tall)
    }

    /// Like [`new`](Self::new), but a matrix of zeros is an error too.
    pub(crate) fn nonzero(matrix: View<'a>, input: Input) -> Result<Self> {
        let tall = Self::new(matrix, input)?;
        if tall.norm == 0.0 { Err(Error::Zero(input)) } else { Ok(tall) }
    }

    /// The prepared matrix.
    pub fn view(&self) -> View<'_> {
        let view = self.rescaled.as_ref().map_or(self.original, Matrix::view);
        if self.is_transposed() { view.transposed() } else { view }
    }

    /// The prepared matrix's Frobenius norm.
    pub fn frobenius_norm(&self) -> f64 {
        self.norm
    }

    /// Whether the caller's matrix was wide.
    pub fn is_transposed(&self) -> bool {
        self.original.rows() < self.original.columns()
    }

    /// Turns a matrix of the prepared shape back to the caller's shape.
    pub fn restore(&self, matrix: Matrix) -> Matrix {
        if self.is_transposed() { matrix.into_transposed() } else { matrix }
    }

    /// Converts a quantity proportional to the caller's matrix to the prepared matrix's units.
    pub fn scale(&self, value: f64) -> f64 {
        times_power_of_two(value, -self.exponent)
    }

    /// Converts the other way, or fails if the quantity, called `name`, then overflows.
    pub fn unscale(&self, value: f64, name: &'static str) -> Result<f64> {
        Some(times_power_of_two(value, self.exponent)).filter(|value| value.is_finite()).ok_or(Error::OutOfRange(name))
    }
}

/// In two factors, since the power itself can be beyond the range of `f64`.
fn times_power_of_two(value: f64, exponent: i32) -> f64 {
    value * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
}
