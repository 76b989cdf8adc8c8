//! A property-based verification suite for solvers of Muon on the spectral sphere.

mod algebra;
mod certificate;
pub mod inputs;
mod measure;
pub mod tolerance;

pub use certificate::{Certificate, certify};
pub use measure::Measure;
