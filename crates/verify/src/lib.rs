//! A property-based verification suite for solvers of Muon on the spectral sphere.
//!
//! It runs on any [`Solver`](spectral_sphere::Solver), which is judged by an
//! [`Oracle`](spectral_sphere::Oracle) from another library:
//!
//! ```
//! use spectral_sphere_faer::Faer;
//! use spectral_sphere_nalgebra::NalgebraOracle;
//! use spectral_sphere_verify::{Property, Subject, Suite};
//!
//! let subject = Subject::new(&Faer, &NalgebraOracle);
//! // `Suite::run` checks every property.
//! let outcome = Suite::default().check(Property::named("planted-jump")?, subject);
//! assert!(outcome.passed(), "{outcome}");
//! # Ok::<(), spectral_sphere_verify::Error>(())
//! ```
//!
//! Every numerical check is a [`Measure`]: a residual beside its allowance from the one
//! [`tolerance`] table. [`certify`] judges a single solution, and [`inputs`] has the catalogue.

mod algebra;
mod certificate;
mod error;
pub mod inputs;
mod measure;
mod properties;
mod runner;
mod subject;
pub mod tolerance;

pub use certificate::{Certificate, certify};
pub use error::Error;
pub use measure::Measure;
pub use properties::{Judgement, Property, Verdict};
pub use runner::{Failure, Outcome, Replay, Report, Shard, Suite};
pub use subject::Subject;
