//! The one-factorisation solver for Muon on the spectral sphere, built on faer.
//!
//! [`Faer`] implements [`Solver`](spectral_sphere::Solver) and
//! [`Dynamics`](spectral_sphere::momentum::Dynamics). The functions of this crate are the same
//! calls on faer's own matrices.
//!
//! ```
//! use spectral_sphere::{Matrix, Options, Radius, Solver, Status};
//! use spectral_sphere_faer::Faer;
//!
//! let weights = Matrix::diagonal(&[1.0, 0.5]);
//! let gradient = Matrix::from_rows(&[[-3.0, 1.0], [1.0, 1.0]])?;
//! let options = Options::default();
//!
//! let solution = Faer.solve(weights.view(), gradient.view(), &options)?;
//! assert_eq!(solution.status, Status::Optimal);
//! assert!((solution.objective - 2.0).abs() < 1e-12);
//!
//! let step = Faer.step(weights.view(), gradient.view(), 0.01, Radius::default(), &options)?;
//! assert!((Faer.top_vectors(step.weights.view(), &options)?.norm - 1.0).abs() < 1e-12);
//! # Ok::<(), spectral_sphere::Error>(())
//! ```

mod dynamics;
mod linalg;
mod native;
mod normals;
mod oracle;
mod routes;
mod solver;
mod top;

pub use native::{msign, solve, step, to_faer, top_vectors};
pub use oracle::FaerOracle;
pub use solver::Faer;

/// Runs the examples of the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
