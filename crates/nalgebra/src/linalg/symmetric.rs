//! The eigendecomposition of a symmetric matrix.

use spectral_sphere::{Result, Threads};

use super::{Dense, leading_right_vectors, plain, product, spectral_norm};

/// The eigenvalues, smallest first, and their vectors.
///
/// `‖A‖₂·I − A` has no negative eigenvalue, so its singular vectors are the eigenvectors of `A`.
/// Rayleigh quotients then give the values without the shift's rounding error.
pub(crate) fn eigen(symmetric: &Dense, threads: Threads) -> Result<(Vec<f64>, Dense)> {
    let size = symmetric.nrows();
    let shift = spectral_norm(symmetric.clone(), threads)?;
    let shifted = Dense::from_diagonal_element(size, size, shift) - symmetric;
    let (_, vectors) = leading_right_vectors(shifted, <[f64]>::len, threads)?;
    let images = product(plain(symmetric), plain(&vectors), threads);
    let quotient = |j| vectors.column(j).dot(&images.column(j)) / vectors.column(j).norm_squared();
    let mut pairs: Vec<(f64, usize)> = (0..size).map(|j| (quotient(j), j)).collect();
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (values, order): (Vec<f64>, Vec<usize>) = pairs.into_iter().unzip();
    Ok((values, vectors.select_columns(&order)))
}
