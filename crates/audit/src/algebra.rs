//! Small matrix routines over the judge's oracle.

use spectral_sphere::{Matrix, Result, View};

use crate::Judge;

impl Judge<'_> {
    /// `left · middle · rightᵀ`.
    pub(crate) fn expand(&self, left: View<'_>, middle: View<'_>, right: View<'_>) -> Matrix {
        self.oracle.product(self.oracle.product(left, middle).view(), right.transposed())
    }

    /// `sym(leftᵀ · matrix · right)`.
    pub(crate) fn symmetric_block(&self, left: View<'_>, matrix: View<'_>, right: View<'_>) -> Matrix {
        let block = self.oracle.product(left.transposed(), self.oracle.product(matrix, right).view());
        block.view().zip_with(block.view().transposed(), f64::midpoint)
    }

    /// `matrixᵀ · matrix`.
    pub(crate) fn gram(&self, matrix: View<'_>) -> Matrix {
        self.oracle.product(matrix.transposed(), matrix)
    }

    /// The singular values of a tall matrix of moderate scale, smallest first, from its Gram
    /// matrix. The largest is accurate to rounding, and each is within 1e-8 of the largest.
    pub(crate) fn gram_values(&self, tall: View<'_>) -> Result<Vec<f64>> {
        Ok(self.oracle.eigenvalues(self.gram(tall).view())?.into_iter().map(|square| square.max(0.0).sqrt()).collect())
    }

    /// `‖matrix‖₂` for the small matrices of an audit.
    pub(crate) fn spectral_norm(&self, matrix: View<'_>) -> Result<f64> {
        Ok(self.oracle.singular_values(matrix)?[0])
    }
}

/// `factor · matrix`.
pub(crate) fn scaled(matrix: View<'_>, factor: f64) -> Matrix {
    matrix.map(|entry| factor * entry)
}

/// `matrix + factor · other`.
pub(crate) fn plus(matrix: View<'_>, factor: f64, other: View<'_>) -> Matrix {
    matrix.zip_with(other, |a, b| a + factor * b)
}

/// `‖matrix − reference‖_F / ‖reference‖_F`; 0 if they are equal.
pub(crate) fn relative_distance(matrix: View<'_>, reference: View<'_>) -> f64 {
    match plus(matrix, -1.0, reference).view().frobenius_norm() {
        0.0 => 0.0,
        difference => difference / reference.frobenius_norm(),
    }
}

/// The cosine of the angle between two matrices; NaN if one is zero.
pub(crate) fn cosine(a: View<'_>, b: View<'_>) -> f64 {
    scaled(a, a.frobenius_norm().recip()).view().dot(b) / b.frobenius_norm()
}

/// The least-squares `c` of `matrix ≈ c·along`, at any scale; 0 if `along` is zero.
pub(crate) fn coefficient(matrix: View<'_>, along: View<'_>) -> f64 {
    let length = along.frobenius_norm();
    if length == 0.0 { 0.0 } else { matrix.dot(along.map(|entry| entry / length).view()) / length }
}

/// The part of `matrix` that is orthogonal to `along`.
pub(crate) fn reject(matrix: View<'_>, along: View<'_>) -> Matrix {
    plus(matrix, -coefficient(matrix, along), along)
}

/// The largest magnitude in a list.
pub(crate) fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

/// The mean of a list that is not empty.
pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Whether the matrix holds no NaN, and is small enough to compute with: its square is finite.
pub(crate) fn is_finite(matrix: View<'_>) -> bool {
    matrix.dot(matrix).is_finite()
}
