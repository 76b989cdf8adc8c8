//! Muon on the spectral sphere: the problem, its solver traits, and everything that is written
//! once on top of them.
//!
//! For weights `W` with top singular vectors `U`, `V` and a gradient `G`, a [`Solver`] finds
//!
//! ```text
//! maximise ⟨G, Φ⟩   subject to   ‖Φ‖₂ ≤ 1,   sym(UᵀΦV) = 0
//! ```
//!
//! and certifies the answer with the dual bound `‖G + UΛVᵀ‖_*`. This crate has no factorisation.
//! The solvers are in `spectral-sphere-faer` and `spectral-sphere-nalgebra`, whose pages start
//! with an example.

mod batch;
mod choices;
mod error;
mod matrix;
pub mod momentum;
pub mod optimizer;
mod options;
mod oracle;
mod solution;
mod solver;
mod threads;
pub mod tolerance;
mod words;

pub use batch::{cost, solve_batch, step_batch};
pub use choices::{Choices, MethodName};
pub use error::{Error, Input, Result};
pub use matrix::{Layout, Matrix, View};
pub use options::{Accuracy, Method, Options, Published, Radius, Sphere, TieRule, Ties, Update};
pub use oracle::{Eigen, Oracle, Svd};
pub use solution::{Iterate, Multiplier, Residuals, Route, Solution, Status, Step, TopSpace, Work};
pub use solver::{Answer, Constraint, Solver, Tall, check_learning_rate};
pub use threads::Threads;
