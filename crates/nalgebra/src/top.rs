//! The top singular vectors of the weights.

use spectral_sphere::{Options, Result, Threads, TopSpace, View};

use crate::linalg::{
    Dense, add_product, borrow, dot, export, import, leading_right_vectors, plain, product, transposed,
};

/// Rounding mixes a neighbour into the top vectors in inverse proportion to its distance. Beyond
/// this many times the gap, that is less than what refinement leaves of the nearest.
const NEIGHBOURHOOD: f64 = 16.0;

/// Refinement is first-order, so the square of its correction, `ε·condition`, must be under ε.
const REFINABLE: f64 = 1e6;

/// Finds every singular value, so ties are counted and not inferred, but forms only the tied
/// vectors and their neighbours.
pub(crate) fn top_space(weights: View<'_>, options: &Options) -> Result<TopSpace> {
    let threads = options.threads;
    let wanted = |values: &[f64]| {
        let tied = options.ties.multiplicity(values);
        let reach = values[tied - 1] - NEIGHBOURHOOD * gap(values, tied);
        values.partition_point(|&value| value >= reach)
    };
    let (values, vectors) = leading_right_vectors(import(weights), wanted, threads)?;
    let tied = options.ties.multiplicity(&values);
    let condition = values[0] / gap(&values, tied);

    let mut right = vectors.columns(0, tied).into_owned();
    if tied < vectors.ncols() && condition < REFINABLE {
        refine(&mut right, weights, &values, &vectors, threads);
    }
    normalise_columns(&mut right);
    let mut left = product(borrow(weights), plain(&right), threads);
    let norm = normalise_columns(&mut left);
    Ok(TopSpace { norm, left: export(left), right: export(right), condition })
}

fn gap(values: &[f64], tied: usize) -> f64 {
    values[tied - 1] - values.get(tied).unwrap_or(&0.0)
}

/// Removes from `top` what the rotations have mixed in of the later `vectors`, an error that would
/// grow with the size of the matrix. It is one Newton step on `WᵀWv = σ²v`.
fn refine(top: &mut Dense, weights: View<'_>, values: &[f64], vectors: &Dense, threads: Threads) {
    let (tied, others) = (top.ncols(), vectors.ncols() - top.ncols());
    let image = product(borrow(weights), plain(top), threads);
    let residual = product(borrow(weights.transposed()), plain(&image), threads)
        .map_with_location(|i, j, entry| entry - values[j].powi(2) * top[(i, j)]);
    let shares = product(transposed(vectors).rows(tied, others), plain(&residual), threads)
        .map_with_location(|i, j, share| share / (values[j].powi(2) - values[tied + i].powi(2)));
    add_product(top, plain(vectors).columns(tied, others), plain(&shares), threads);
}

/// Returns the length of the longest column.
fn normalise_columns(matrix: &mut Dense) -> f64 {
    let rows = matrix.nrows();
    matrix.as_mut_slice().chunks_exact_mut(rows).fold(0.0, |longest, column| {
        let length = dot(column, column).sqrt();
        column.iter_mut().for_each(|entry| *entry /= length);
        length.max(longest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::{Qr, scale_columns, scattered, view};

    #[test]
    fn the_top_vector_is_as_accurate_as_its_condition_allows() {
        let frame = |rows| Qr::new(scattered(rows, 150), Threads::ONE).q.apply(Dense::identity(150, 150), Threads::ONE);
        let (left, right) = (frame(170), frame(150));
        let weights = scale_columns(left, |j| if j == 0 { 1.0 } else { 0.9999 - 1e-6 * j as f64 }) * right.transpose();
        let top = top_space(view(&weights), &Options { threads: Threads::ONE, ..Options::default() }).unwrap();
        let found = import(top.right.view());
        let error = (found.column(0) - right.column(0) * found.column(0).dot(&right.column(0))).norm();
        approx::assert_relative_eq!(top.condition, 1.0 / 1.01e-4, max_relative = 1e-9);
        assert!(error < 3.0 * f64::EPSILON * top.condition, "{error:e}");
    }
}
