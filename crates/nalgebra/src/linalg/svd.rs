//! The singular value decomposition and polar factor of a tall or square matrix.

use spectral_sphere::{Result, Threads, tolerance};

use super::{Dense, Tridiagonal, plain, product, transposed};

/// `left · diag(values) · rightᵀ`, thin, with the largest value first.
pub(crate) struct Svd {
    pub(crate) left: Dense,
    pub(crate) values: Vec<f64>,
    pub(crate) right: Dense,
}

impl Svd {
    pub(crate) fn new(matrix: Dense, threads: Threads) -> Result<Self> {
        let columns = matrix.ncols();
        let reduced = Tridiagonal::new(matrix, threads);
        let decomposition = reduced.band.decompose()?;
        let left = reduced.lift_left(decomposition.left(columns, threads), threads);
        let right = reduced.lift_right(decomposition.right(columns, threads), threads);
        Ok(Self { left, values: decomposition.values, right })
    }

    /// The singular values that are above rounding noise.
    pub(crate) fn significant(&self) -> &[f64] {
        let noise = tolerance::rank(self.left.shape()) * self.values[0];
        &self.values[..self.values.partition_point(|&value| value > noise)]
    }

    /// The nuclear norm, without rounding noise.
    pub(crate) fn nuclear_norm(&self) -> f64 {
        self.significant().iter().sum()
    }

    /// `msign`: the polar factor, without rounding noise.
    pub(crate) fn polar(&self, threads: Threads) -> Dense {
        let rank = self.significant().len();
        product(plain(&self.left).columns(0, rank), transposed(&self.right).rows(0, rank), threads)
    }
}

/// Largest first.
pub(crate) fn singular_values(matrix: Dense, threads: Threads) -> Result<Vec<f64>> {
    let mut values = Tridiagonal::new(matrix, threads).band.diagonalise(&mut (), &mut ())?;
    values.iter_mut().for_each(|value| *value = value.abs());
    values.sort_by(|a, b| b.total_cmp(a));
    Ok(values)
}

pub(crate) fn spectral_norm(matrix: Dense, threads: Threads) -> Result<f64> {
    Ok(singular_values(matrix, threads)?[0])
}

/// All singular values, largest first, and the right vectors of as many as `count` picks from them.
pub(crate) fn leading_right_vectors(
    matrix: Dense,
    count: impl FnOnce(&[f64]) -> usize,
    threads: Threads,
) -> Result<(Vec<f64>, Dense)> {
    let reduced = Tridiagonal::new(matrix, threads);
    let decomposition = reduced.band.decompose()?;
    let vectors = reduced.lift_right(decomposition.right(count(&decomposition.values), threads), threads);
    Ok((decomposition.values, vectors))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{scale_columns, scattered};

    fn decompose(matrix: &Dense) -> Svd {
        let svd = Threads::all().install(|threads| Svd::new(matrix.clone(), threads)).unwrap();
        let (rows, columns) = matrix.shape();
        let allowed = 8.0 * f64::EPSILON * rows as f64;
        let rebuilt = scale_columns(svd.left.clone(), |j| svd.values[j]) * svd.right.transpose();
        assert!((rebuilt - matrix).norm() <= allowed * matrix.norm(), "{rows}×{columns}");
        for vectors in [&svd.left, &svd.right] {
            let error = vectors.transpose() * vectors - Dense::identity(columns, columns);
            assert!(error.amax() <= allowed, "{rows}×{columns}");
        }
        assert!(svd.values.is_sorted_by(|a, b| a >= b));
        svd
    }

    #[test]
    fn matrices_of_ones_have_rank_one() {
        for rows in 1..=30 {
            for columns in 1..=rows {
                let svd = decompose(&Dense::from_element(rows, columns, 1.0));
                assert_eq!(svd.significant().len(), 1, "{rows}×{columns}");
                approx::assert_relative_eq!(svd.values[0], ((rows * columns) as f64).sqrt(), max_relative = 1e-14);
            }
        }
    }

    #[test]
    fn every_small_matrix_of_signs_and_zeros_is_decomposed() {
        for code in 0..3usize.pow(9) {
            decompose(&Dense::from_fn(3, 3, |i, j| (code / 3usize.pow((3 * i + j) as u32) % 3) as f64 - 1.0));
        }
    }

    #[test]
    fn the_blocked_paths_decompose_full_graded_and_low_rank_matrices() {
        for (rows, columns) in [(9, 8), (49, 48), (97, 97), (192, 96), (310, 147)] {
            let full = scattered(rows, columns);
            assert_eq!(decompose(&full).values, singular_values(full.clone(), Threads::ONE).unwrap());
            decompose(&scale_columns(full, |j| 0.01f64.powi(j as i32)));
            assert_eq!(decompose(&(scattered(rows, 3) * scattered(3, columns))).significant().len(), 3);
        }
    }
}
