//! A certified direct solver for Muon on the spectral sphere, built on nalgebra.
//!
//! It takes one polar factor for each trial multiplier and uses only orthogonal transformations,
//! so it has no shortcut to fall back from. It shares no numerical code with
//! `spectral-sphere-faer`, which is faster; each is there to check the other.
//!
//! ```
//! use nalgebra::DMatrix;
//! use spectral_sphere::{Options, Radius, Status};
//! use spectral_sphere_nalgebra::{solve, step, to_dmatrix, top_vectors};
//!
//! let weights = DMatrix::from_row_slice(2, 2, &[1.0, 0.0, 0.0, 0.5]);
//! let gradient = DMatrix::from_row_slice(2, 2, &[0.0, 1.0, 1.0, 2.0]);
//! let options = Options::default();
//!
//! let solution = solve(&weights, &gradient, &options)?;
//! assert_eq!(solution.status, Status::Optimal);
//! let expected = DMatrix::from_row_slice(2, 2, &[0.0, 0.5, 0.5, 0.75]);
//! assert!((to_dmatrix(solution.direction.view()) - expected).amax() < 1e-12);
//!
//! let moved = step(&weights, &gradient, 0.1, Radius::default(), &options)?;
//! let norm = top_vectors(&to_dmatrix(moved.weights.view()), &options)?.norm;
//! assert!((norm - 1.0).abs() < 1e-12);
//! # Ok::<(), spectral_sphere::Error>(())
//! ```

mod direction;
mod dynamics;
mod linalg;
mod native;
mod oracle;
mod top;

pub use native::{msign, solve, step, to_dmatrix, top_vectors, view};
pub use oracle::NalgebraOracle;
use spectral_sphere::{Answer, Constraint, Matrix, Options, Result, Solver, Tall, Threads, TopSpace};

/// The backend: a [`Solver`] and a [`Dynamics`](spectral_sphere::momentum::Dynamics).
///
/// Its factorisations are direct, so a warm start changes neither the result nor the time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nalgebra;

impl Solver for Nalgebra {
    fn name(&self) -> &str {
        "nalgebra"
    }

    fn top_kernel(&self, weights: &Tall<'_>, options: &Options, _: Option<&TopSpace>) -> Result<TopSpace> {
        top::top_space(weights.view(), options)
    }

    fn msign_kernel(&self, matrix: &Tall<'_>, threads: Threads) -> Result<Matrix> {
        Ok(linalg::export(linalg::Svd::new(linalg::import(matrix.view()), threads)?.polar(threads)))
    }

    fn direction_kernel(&self, gradient: &Tall<'_>, constraint: Constraint<'_>, options: &Options) -> Result<Answer> {
        direction::solve(gradient, constraint, options)
    }
}
