//! nalgebra's matrices: conversion from and to the core's, and threaded products.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};
use rayon::prelude::*;
use spectral_sphere::{Layout, Matrix, Threads, View};

use super::vector::STRETCH;

pub(crate) type Dense = DMatrix<f64>;

/// A factor of a product. Transposing by strides keeps it on the fast kernel; `tr_mul` does not.
pub(crate) type Operand<'a> = DMatrixView<'a, f64, Dyn, Dyn>;

/// Below this many multiply-adds (some 40 µs), a second thread costs more than it saves.
const PARALLEL_WORK: usize = 1_000_000;

pub(crate) fn view(matrix: &Dense) -> View<'_> {
    View::new(matrix.nrows(), matrix.ncols(), Layout::ColumnMajor, matrix.as_slice()).expect("a DMatrix is contiguous")
}

pub(crate) fn borrow(view: View<'_>) -> Operand<'_> {
    let (rows, columns) = view.shape();
    let (down, across) = match view.layout() {
        Layout::RowMajor => (columns, 1),
        Layout::ColumnMajor => (1, rows),
    };
    Operand::from_slice_with_strides(view.data(), rows, columns, down, across)
}

pub(crate) fn plain(matrix: &Dense) -> Operand<'_> {
    borrow(view(matrix))
}

pub(crate) fn transposed(matrix: &Dense) -> Operand<'_> {
    borrow(view(matrix).transposed())
}

pub(crate) fn import(view: View<'_>) -> Dense {
    Dense::from_vec(view.rows(), view.columns(), view.to_layout(Layout::ColumnMajor).into_data(Layout::ColumnMajor))
}

pub(crate) fn export(matrix: Dense) -> Matrix {
    let (rows, columns) = matrix.shape();
    Matrix::new(rows, columns, Layout::ColumnMajor, matrix.data.into()).expect("a DMatrix is contiguous")
}

/// `⟨a, b⟩`, summed pairwise.
pub(crate) fn inner(a: &Dense, b: &Dense) -> f64 {
    view(a).dot(view(b))
}

pub(crate) fn symmetric_part(matrix: &Dense) -> Dense {
    Dense::from_fn(matrix.nrows(), matrix.ncols(), |i, j| f64::midpoint(matrix[(i, j)], matrix[(j, i)]))
}

/// `matrix · diag(factor(0), factor(1), …)`.
pub(crate) fn scale_columns(mut matrix: Dense, factor: impl Fn(usize) -> f64) -> Dense {
    for (j, mut column) in matrix.column_iter_mut().enumerate() {
        column *= factor(j);
    }
    matrix
}

pub(crate) fn product(left: Operand<'_>, right: Operand<'_>, threads: Threads) -> Dense {
    let mut result = Dense::zeros(left.nrows(), right.ncols());
    add_product(&mut result, left, right, threads);
    result
}

/// `target += left · right`.
pub(crate) fn add_product(target: &mut Dense, left: Operand<'_>, right: Operand<'_>, threads: Threads) {
    assert_eq!(left.ncols(), right.nrows(), "the inner dimensions differ");
    let (rows, work) = (target.nrows(), target.len() * left.ncols());
    if work > 0 {
        share_columns(target.as_mut_slice(), rows, work, threads, |first, part| {
            let columns = part.len() / rows;
            accumulate(DMatrixViewMut::from_slice(part, rows, columns), left, right.columns(first, columns));
        });
    }
}

/// `target += left · right` on this thread. Every product with a strided factor must come here.
///
/// With a side under six, nalgebra 0.35 leaves its fast kernel for a loop that runs out of bounds
/// unless the columns of `left` are contiguous, and that adds up even the longest sum in one run.
pub(super) fn accumulate(mut target: DMatrixViewMut<'_, f64>, left: Operand<'_>, right: Operand<'_>) {
    const THIN: usize = 5;
    let (rows, length) = left.shape();
    if rows.min(length).min(right.ncols()) > THIN || (left.strides().0 == 1 && length <= rows.max(STRETCH)) {
        return target.gemm(1.0, &left, &right, 1.0);
    }
    for j in 0..right.ncols() {
        for i in 0..rows {
            for first in (0..length).step_by(STRETCH) {
                let count = STRETCH.min(length - first);
                target[(i, j)] += left.view((i, first), (1, count)).tr_dot(&right.view((first, j), (count, 1)));
            }
        }
    }
}

/// Gives each thread a run of the columns in `data`, with the index of its first column, if `work`
/// multiply-adds are worth sharing.
pub(super) fn share_columns(
    data: &mut [f64],
    rows: usize,
    work: usize,
    threads: Threads,
    job: impl Fn(usize, &mut [f64]) + Sync,
) {
    if threads == Threads::ONE || work < PARALLEL_WORK {
        return job(0, data);
    }
    // nalgebra leaves its fast kernel under six columns, and that kernel works in eights.
    let width = (data.len() / rows).div_ceil(threads.count()).next_multiple_of(8);
    data.par_chunks_mut(rows * width).enumerate().for_each(|(index, part)| job(index * width, part));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::scattered;

    #[test]
    fn products_are_right_in_every_layout_on_both_sides_of_the_kernel_threshold() {
        let sizes = [1, 2, 5, 6, 13];
        let small = sizes.iter().flat_map(|&n| sizes.iter().flat_map(move |&k| sizes.map(|m| (n, k, m))));
        for (rows, length, columns) in small.chain([(3, 2500, 2), (130, 110, 90), (400, 300, 11)]) {
            let (a, b) = (scattered(rows, length), scattered(length, columns));
            let expected = Dense::from_fn(rows, columns, |i, j| (0..length).map(|k| a[(i, k)] * b[(k, j)]).sum());
            let (a_flipped, b_flipped) = (a.transpose(), b.transpose());
            for left in [plain(&a), transposed(&a_flipped)] {
                for right in [plain(&b), transposed(&b_flipped)] {
                    let found = Threads::all().install(|threads| product(left, right, threads));
                    assert!((found - &expected).amax() < 1e-12, "{rows}×{length}×{columns}");
                }
            }
        }
    }
}
