//! The top singular vectors of the weights, from their Gram matrix.

mod lanczos;

use faer::{Mat, MatRef, Par};
use spectral_sphere::{Result, Tall, Ties, TopSpace};

use crate::linalg::{Reduction, borrow, export, gram, normalise, product};

/// Up to this size, reducing the whole Gram matrix is quicker than Lanczos and its check.
const REDUCE_UP_TO: usize = 128;

/// The top eigenvectors of a Gram matrix.
struct Leading {
    vectors: Mat<f64>,
    /// `(σ_k − σ_k+1)/σ₁`.
    gap: f64,
}

pub(crate) fn top_space(weights: &Tall<'_>, ties: &Ties, start: Option<&TopSpace>, par: Par) -> Result<TopSpace> {
    let matrix = borrow(weights.view());
    let lower = gram(matrix, weights.frobenius_norm().powi(-2), par);
    // Weights that were tied a step ago probably still are, and Lanczos would be wasted.
    let try_lanczos = matrix.ncols() > REDUCE_UP_TO && start.is_none_or(|start| start.right.columns() == 1);
    let simple =
        try_lanczos.then(|| lanczos::simple_top(&lower, ties, start.map(|start| start.right.view().data()), par));
    let Leading { vectors: right, gap } = match simple.flatten() {
        Some(leading) => leading,
        None => by_reduction(&Reduction::new(lower), ties, par)?,
    };
    let mut left = product(matrix, right.as_ref(), par);
    let norm = (0..left.ncols()).map(|j| normalise(left.col_as_slice_mut(j))).fold(0.0, f64::max);
    Ok(TopSpace {
        norm,
        left: export(left.as_ref()),
        right: export(right.as_ref()),
        condition: gap.max(f64::EPSILON).recip(),
    })
}

fn root(square: f64) -> f64 {
    square.max(0.0).sqrt()
}

fn by_reduction(reduction: &Reduction, ties: &Ties, par: Par) -> Result<Leading> {
    let tridiagonal = &reduction.tridiagonal;
    let size = tridiagonal.size();
    let (top, vector) = tridiagonal.top_pair();
    let [tied, within_spread] =
        tridiagonal.count_above([ties.width(), ties.spread].map(|width| (1.0 - width).powi(2) * top));
    if size == 1 || (tied == 1.0 && within_spread < size as f64) {
        let mut vectors = MatRef::from_column_major_slice(&vector, size, 1).to_owned();
        reduction.apply(vectors.as_mut(), Par::Seq);
        let next = if size == 1 { 0.0 } else { tridiagonal.eigenvalue(1, ties.width() / 8.0) };
        return Ok(Leading { vectors, gap: 1.0 - root(next / top) });
    }
    let singular_values = |squares: &[f64]| squares.iter().map(|&square| root(square)).collect::<Vec<_>>();
    let (squares, vectors) = reduction.eigen(|squares| ties.multiplicity(&singular_values(squares)), par)?;
    let (values, count) = (singular_values(&squares), vectors.ncols());
    Ok(Leading { vectors, gap: (values[count - 1] - values.get(count).unwrap_or(&0.0)) / values[0] })
}

/// `‖matrix‖₂`, for a matrix whose norm is not far from 1.
pub(crate) fn spectral_norm(matrix: MatRef<'_, f64>, par: Par) -> f64 {
    root(Reduction::of_gram(matrix, 1.0, par).tridiagonal.eigenvalue(0, f64::EPSILON))
}
