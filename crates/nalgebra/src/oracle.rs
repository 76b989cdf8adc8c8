//! This backend's factorisations as a judge of other solvers.

use spectral_sphere::{Eigen, Error, Input, Matrix, Oracle, Result, Svd, Tall, Threads, View};

use crate::linalg::{self, Dense, Qr, borrow, export, import, scale_columns, symmetric_part};

/// An [`Oracle`] made of Householder reflections and plane rotations, on the calling thread.
///
/// ```
/// use spectral_sphere::{Matrix, Oracle};
/// use spectral_sphere_nalgebra::NalgebraOracle;
///
/// let ones = Matrix::from_fn(3, 5, |_, _| 1.0);
/// let values = NalgebraOracle.singular_values(ones.view())?;
/// assert!((values[0] - 15f64.sqrt()).abs() < 1e-14 && values[1] < 1e-14);
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct NalgebraOracle;

impl Oracle for NalgebraOracle {
    fn product(&self, left: View<'_>, right: View<'_>) -> Matrix {
        export(linalg::product(borrow(left), borrow(right), Threads::ONE))
    }

    fn frame(&self, matrix: View<'_>) -> Result<Matrix> {
        matrix.check_finite(Input::Matrix)?;
        let size = matrix.rows().min(matrix.columns());
        // Q depends neither on the later columns nor on the scale of any column.
        let mut leading = import(matrix).resize_horizontally(size, 0.0);
        for mut column in leading.column_iter_mut() {
            let largest = column.amax();
            if largest > 0.0 {
                column /= largest;
            }
        }
        let Qr { q, r } = Qr::new(leading, Threads::ONE);
        let signs = scale_columns(Dense::identity(size, size), |j| if r[(j, j)] < 0.0 { -1.0 } else { 1.0 });
        Ok(export(q.apply(signs, Threads::ONE)))
    }

    fn singular_values(&self, matrix: View<'_>) -> Result<Vec<f64>> {
        let tall = Tall::new(matrix, Input::Matrix)?;
        unscale(&tall, linalg::singular_values(import(tall.view()), Threads::ONE)?, "largest singular value")
    }

    fn svd(&self, matrix: View<'_>) -> Result<Svd> {
        let tall = Tall::new(matrix, Input::Matrix)?;
        let linalg::Svd { left, values, right } = linalg::Svd::new(import(tall.view()), Threads::ONE)?;
        let (left, right) = if tall.is_transposed() { (right, left) } else { (left, right) };
        Ok(Svd { left: export(left), values: unscale(&tall, values, "largest singular value")?, right: export(right) })
    }

    fn eigen(&self, symmetric: View<'_>) -> Result<Eigen> {
        let tall = Tall::new(symmetric, Input::Matrix)?;
        let (rows, columns) = symmetric.shape();
        if rows != columns {
            return Err(Error::invalid("symmetric matrix", format!("must be square, not {rows}×{columns}")));
        }
        let (values, vectors) = linalg::eigen(&symmetric_part(&import(tall.view())), Threads::ONE)?;
        Ok(Eigen { values: unscale(&tall, values, "largest eigenvalue")?, vectors: export(vectors) })
    }
}

fn unscale(matrix: &Tall<'_>, values: Vec<f64>, name: &'static str) -> Result<Vec<f64>> {
    values.into_iter().map(|value| matrix.unscale(value, name)).collect()
}
