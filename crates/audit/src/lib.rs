//! Verdicts on other implementations of Muon on the spectral sphere.
//!
//! Production solvers use short floats and polynomials on purpose, so a verdict is given against a
//! [`Profile`], and only where the input makes it fair. A [`Judge`] has three entry points:
//!
//! - [`Judge::check`] judges one direction, without its multiplier;
//! - [`Judge::audit_solver`] runs a function on inputs that reveal known faults;
//! - [`Judge::audit_optimizer`] does the same for a whole optimizer, as a black box.
//!
//! ```
//! use spectral_sphere::{Options, Solver, Threads};
//! use spectral_sphere_audit::{Judge, Kind, Profile};
//! use spectral_sphere_faer::{Faer, FaerOracle};
//!
//! let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(Threads::ONE), options: Options::default() };
//! // Plain Muon ignores the weights.
//! let report = judge.audit_solver(Profile::Bf16, 0, &mut |_, gradient| {
//!     Faer.msign(gradient.view(), Threads::ONE).map_err(|error| error.to_string())
//! })?;
//! assert!(!report.passed);
//! assert_eq!(report.faults[0].kind, Kind::NotTangent);
//! # Ok::<(), spectral_sphere::Error>(())
//! ```

mod algebra;
mod check;
mod inputs;
mod optimizer;
mod profile;
mod report;
mod solver;

use spectral_sphere::{Options, Oracle, Solver};

pub use check::{Check, Figures, Part, Ruling, Verdict};
pub use inputs::Case;
pub use optimizer::{Experiment, Runner, Storage, Tensor, Trace};
pub use profile::Profile;
pub use report::{CaseResult, Cause, Conventions, Fault, Kind, MomentumForm, Report, Retraction, Scaling, Stage};
pub use solver::Candidate;

/// The trusted side of every verdict.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    /// Finds the optimum and the true top vectors.
    pub solver: &'a dyn Solver,
    /// Measures everything else.
    pub oracle: &'a dyn Oracle,
    /// The sphere, the tie tolerances and the threads. The reference solve is always exact,
    /// certified and under the symmetric tie rule, whatever these say. Audits are of the spectral
    /// sphere only.
    pub options: Options,
}
