//! The handful of matrix expressions that generators and checks build from an [`Oracle`].

use std::ops::Range;

use spectral_sphere::{Input, Matrix, Oracle, Result, Svd, Tall};

/// An oracle, with shorthand.
#[derive(Clone, Copy)]
pub(crate) struct Algebra<'a>(pub &'a dyn Oracle);

impl Algebra<'_> {
    /// `AB`.
    pub fn product(self, a: &Matrix, b: &Matrix) -> Matrix {
        self.0.product(a.view(), b.view())
    }

    /// `AᵀB`.
    pub fn inner(self, a: &Matrix, b: &Matrix) -> Matrix {
        self.0.product(a.view().transposed(), b.view())
    }

    /// `ABᵀ`.
    pub fn outer(self, a: &Matrix, b: &Matrix) -> Matrix {
        self.0.product(a.view(), b.view().transposed())
    }

    /// `UMVᵀ`.
    pub fn expand(self, u: &Matrix, m: &Matrix, v: &Matrix) -> Matrix {
        self.outer(&self.product(u, m), v)
    }

    /// `UᵀAV`.
    pub fn compress(self, u: &Matrix, a: &Matrix, v: &Matrix) -> Matrix {
        self.inner(u, &self.product(a, v))
    }

    /// `U·diag(values)·Vᵀ`.
    pub fn compose(self, u: &Matrix, values: &[f64], v: &Matrix) -> Matrix {
        self.outer(&Matrix::from_fn(u.rows(), u.columns(), |i, j| u[(i, j)] * values[j]), v)
    }

    /// `(I − UUᵀ)A`, for orthonormal `U`.
    pub fn outside(self, u: &Matrix, a: &Matrix) -> Matrix {
        add(a, -1.0, &self.product(u, &self.inner(u, a)))
    }

    pub fn frame(self, a: &Matrix) -> Result<Matrix> {
        self.0.frame(a.view())
    }

    pub fn svd(self, a: &Matrix) -> Result<Svd> {
        self.0.svd(a.view())
    }

    pub fn singular_values(self, a: &Matrix) -> Result<Vec<f64>> {
        self.0.singular_values(a.view())
    }

    /// `‖A‖₂`.
    pub fn norm(self, a: &Matrix) -> Result<f64> {
        Ok(self.singular_values(a)?[0])
    }

    /// `‖A‖_*`.
    pub fn nuclear_norm(self, a: &Matrix) -> Result<f64> {
        Ok(self.singular_values(a)?.iter().sum())
    }
}

/// `A + cB`.
pub(crate) fn add(a: &Matrix, c: f64, b: &Matrix) -> Matrix {
    a.view().zip_with(b.view(), |a, b| a + c * b)
}

/// `cA`.
pub(crate) fn times(c: f64, a: &Matrix) -> Matrix {
    a.view().map(|entry| c * entry)
}

/// `⟨A, B⟩`.
pub(crate) fn dot(a: &Matrix, b: &Matrix) -> f64 {
    a.view().dot(b.view())
}

/// `‖A‖_F`.
pub(crate) fn length(a: &Matrix) -> f64 {
    a.view().frobenius_norm()
}

/// `‖A − B‖_F`.
pub(crate) fn distance(a: &Matrix, b: &Matrix) -> f64 {
    length(&add(a, -1.0, b))
}

/// `A/‖A‖_F` at any scale, or 0 for 0.
pub(crate) fn normalised(a: &Matrix) -> Result<Matrix> {
    let tall = Tall::new(a.view(), Input::Matrix)?;
    let norm = tall.frobenius_norm().max(f64::MIN_POSITIVE);
    Ok(tall.restore(tall.view().map(|entry| entry / norm)))
}

pub(crate) fn transposed(a: &Matrix) -> Matrix {
    a.clone().into_transposed()
}

/// `(A + Aᵀ)/2`.
pub(crate) fn symmetric_part(a: &Matrix) -> Matrix {
    a.view().zip_with(a.view().transposed(), f64::midpoint)
}

pub(crate) fn diagonal(a: &Matrix) -> Vec<f64> {
    (0..a.rows()).map(|i| a[(i, i)]).collect()
}

pub(crate) fn identity(size: usize) -> Matrix {
    Matrix::diagonal(&vec![1.0; size])
}

pub(crate) fn columns(a: &Matrix, range: Range<usize>) -> Matrix {
    Matrix::from_fn(a.rows(), range.len(), |i, j| a[(i, range.start + j)])
}

/// The length of the shorter side.
pub(crate) fn shorter((rows, columns): (usize, usize)) -> usize {
    rows.min(columns)
}
