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
