//! How much of an error the input itself can explain, for an implementation that is built on
//! polynomials and power iteration. Whatever exceeds that is a failure on any input.

use spectral_sphere::{Matrix, Options, Result, Ties, TopSpace, View};

use super::measure::Measured;
use super::problem::Problem;
use super::{Figures, Part};
use crate::Profile;

/// The profiles were calibrated on problems where no singular value of `Z = G + λΘ` is below this
/// share of `‖Z‖_F`. Polynomials lift a smaller one at least in proportion to its size.
const WEAK: f64 = 1e-2;

/// Singular values of the weights within this fraction of the largest slow power iteration. The
/// profiles were calibrated at `σ₂/σ₁ = 0.95`, which must stay outside.
const CROWDED: f64 = 0.049;

/// The hundred steps of power iteration that the Spectral Sphere Optimizer paper uses shrink
/// the share of vector `j` by `(σⱼ/σ₁)` to this power.
const POWER: i32 = 200;

/// The spacing of `bf16` numbers near 1.
const ROUNDING: f64 = 1.0 / 256.0;

/// Rounding noise explains no tangent error beyond this, which is five times the loosest limit.
const NOISE_CAP: f64 = 0.25;

#[derive(Default)]
pub(super) struct Leeway {
    /// The number of weak singular values of `Z`.
    weak_values: usize,
    /// The share of the optimum that is lost by lifting them only in part.
    weak_share: f64,
    /// The tangent error that rounding noise in their directions can cause.
    noise: f64,
    /// The tangent error that comes from finding the top vectors in `bf16`, if their gap is narrow.
    turn: f64,
    /// The top singular values of the weights, if there are several near the largest.
    crowd: Option<Crowd>,
}

enum Crowd {
    /// They are tied. `nearest` is the least tangent error against any single pair in their span.
    Tied { multiplicity: usize, nearest: f64 },
    /// They are `gap` apart, and an unfinished power iteration can cause a tangent `error`.
    Close { gap: f64, error: f64 },
}

impl Leeway {
    /// Computes only what a polynomial profile can need for this direction.
    pub fn find(problem: &Problem<'_>, direction: View<'_>, measured: &Measured) -> Result<Self> {
        let tightest = problem.limits(Profile::F32);
        let mut leeway = Self::default();
        let off_tangent = measured.figures.tangent_error > tightest.tangent_error;
        // The estimate of the gap comes with the solve, and the crowd's vectors cost another one.
        let narrow = |top: &&TopSpace| off_tangent && (top.multiplicity() > 1 || top.condition * CROWDED >= 0.5);
        if let Some(top) = problem.solution.top.as_ref().filter(narrow) {
            leeway.crowd = Crowd::find(problem, top, direction)?;
            // Rounding turns the vectors by itself over the gap; a narrower gap is the crowd's to explain.
            leeway.turn = ROUNDING * top.condition.min(1.0 / CROWDED) / (direction.rows() as f64).sqrt();
        }
        if (off_tangent || measured.figures.shortfall > tightest.shortfall) && problem.solution.objective > 0.0 {
            let shifted = problem.shifted_gradient()?;
            // Where `λΘ` cancels most of the gradient, the rounding is relative to the gradient.
            let size = shifted.view().frobenius_norm().max(problem.gradient.frobenius_norm() / 2.0);
            let values = problem.judge.gram_values(shifted.view())?;
            let weak = || values.iter().filter(|&&value| value < WEAK * size);
            leeway.weak_values = weak().count();
            leeway.weak_share =
                weak().map(|value| value * (1.0 - value / (WEAK * size))).sum::<f64>() / values.iter().sum::<f64>();
            // Rounding turns each weak pair by about `level/value`, or at random if that is over 1. A
            // random pair adds about `1/√(rows·columns)` to the tangent error; this allows three times that.
            let level = ROUNDING * size / (values.len() as f64).sqrt();
            let turned: f64 = weak().map(|value| (level / (level + value)).powi(2)).sum();
            leeway.noise = (3.0 * (turned / direction.data().len() as f64).sqrt()).min(NOISE_CAP);
        }
        Ok(leeway)
    }

    /// Why a figure that is over its limit may not be the implementation's fault.
    pub fn excuse(&self, part: Part, measured: &Measured, profile: Profile, limits: &Figures) -> Option<String> {
        let Figures { tangent_error, shortfall, .. } = measured.figures;
        let tangent_excuse = || self.excuse_tangent(tangent_error, profile, limits.tangent_error);
        match part {
            _ if !profile.is_polynomial() => None,
            // No input makes a sound polynomial overshoot.
            Part::NormExcess => None,
            Part::TangentError => tangent_excuse(),
            Part::Shortfall => {
                let allowed = 1.0 - (1.0 - limits.shortfall) * (1.0 - self.weak_share);
                if shortfall <= allowed && shortfall < 1.0 {
                    return Some(format!("{}, and they hold {:.1e} of the optimum", self.weakness(), self.weak_share));
                }
                let follows = tangent_error > limits.tangent_error && measured.unprojected_shortfall <= allowed;
                tangent_excuse().filter(|_| follows).map(|_| "it comes from removing that tangent error".to_owned())
            }
        }
    }

    fn excuse_tangent(&self, error: f64, profile: Profile, limit: f64) -> Option<String> {
        let noisy = limit + self.noise;
        let allowed = noisy + if profile == Profile::F32 { 0.0 } else { self.turn };
        match self.crowd {
            Some(Crowd::Tied { multiplicity, nearest }) if nearest <= allowed => Some(format!(
                "the top {multiplicity} singular values of the weights are tied, and the direction is tangent to one \
                 pair among them"
            )),
            _ if error <= noisy => Some(format!("{}, and rounding decides their directions", self.weakness())),
            _ if error <= allowed => {
                Some("rounding the weights to bf16 can turn their top vectors that far".to_owned())
            }
            Some(Crowd::Close { gap, error: explained }) if error <= allowed + explained => Some(format!(
                "the top two singular values of the weights are only {gap:.1e} apart, too close for power iteration"
            )),
            _ => None,
        }
    }

    fn weakness(&self) -> String {
        format!("G + λΘ has {} singular value(s) too small for a polynomial to lift", self.weak_values)
    }
}

impl Crowd {
    fn find(problem: &Problem<'_>, top: &TopSpace, direction: View<'_>) -> Result<Option<Self>> {
        let judge = &problem.judge;
        if top.multiplicity() > 1 {
            let values = judge.oracle.eigenvalues(problem.normal_part(direction)?.block.view())?;
            // `xᵀBx` takes every value between the extreme eigenvalues.
            let nearest = 0f64.clamp(values[0], values[values.len() - 1]).abs();
            return Ok(Some(Self::Tied { multiplicity: top.multiplicity(), nearest }));
        }

        let ties = Ties { tolerance: CROWDED, ..judge.options.ties };
        let crowd = judge.solver.top_vectors(problem.weights, &Options { ties, ..judge.options })?;
        let (left, right, others) = (crowd.left.view(), crowd.right.view(), crowd.multiplicity() - 1);
        if others == 0 {
            return Ok(None);
        }
        let values = judge.symmetric_block(left, problem.weights, right);
        let block = judge.symmetric_block(left, direction, right);
        let ratio = |j: usize| values[(j + 1, j + 1)] / crowd.norm;
        let share: Vec<f64> = (0..others).map(|j| ratio(j).powi(POWER)).collect();
        // If `x = e₁ + y` has `xᵀBx = 0`, then `|B₁₁| ≤ 2|e₁ᵀBy| + |yᵀBy|`.
        let cross = Matrix::from_fn(1, others, |_, j| share[j] * block[(0, j + 1)]);
        let rest = Matrix::from_fn(others, others, |i, j| share[i] * share[j] * block[(i + 1, j + 1)]);
        let error = 2.0 * cross.view().frobenius_norm() + rest.view().frobenius_norm();
        Ok(Some(Self::Close { gap: 1.0 - ratio(0), error }))
    }
}
