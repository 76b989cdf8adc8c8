//! What the characteristic polynomial `T² − (1 + β − αλ)T + β` says about each curvature λ.

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Error, Result, words};

/// Up to this size of β and `αλ`, the discriminant is finite.
const LARGEST: f64 = 1e150;

words! {
    /// How the error along one eigenvector behaves.
    Regime("regime") {
        /// Real positive roots: it decays without changing sign.
        Monotone = "monotone",
        /// A double root `r`, to within the rounding of α, β and λ: it goes like `k·rᵏ`.
        Critical = "critical",
        /// Complex roots: it swings, and decays at the rate `√β`.
        Oscillating = "oscillating",
        /// Real negative roots: it decays, changing sign at every step.
        Alternating = "alternating",
        /// A root on or outside the unit circle: it does not go to 0.
        Divergent = "divergent",
    }
}

/// A characteristic root.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Root {
    /// The real part.
    pub re: f64,
    /// The imaginary part.
    pub im: f64,
}

/// The dynamics along one eigenvector.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mode {
    /// The eigenvalue λ.
    pub curvature: f64,
    /// `(1 + β − αλ)² − 4β`.
    pub discriminant: f64,
    /// Both roots, the one of larger modulus first.
    pub roots: [Root; 2],
    /// The larger modulus: the factor by which the error shrinks at each step.
    pub rate: f64,
    /// The kind of motion.
    pub regime: Regime,
    /// Whether `β < 1` and `0 < αλ < 2β + 2`.
    pub converges: bool,
    /// The β that would make this mode critical; `None` unless `αλ ≥ 0`.
    pub critical_beta: Option<f64>,
}

/// The dynamics on a whole spectrum.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// The step size.
    pub alpha: f64,
    /// The momentum.
    pub beta: f64,
    /// Whether every mode converges.
    pub converges: bool,
    /// The rate of the slowest mode.
    pub rate: f64,
    /// One entry for each curvature, in the order given.
    pub modes: Vec<Mode>,
}

/// The two parameters of the iteration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeavyBall {
    /// The step size α.
    pub alpha: f64,
    /// The momentum β ≥ 0. With 0 the iteration is gradient descent.
    pub beta: f64,
}

/// The β at which the roots coincide, `(1 − √(αλ))²`, for `αλ ≥ 0`.
pub fn critical_beta(alpha_lambda: f64) -> f64 {
    ((1.0 - alpha_lambda) / (1.0 + alpha_lambda.sqrt())).powi(2)
}

impl HeavyBall {
    /// The pair with the best worst rate over these positive curvatures.
    pub fn optimal(curvatures: &[f64]) -> Result<Self> {
        check_some(curvatures)?;
        for &curvature in curvatures {
            require(
                curvature > 0.0 && curvature.is_finite(),
                "curvature",
                "positive and finite for an optimal pair",
                curvature,
            )?;
        }
        let least = curvatures.iter().copied().fold(f64::INFINITY, f64::min);
        let most = curvatures.iter().copied().fold(0.0, f64::max);
        let sum = least.sqrt() + most.sqrt();
        let mut pair = Self { alpha: (2.0 / sum).powi(2), beta: ((most - least) / sum / sum).powi(2) };
        if !pair.alpha.is_normal() || pair.beta >= 1.0 {
            return Err(Error::OutOfRange("optimal pair for these curvatures"));
        }
        // Past a condition number of 1e15 the optimum is within rounding of the region's edge.
        if !pair.converges(most) {
            pair.alpha *= 1.0 - 8.0 * f64::EPSILON;
        }
        Ok(pair)
    }

    /// The given α and β, with the best value for these curvatures in place of any that is missing.
    pub fn completed(alpha: Option<f64>, beta: Option<f64>, curvatures: &[f64]) -> Result<Self> {
        match (alpha, beta) {
            (Some(alpha), Some(beta)) => Ok(Self { alpha, beta }),
            (None, None) => Self::optimal(curvatures),
            (Some(alpha), None) if curvatures.iter().any(|curvature| alpha * curvature < 0.0) => {
                Err(Error::invalid("beta", "no β is critical where αλ is negative; give it a number"))
            }
            // The least β at which no mode has distinct real roots.
            (Some(alpha), None) => {
                let critical = curvatures.iter().map(|curvature| critical_beta(alpha * curvature));
                Ok(Self { alpha, beta: critical.fold(0.0, f64::max) })
            }
            // `α = 2(1 + β)/(λ₁ + λₙ)` gives the extreme curvatures opposite traces, at the optimum too.
            (None, Some(beta)) => {
                let optimal = Self::optimal(curvatures)?;
                Self { beta, ..optimal }.check()?;
                Ok(Self { alpha: optimal.alpha * (1.0 + beta) / (1.0 + optimal.beta), beta })
            }
        }
    }

    /// Fails unless α is finite and β is finite and not negative. A divergent pair is valid.
    pub fn check(self) -> Result<()> {
        require(self.alpha.is_finite(), "alpha", "finite", self.alpha)?;
        require((0.0..=LARGEST).contains(&self.beta), "beta", "between 0 and 1e150", self.beta)
    }

    /// The convergence region: `0 ≤ β < 1` and `0 < αλ < 2β + 2`.
    pub fn converges(self, curvature: f64) -> bool {
        let s = self.alpha * curvature;
        (0.0..1.0).contains(&self.beta) && 0.0 < s && s < 2.0 * self.beta + 2.0
    }

    /// The roots, rate and regime for one curvature.
    pub fn mode(self, curvature: f64) -> Result<Mode> {
        self.check()?;
        require(curvature.is_finite(), "curvature", "finite", curvature)?;
        let (s, beta) = (self.alpha * curvature, self.beta);
        require(s.abs() <= LARGEST, "alpha × curvature", "at most 1e150 in size", s)?;

        let trace = (1.0 - s) + beta;
        let discriminant = discriminant(s, beta);
        let converges = self.converges(curvature);
        let (roots, rate, regime) = if discriminant < 0.0 {
            let (re, im) = (trace / 2.0, (-discriminant).sqrt() / 2.0);
            ([Root { re, im }, Root { re, im: -im }], beta.sqrt(), Regime::Oscillating)
        } else {
            let (rate, regime) = match discriminant {
                0.0 => (beta.sqrt(), Regime::Critical),
                _ => (
                    (trace.abs() + discriminant.sqrt()) / 2.0,
                    if trace > 0.0 { Regime::Monotone } else { Regime::Alternating },
                ),
            };
            let larger = rate.copysign(trace);
            let smaller = if rate == 0.0 { 0.0 } else { beta / larger };
            ([Root { re: larger, im: 0.0 }, Root { re: smaller, im: 0.0 }], rate, regime)
        };
        Ok(Mode {
            curvature,
            discriminant,
            roots,
            // Within rounding of an edge, the rate must not contradict the region.
            rate: if converges { rate.min(1f64.next_down()) } else { rate.max(1.0) },
            regime: if converges { regime } else { Regime::Divergent },
            converges,
            critical_beta: (s >= 0.0).then(|| critical_beta(s)),
        })
    }

    /// The modes of a whole spectrum, and the verdict on it.
    pub fn analyse(self, curvatures: &[f64]) -> Result<Analysis> {
        check_some(curvatures)?;
        let modes = curvatures.iter().map(|&curvature| self.mode(curvature)).collect::<Result<Vec<_>>>()?;
        Ok(Analysis {
            alpha: self.alpha,
            beta: self.beta,
            converges: modes.iter().all(|mode| mode.converges),
            rate: modes.iter().map(|mode| mode.rate).fold(0.0, f64::max),
            modes,
        })
    }
}

/// `(1 + β − s)² − 4β`, or 0 where the rounding of `s = αλ` and β leaves its sign open.
///
/// The rate depends on the discriminant's square root, so at a double root that rounding would
/// otherwise cost half the digits. Each branch avoids cancellation at one end of the region.
fn discriminant(s: f64, beta: f64) -> f64 {
    let trace = (1.0 - s) + beta;
    let value = if s < 0.5 { ((1.0 - beta) - s).powi(2) - 4.0 * beta * s } else { trace * trace - 4.0 * beta };
    let sensitivity = 2.0 * (beta * (1.0 - beta + s).abs() + (s * trace).abs());
    if value.abs() <= 4.0 * f64::EPSILON * sensitivity { 0.0 } else { value }
}

fn check_some(curvatures: &[f64]) -> Result<()> {
    if curvatures.is_empty() { Err(Error::invalid("curvatures", "at least one is needed")) } else { Ok(()) }
}
