//! The last product of the `fast` route, `Φ = (G + λuvᵀ)·S`, with its norm test.
//!
//! Each thread takes its own rows through every stage while they are in its cache.

use faer::reborrow::*;
use faer::{Mat, MatMut, MatRef, Par};
use rayon::prelude::*;
use spectral_sphere::{Layout, Matrix};

use crate::linalg::{
    Real, add_lower_product, add_product, add_to_diagonal, borrow, borrow_mut, cholesky, convert, converted,
    set_product,
};
use crate::normals::Pairs;
use crate::routes::Problem;

/// Rows taken at once: enough to spread the cost of reading `S`.
const ROWS: usize = 512;
/// The norm is tested in `f32`, against 1 plus this plus the expected error of the products.
const TESTED_EXCESS: f64 = 2e-4;
/// Covers the rounding of that test, which is under 1e-5 at every supported size.
const TEST_ROUNDING: f64 = 5e-5;

pub(super) struct Factors<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) pair: Pairs<'a>,
    /// For the gradient at `‖G‖_F = 1`, as `S` is.
    pub(super) lambda: f64,
}

pub(super) struct Checked {
    pub(super) direction: Matrix,
    /// Infinite if the test failed.
    pub(super) norm_bound: f64,
}

impl Factors<'_> {
    pub(super) fn multiply<T: Real>(&self, inverse_root: &Mat<T>, expected_error: f64) -> Checked {
        let Problem { gradient, par, .. } = *self.problem;
        let mut direction = Matrix::zeros_in(gradient.rows(), gradient.columns(), gradient.layout());
        let target = borrow_mut(&mut direction);
        let mut slack = match par {
            Par::Seq => self.multiply_rows(target, 0, inverse_root.as_ref()),
            _ => {
                let share = gradient.rows().div_ceil(par.degree());
                let parts = target.par_row_chunks_mut(share).enumerate();
                let slacks =
                    parts.map(|(part, target)| self.multiply_rows(target, part * share, inverse_root.as_ref()));
                slacks
                    .reduce_with(|mut sum, slack| {
                        sum += slack;
                        sum
                    })
                    .expect("a gradient has rows")
            }
        };
        let tested = 1.0 + TESTED_EXCESS + expected_error;
        add_to_diagonal(slack.as_mut(), tested * tested);
        let norm_bound = if cholesky(slack.as_mut(), par) { tested + TEST_ROUNDING } else { f64::INFINITY };
        Checked { direction, norm_bound }
    }

    /// Writes the rows of `Φ` from `first` on, and returns their part of `−ΦᵀΦ`.
    fn multiply_rows<T: Real>(
        &self,
        mut target: MatMut<'_, f64>,
        first: usize,
        inverse_root: MatRef<'_, T>,
    ) -> Mat<f32> {
        let Problem { gradient, norm, .. } = *self.problem;
        let (total, size, layout) = (target.nrows(), target.ncols(), gradient.layout());
        let left: Mat<T> = converted(self.lambda, self.pair.left.subrows(first, total));
        let right: Mat<T> = converted(1.0, self.pair.right);
        let stride = total.div_ceil(total.div_ceil(ROWS));
        let (mut shifted, mut result) = (vec![T::narrow(0.0); stride * size], vec![T::narrow(0.0); stride * size]);
        let mut single = vec![0.0_f32; stride * size];
        let mut slack = Mat::zeros(size, size);
        for start in (0..total).step_by(stride) {
            let rows = stride.min(total - start);
            let (mut shifted, mut result) =
                (shaped(&mut shifted, rows, size, layout), shaped(&mut result, rows, size, layout));
            convert(shifted.rb_mut(), norm.recip(), borrow(gradient).subrows(first + start, rows));
            add_product(shifted.rb_mut(), 1.0, left.subrows(start, rows), right.transpose(), Par::Seq);
            set_product(result.rb_mut(), shifted.rb(), inverse_root, Par::Seq);
            convert(target.rb_mut().subrows_mut(start, rows), 1.0, result.rb());
            let mut single = shaped(&mut single, rows, size, layout);
            convert(single.rb_mut(), 1.0, result.rb());
            add_lower_product(slack.as_mut(), -1.0, single.rb().transpose(), single.rb(), Par::Seq);
        }
        slack
    }
}

fn shaped<T>(buffer: &mut [T], rows: usize, columns: usize, layout: Layout) -> MatMut<'_, T> {
    let buffer = &mut buffer[..rows * columns];
    match layout {
        Layout::RowMajor => MatMut::from_row_major_slice_mut(buffer, rows, columns),
        Layout::ColumnMajor => MatMut::from_column_major_slice_mut(buffer, rows, columns),
    }
}
