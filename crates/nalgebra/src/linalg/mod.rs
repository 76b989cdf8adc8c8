//! The factorisations of this backend, made of reflections, rotations and nalgebra's products.
//!
//! nalgebra's own SVD is wrong on some rank-deficient input, so it is never used. Callers scale
//! their matrices as [`Tall`](spectral_sphere::Tall) does, so squares neither overflow nor vanish.

mod band;
mod dense;
mod householder;
mod qr;
mod rotation;
mod svd;
mod symmetric;
mod tridiagonal;
mod vector;

pub(crate) use band::Band;
pub(crate) use dense::{
    Dense, add_product, borrow, export, import, inner, plain, product, scale_columns, symmetric_part, transposed, view,
};
pub(crate) use householder::Reflectors;
pub(crate) use qr::Qr;
pub(crate) use svd::{Svd, leading_right_vectors, singular_values, spectral_norm};
pub(crate) use symmetric::eigen;
pub(crate) use tridiagonal::Tridiagonal;
pub(crate) use vector::dot;

/// A sum of squares below this may have underflowed. It is also 1e-100 times smaller than the
/// rounding error of any matrix that reaches this module, so it can be dropped.
const NEGLIGIBLE_SQUARE: f64 = 1e-280;

/// A reproducible matrix of full rank with entries in `[-1, 1]`.
#[cfg(test)]
pub(crate) fn scattered(rows: usize, columns: usize) -> Dense {
    Dense::from_fn(rows, columns, |i, j| (((i + 1) * (i + 3 * j + 2) + j * j * (i + 7) + rows) as f64).sin())
}
