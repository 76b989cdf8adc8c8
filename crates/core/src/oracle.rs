//! The plain linear algebra that generators, certificates and audits need from a backend.

use crate::{Matrix, Result, View};

/// A thin singular value decomposition, `left · diag(values) · rightᵀ`.
#[derive(Clone, Debug)]
pub struct Svd {
    /// Orthonormal columns, one for each value, zero values included.
    pub left: Matrix,
    /// `min(rows, columns)` values, largest first.
    pub values: Vec<f64>,
    /// Orthonormal columns, one for each value, zero values included.
    pub right: Matrix,
}

/// The eigendecomposition of a symmetric matrix, `vectors · diag(values) · vectorsᵀ`.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// Smallest first.
    pub values: Vec<f64>,
    /// Orthonormal columns.
    pub vectors: Matrix,
}

/// Backward-stable reference routines, for judging a solver that does not use them.
///
/// The factorisations take any shape and scale, and reject empty or non-finite input.
pub trait Oracle: Sync {
    /// The product `left · right`.
    ///
    /// # Panics
    /// If the inner dimensions differ.
    fn product(&self, left: View<'_>, right: View<'_>) -> Matrix;

    /// The `Q` of the thin QR factorisation whose `R` has no negative diagonal entry. Its
    /// `min(rows, columns)` columns are orthonormal whatever the rank.
    fn frame(&self, matrix: View<'_>) -> Result<Matrix>;

    /// The singular values, largest first.
    fn singular_values(&self, matrix: View<'_>) -> Result<Vec<f64>>;

    /// The thin singular value decomposition.
    fn svd(&self, matrix: View<'_>) -> Result<Svd>;

    /// The eigenvalues of a symmetric matrix, smallest first.
    fn eigenvalues(&self, symmetric: View<'_>) -> Result<Vec<f64>> {
        Ok(self.eigen(symmetric)?.values)
    }

    /// The eigendecomposition of a symmetric matrix.
    fn eigen(&self, symmetric: View<'_>) -> Result<Eigen>;
}
