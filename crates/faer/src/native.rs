//! The solver's calls on faer's matrices.

use faer::{Mat, MatRef};
use spectral_sphere::{Matrix, Options, Radius, Result, Solution, Solver, Step, Threads, TopSpace};

use crate::Faer;
use crate::linalg::{borrow, export};

/// Borrows a result, such as [`Solution::direction`], as a faer matrix.
pub fn to_faer(matrix: &Matrix) -> MatRef<'_, f64> {
    borrow(matrix.view())
}

/// [`Solver::msign`] for a faer matrix.
pub fn msign(matrix: MatRef<'_, f64>, threads: Threads) -> Result<Mat<f64>> {
    Ok(to_faer(&Faer.msign(export(matrix).view(), threads)?).to_owned())
}

/// [`Solver::top_vectors`] for a faer matrix.
pub fn top_vectors(weights: MatRef<'_, f64>, options: &Options) -> Result<TopSpace> {
    Faer.top_vectors(export(weights).view(), options)
}

/// [`Solver::solve`] for faer matrices.
///
/// ```
/// use faer::mat;
/// use spectral_sphere::Options;
/// use spectral_sphere_faer::{solve, to_faer};
///
/// let weights = mat![[1.0, 0.0], [0.0, 0.5]];
/// let gradient = mat![[0.0, 1.0], [1.0, 2.0]];
/// let solution = solve(weights.as_ref(), gradient.as_ref(), &Options::default())?;
/// assert!((to_faer(&solution.direction) - mat![[0.0, 0.5], [0.5, 0.75]]).norm_max() < 1e-12);
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
pub fn solve(weights: MatRef<'_, f64>, gradient: MatRef<'_, f64>, options: &Options) -> Result<Solution> {
    Faer.solve(export(weights).view(), export(gradient).view(), options)
}

/// [`Solver::step`] for faer matrices.
pub fn step(
    weights: MatRef<'_, f64>,
    gradient: MatRef<'_, f64>,
    learning_rate: f64,
    radius: Radius,
    options: &Options,
) -> Result<Step> {
    Faer.step(export(weights).view(), export(gradient).view(), learning_rate, radius, options)
}
