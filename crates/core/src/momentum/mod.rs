//! Heavy-ball momentum on a quadratic: `z ← βz + ∇f(w)`, `w ← w − αz`.
//!
//! The theory is here, once. Each backend simulates the iteration through [`Dynamics`].
//!
//! ```
//! use spectral_sphere::momentum::HeavyBall;
//!
//! let curvatures = [0.2, 2.0, 5.0];
//! let analysis = HeavyBall::optimal(&curvatures)?.analyse(&curvatures)?;
//! assert!(analysis.converges);
//! assert!((analysis.rate - 2.0 / 3.0).abs() < 1e-15);
//! # Ok::<(), spectral_sphere::Error>(())
//! ```

mod dynamics;
mod sweep;
mod theory;

pub use dynamics::{Decoupled, Dynamics, Quadratic, Run, RunStatus, State};
pub use sweep::{measured_rate, sweep};
pub use theory::{Analysis, HeavyBall, Mode, Regime, Root, critical_beta};
