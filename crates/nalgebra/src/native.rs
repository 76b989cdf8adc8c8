//! The solver's calls on nalgebra's own matrix type.

use nalgebra::DMatrix;
use spectral_sphere::{Options, Radius, Result, Solution, Solver, Step, Threads, TopSpace, View};

use crate::{Nalgebra, linalg};

/// Borrows a matrix for any call of the core's traits, without a copy.
pub fn view(matrix: &DMatrix<f64>) -> View<'_> {
    linalg::view(matrix)
}

/// Copies a matrix of a result, such as [`Solution::direction`], into nalgebra's type.
pub fn to_dmatrix(matrix: View<'_>) -> DMatrix<f64> {
    linalg::import(matrix)
}

/// The polar factor; see [`Solver::msign`].
///
/// ```
/// use nalgebra::DMatrix;
/// use spectral_sphere::Threads;
///
/// let ones = DMatrix::from_element(3, 5, 1.0);
/// let factor = spectral_sphere_nalgebra::msign(&ones, Threads::ONE)?;
/// assert!((factor - ones / 15f64.sqrt()).amax() < 1e-15);
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
pub fn msign(matrix: &DMatrix<f64>, threads: Threads) -> Result<DMatrix<f64>> {
    Ok(to_dmatrix(Nalgebra.msign(view(matrix), threads)?.view()))
}

/// The largest singular value and the vectors of all that tie with it; see [`Solver::top_vectors`].
///
/// ```
/// use nalgebra::DMatrix;
/// use spectral_sphere::Options;
///
/// let weights = DMatrix::from_partial_diagonal(4, 3, &[2.0, 0.5, -2.0]);
/// let top = spectral_sphere_nalgebra::top_vectors(&weights, &Options::default())?;
/// assert_eq!((top.norm, top.multiplicity()), (2.0, 2));
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
pub fn top_vectors(weights: &DMatrix<f64>, options: &Options) -> Result<TopSpace> {
    Nalgebra.top_vectors(view(weights), options)
}

/// The steepest tangent direction with its certificate; see [`Solver::solve`] and the
/// [crate's example](crate).
pub fn solve(weights: &DMatrix<f64>, gradient: &DMatrix<f64>, options: &Options) -> Result<Solution> {
    Nalgebra.solve(view(weights), view(gradient), options)
}

/// The weights after one update and normalisation; see [`Solver::step`] and the
/// [crate's example](crate).
pub fn step(
    weights: &DMatrix<f64>,
    gradient: &DMatrix<f64>,
    learning_rate: f64,
    radius: Radius,
    options: &Options,
) -> Result<Step> {
    Nalgebra.step(view(weights), view(gradient), learning_rate, radius, options)
}
