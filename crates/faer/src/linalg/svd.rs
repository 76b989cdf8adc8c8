//! A singular value decomposition from Gram matrices, about three times as fast as one from
//! bidiagonalisation.
//!
//! The Gram matrix's eigenvectors `R` make the columns of `GR` orthogonal to within `ε·σ₁²`. That
//! settles the large singular values. The remaining columns are projected off those and treated
//! in the same way, level by level, down to the rounding noise.

use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::*;
use faer::{Mat, MatMut, MatRef, Par};
use spectral_sphere::{Error, Result, tolerance};

use super::{Reduction, add_product, cholesky, gram, normalise, product};

/// How far below its largest value one level reaches. The backward error is about `ε/ratio`.
#[derive(Clone, Copy)]
pub(crate) enum Depth {
    /// For results that are checked afterwards: most gradients need one or two levels.
    Deep,
    /// As accurate as a backward-stable decomposition.
    Shallow,
}

impl Depth {
    fn ratio(self) -> f64 {
        match self {
            Self::Deep => 2e-3,
            Self::Shallow => 5e-2,
        }
    }
}

/// Columns within this ratio of a level's largest come out orthonormal to `ε/ratio²` as they are.
const ALREADY_ORTHONORMAL: f64 = 0.15;

/// `left · diag(values) · rightᵀ` for the values above [`tolerance::rank`], largest first.
pub(crate) struct Svd {
    pub(crate) left: Mat<f64>,
    pub(crate) values: Vec<f64>,
    pub(crate) right: Mat<f64>,
}

impl Svd {
    /// Decomposes a tall matrix.
    pub(crate) fn new(matrix: MatRef<'_, f64>, depth: Depth, par: Par) -> Result<Self> {
        let unit = matrix.norm_max();
        // Inputs are at least 1e-18, so this is what an exact cancellation leaves.
        if unit < 1e-100 {
            return Ok(Self {
                left: Mat::zeros(matrix.nrows(), 0),
                values: Vec::new(),
                right: Mat::zeros(matrix.ncols(), 0),
            });
        }
        Self::from_reduction(matrix, Reduction::of_gram(matrix, unit, par), depth, par)
    }

    /// The same for a nonzero matrix whose Gram matrix has been reduced, at any scale.
    pub(crate) fn from_reduction(
        matrix: MatRef<'_, f64>,
        reduction: Reduction,
        depth: Depth,
        par: Par,
    ) -> Result<Self> {
        let (mut squares, mut right) = reduction.eigen(<[f64]>::len, par)?;
        drop(reduction);
        let mut left = product(matrix, right.as_ref(), par);
        let noise = tolerance::rank(matrix.shape()) * left.col(0).norm_l2();
        let mut values = Vec::with_capacity(matrix.ncols());
        loop {
            let done = values.len();
            let within =
                |ratio: f64| squares.iter().take_while(|&&square| square >= ratio * ratio * squares[0]).count();
            let lengths = (done..done + within(depth.ratio())).map(|j| left.col(j).norm_l2());
            let count = lengths.take_while(|&length| length > noise).count();
            if count == 0 {
                break;
            }
            values.extend((done..done + count).map(|j| normalise(left.col_as_slice_mut(j))));
            let (earlier, mut level) = left.as_mut().subcols_mut(0, done + count).split_at_col_mut(done);
            project_out(level.rb_mut(), earlier.rb(), par);
            if done > 0 || count > within(ALREADY_ORTHONORMAL) {
                orthonormalise(level, par)?;
            }

            let (found, mut rest) = left.as_mut().split_at_col_mut(values.len());
            project_out(rest.rb_mut(), found.rb(), par);
            let size = rest.norm_l2();
            if size <= noise {
                break;
            }
            let rotation;
            (squares, rotation) = Reduction::of_gram(rest.rb(), size, par).eigen(<[f64]>::len, par)?;
            for mut columns in [rest, right.get_mut(.., values.len()..)] {
                let rotated = product(columns.rb(), rotation.as_ref(), par);
                columns.copy_from(rotated);
            }
        }
        left.truncate(matrix.nrows(), values.len());
        right.truncate(matrix.ncols(), values.len());
        Ok(Self { left, values, right })
    }

    pub(crate) fn nuclear_norm(&self) -> f64 {
        self.values.iter().rev().sum()
    }
}

/// Removes from `columns` their part in the span of an orthonormal `basis`, and returns its coordinates.
pub(crate) fn project_out(columns: MatMut<'_, f64>, basis: MatRef<'_, f64>, par: Par) -> Mat<f64> {
    let coordinates = product(basis.transpose(), columns.rb(), par);
    add_product(columns, -1.0, basis, coordinates.as_ref(), par);
    coordinates
}

/// Gram–Schmidt through a Cholesky factor, for columns that are nearly orthonormal already.
pub(crate) fn orthonormalise(columns: MatMut<'_, f64>, par: Par) -> Result<()> {
    let mut factor = gram(columns.rb(), 1.0, par);
    if !cholesky(factor.as_mut(), par) {
        return Err(Error::NoConvergence("singular value decomposition"));
    }
    solve_lower_triangular_in_place(factor.as_ref(), columns.transpose_mut(), par);
    Ok(())
}
