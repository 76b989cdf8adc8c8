//! Reference factorisations. The SVD is faer's own, by bidiagonalisation, which the solver does not use.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd, svd_scratch};
use faer::{Auto, Mat, Par};
use spectral_sphere::{Eigen, Error, Input, Matrix, Oracle, Result, Svd, Tall, Threads, View};

use crate::linalg::{Reduction, borrow, export, normalise, par, product_like, project_out};

/// The faer [`Oracle`].
#[derive(Clone, Copy, Debug)]
pub struct FaerOracle {
    threads: Threads,
}

impl FaerOracle {
    /// An oracle that uses these threads on large matrices.
    pub fn new(threads: Threads) -> Self {
        Self { threads }
    }

    fn run<T: Send>(&self, matrix: View<'_>, work: impl FnOnce(Par) -> T + Send) -> T {
        self.threads.for_shape(matrix.shape()).install(|threads| work(par(threads)))
    }

    /// With [`ComputeSvdVectors::No`], the vectors are empty.
    fn decompose(&self, matrix: View<'_>, vectors: ComputeSvdVectors) -> Result<Svd> {
        let tall = Tall::new(matrix, Input::Matrix)?;
        let (rows, columns) = tall.view().shape();
        let (scaled, unit) = at_unit_scale(tall.view());
        let wanted = vectors != ComputeSvdVectors::No;
        let count = if wanted { columns } else { 0 };
        let (mut left, mut values, mut right) =
            (Mat::zeros(rows, count), vec![0.0; columns], Mat::zeros(columns, count));
        // The QR step that faer takes first on tall matrices drops small remainders.
        let params = SvdParams { qr_ratio_threshold: f64::INFINITY, ..Auto::<f64>::auto() };
        self.run(matrix, |par| {
            let mut memory = MemBuffer::new(svd_scratch::<f64>(rows, columns, vectors, vectors, par, params.into()));
            let (left, right) = (wanted.then(|| left.as_mut()), wanted.then(|| right.as_mut()));
            svd(
                scaled.as_ref(),
                DiagMut::from_slice_mut(&mut values),
                left,
                right,
                par,
                MemStack::new(&mut memory),
                params.into(),
            )
        })
        .map_err(|_| Error::NoConvergence("singular value decomposition"))?;
        // faer can return −0.
        let values =
            values.iter().map(|value| tall.unscale(value.abs() * unit, "singular value")).collect::<Result<_>>()?;
        let (left, right) = if tall.is_transposed() { (right, left) } else { (left, right) };
        Ok(Svd { left: export(left.as_ref()), values, right: export(right.as_ref()) })
    }

    /// Runs `finish` on the reduction of `−symmetric` at unit scale, so that its order is ascending.
    fn spectrum<T: Send>(
        &self,
        symmetric: View<'_>,
        finish: impl FnOnce(Reduction, Par) -> Result<(Vec<f64>, T)> + Send,
    ) -> Result<(Vec<f64>, T)> {
        symmetric.check_shape(Input::Matrix, (symmetric.rows(), symmetric.rows()), Input::Matrix)?;
        let tall = Tall::new(symmetric, Input::Matrix)?;
        let (scaled, unit) = at_unit_scale(tall.view());
        let (values, rest) = self.run(symmetric, |par| finish(Reduction::new(-scaled), par))?;
        Ok((values.iter().map(|value| tall.unscale(-value * unit, "eigenvalue")).collect::<Result<_>>()?, rest))
    }
}

/// A copy whose largest entry is about 1, and the power of two that it was divided by.
fn at_unit_scale(matrix: View<'_>) -> (Mat<f64>, f64) {
    let largest = matrix.max_abs();
    let unit = if largest > 0.0 { largest.log2().round().exp2() } else { 1.0 };
    (borrow(matrix) / unit, unit)
}

impl Oracle for FaerOracle {
    fn product(&self, left: View<'_>, right: View<'_>) -> Matrix {
        self.run(left, |par| product_like(left, borrow(left), borrow(right), par))
    }

    fn frame(&self, matrix: View<'_>) -> Result<Matrix> {
        let tall = Tall::new(matrix, Input::Matrix)?;
        let scaled = if tall.is_transposed() { tall.view().transposed() } else { tall.view() };
        let mut frame = borrow(scaled).subcols(0, tall.view().columns()).to_owned();
        for j in 0..frame.ncols() {
            if !extend_frame(&mut frame, j) {
                // The column depends on earlier ones; the least used axis does not.
                let used = |i: &usize| frame.get(*i, ..j).squared_norm_l2();
                let axis = (0..frame.nrows()).min_by(|a, b| used(a).total_cmp(&used(b))).unwrap_or(0);
                frame.col_mut(j).fill(0.0);
                frame[(axis, j)] = 1.0;
                extend_frame(&mut frame, j);
            }
        }
        Ok(export(frame.as_ref()))
    }

    fn singular_values(&self, matrix: View<'_>) -> Result<Vec<f64>> {
        Ok(self.decompose(matrix, ComputeSvdVectors::No)?.values)
    }

    fn svd(&self, matrix: View<'_>) -> Result<Svd> {
        self.decompose(matrix, ComputeSvdVectors::Thin)
    }

    fn eigenvalues(&self, symmetric: View<'_>) -> Result<Vec<f64>> {
        Ok(self.spectrum(symmetric, |reduction, _| Ok((reduction.tridiagonal.eigenvalues()?, ())))?.0)
    }

    fn eigen(&self, symmetric: View<'_>) -> Result<Eigen> {
        let (values, vectors) = self.spectrum(symmetric, |reduction, par| reduction.eigen(<[f64]>::len, par))?;
        Ok(Eigen { values, vectors: export(vectors.as_ref()) })
    }
}

/// Gram–Schmidt, twice, on column `j`. It fails if the second pass still removes much.
fn extend_frame(frame: &mut Mat<f64>, j: usize) -> bool {
    let mut length = 0.0;
    for _ in 0..2 {
        let (earlier, column) = frame.as_mut().subcols_mut(0, j + 1).split_at_col_mut(j);
        project_out(column, earlier.as_ref(), Par::Seq);
        length = normalise(frame.col_as_slice_mut(j));
    }
    length > 0.5
}
