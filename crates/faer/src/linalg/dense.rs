//! Products and Cholesky tests with an explicit `Par`: faer's operators read its global setting.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::dot::inner_prod;
use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
use faer::linalg::matmul::{matmul, triangular};
use faer::reborrow::*;
use faer::traits::RealField;
use faer::{Accum, ColRef, Conj, Mat, MatMut, MatRef, Par, RowRef, unzip, zip};
use spectral_sphere::{Layout, Matrix, Threads, View};

/// `f64`, or `f32` where its rounding is known to be harmless.
pub(crate) trait Real: RealField + Copy + 'static {
    fn narrow(value: f64) -> Self;
    fn widen(self) -> f64;
}

impl Real for f64 {
    fn narrow(value: f64) -> Self {
        value
    }

    fn widen(self) -> f64 {
        self
    }
}

impl Real for f32 {
    fn narrow(value: f64) -> Self {
        value as f32
    }

    fn widen(self) -> f64 {
        self.into()
    }
}

/// Only valid inside the pool that [`Threads::install`] enters.
pub(crate) fn par(threads: Threads) -> Par {
    if threads == Threads::ONE { Par::Seq } else { Par::rayon(threads.count()) }
}

pub(crate) fn borrow(view: View<'_>) -> MatRef<'_, f64> {
    match view.layout() {
        Layout::RowMajor => MatRef::from_row_major_slice(view.data(), view.rows(), view.columns()),
        Layout::ColumnMajor => MatRef::from_column_major_slice(view.data(), view.rows(), view.columns()),
    }
}

pub(crate) fn borrow_mut(matrix: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = matrix.shape();
    match matrix.view().layout() {
        Layout::RowMajor => MatMut::from_row_major_slice_mut(matrix.data_mut(), rows, columns),
        Layout::ColumnMajor => MatMut::from_column_major_slice_mut(matrix.data_mut(), rows, columns),
    }
}

pub(crate) fn export(matrix: MatRef<'_, f64>) -> Matrix {
    let mut copy = Matrix::zeros_in(matrix.nrows(), matrix.ncols(), Layout::ColumnMajor);
    borrow_mut(&mut copy).copy_from(matrix);
    copy
}

/// `target[i] ← f([sources[0][i], …])`, compiled for the widest vectors that the processor has.
pub(crate) fn tabulate<From: Copy, To, const N: usize>(
    target: &mut [To],
    sources: [&[From]; N],
    f: impl Fn([From; N]) -> To,
) {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        move || {
            let sources = sources.map(|source| &source[..target.len()]);
            for (i, target) in target.iter_mut().enumerate() {
                *target = f(std::array::from_fn(|which| sources[which][i]));
            }
        },
    );
}

/// `target ← scale · source`, across precisions.
pub(crate) fn convert<From: Real, To: Real>(mut target: MatMut<'_, To>, scale: f64, mut source: MatRef<'_, From>) {
    if target.row_stride() != 1 || source.row_stride() != 1 {
        (target, source) = (target.transpose_mut(), source.transpose());
    }
    for (mut target, source) in target.col_iter_mut().zip(source.col_iter()) {
        match (target.rb_mut().try_as_col_major_mut(), source.try_as_col_major()) {
            (Some(target), Some(source)) => {
                tabulate(target.as_slice_mut(), [source.as_slice()], |[entry]| To::narrow(scale * entry.widen()))
            }
            _ => {
                zip!(target, source).for_each(|unzip!(target, entry)| *target = To::narrow(scale * From::widen(*entry)))
            }
        }
    }
}

pub(crate) fn converted<From: Real, To: Real>(scale: f64, source: MatRef<'_, From>) -> Mat<To> {
    let mut target = Mat::zeros(source.nrows(), source.ncols());
    convert(target.as_mut(), scale, source);
    target
}

pub(crate) fn product<T: Real>(left: MatRef<'_, T>, right: MatRef<'_, T>, par: Par) -> Mat<T> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    set_product(result.as_mut(), left, right, par);
    result
}

/// `left · right` as a result, in the layout of `like`.
pub(crate) fn product_like(like: View<'_>, left: MatRef<'_, f64>, right: MatRef<'_, f64>, par: Par) -> Matrix {
    let mut result = Matrix::zeros_in(left.nrows(), right.ncols(), like.layout());
    set_product(borrow_mut(&mut result), left, right, par);
    result
}

pub(crate) fn set_product<T: Real>(target: MatMut<'_, T>, left: MatRef<'_, T>, right: MatRef<'_, T>, par: Par) {
    let par = worthwhile(par, left, right);
    matmul(target, Accum::Replace, left, right, T::narrow(1.0), par);
}

/// `target += scale · left · right`.
pub(crate) fn add_product<T: Real>(
    target: MatMut<'_, T>,
    scale: f64,
    left: MatRef<'_, T>,
    right: MatRef<'_, T>,
    par: Par,
) {
    matmul(target, Accum::Add, left, right, T::narrow(scale), worthwhile(par, left, right));
}

/// [`add_product`] on the lower triangle alone.
pub(crate) fn add_lower_product<T: Real>(
    target: MatMut<'_, T>,
    scale: f64,
    left: MatRef<'_, T>,
    right: MatRef<'_, T>,
    par: Par,
) {
    let par = worthwhile(par, left, right);
    triangular::matmul(
        target,
        TriangularLower,
        Accum::Add,
        left,
        Rectangular,
        right,
        Rectangular,
        T::narrow(scale),
        par,
    );
}

/// A product of under a million multiply-adds ends before another thread has woken.
fn worthwhile<T>(par: Par, left: MatRef<'_, T>, right: MatRef<'_, T>) -> Par {
    if left.nrows() * left.ncols() * right.ncols() < 1_000_000 { Par::Seq } else { par }
}

/// The lower triangle of `scale · matrixᵀ · matrix`.
pub(crate) fn gram<T: Real>(matrix: MatRef<'_, T>, scale: f64, par: Par) -> Mat<T> {
    let mut lower = Mat::zeros(matrix.ncols(), matrix.ncols());
    add_lower_product(lower.as_mut(), scale, matrix.transpose(), matrix, par);
    lower
}

pub(crate) fn add_to_diagonal<T: Real>(mut matrix: MatMut<'_, T>, shift: f64) {
    for i in 0..matrix.nrows() {
        matrix[(i, i)] = T::narrow(matrix[(i, i)].widen() + shift);
    }
}

/// Replaces a lower triangle by its Cholesky factor, and says whether it was positive definite.
pub(crate) fn cholesky<T: Real>(mut lower: MatMut<'_, T>, par: Par) -> bool {
    // Measured: a second thread starts to pay at about this size.
    let par = if lower.nrows() < 384 { Par::Seq } else { par };
    let mut memory = MemBuffer::new(cholesky_in_place_scratch::<T>(lower.nrows(), par, Default::default()));
    cholesky_in_place(lower.rb_mut(), Default::default(), par, MemStack::new(&mut memory), Default::default()).is_ok()
}

/// Whether `‖matrix‖₂ < bound`, which holds exactly when `bound²·I − matrixᵀ·matrix` is definite.
pub(crate) fn norm_is_below(matrix: MatRef<'_, f64>, bound: f64, par: Par) -> bool {
    let mut slack = gram(matrix, -1.0, par);
    add_to_diagonal(slack.as_mut(), bound * bound);
    cholesky(slack.as_mut(), par)
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    inner_prod(RowRef::from_slice(a), Conj::No, ColRef::from_slice(b), Conj::No)
}

/// `⟨a, b⟩`.
pub(crate) fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (0..a.ncols()).map(|j| dot(a.col_as_slice(j), b.col_as_slice(j))).sum()
}

/// `target += scale · source`.
pub(crate) fn add_scaled(target: &mut Mat<f64>, scale: f64, source: &Mat<f64>) {
    zip!(target, source).for_each(|unzip!(target, source)| *target += scale * source);
}

/// `a + scale · b`.
pub(crate) fn plus(a: &Mat<f64>, scale: f64, b: &Mat<f64>) -> Mat<f64> {
    zip!(a, b).map(|unzip!(a, b)| a + scale * b)
}

/// `diag(factor) · matrix`.
pub(crate) fn scale_rows(matrix: MatRef<'_, f64>, factor: impl Fn(usize) -> f64) -> Mat<f64> {
    let factors: Vec<f64> = (0..matrix.nrows()).map(factor).collect();
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| factors[i] * matrix[(i, j)])
}

/// Scales a column to length 1, and returns the length that it had.
pub(crate) fn normalise(column: &mut [f64]) -> f64 {
    let length = ColRef::from_slice(column).norm_l2();
    let inverse = if length.is_normal() { length.recip() } else { 0.0 };
    column.iter_mut().for_each(|entry| *entry *= inverse);
    length
}
