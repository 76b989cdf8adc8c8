//! The one table of allowances: what a solver promises in [`spectral_sphere::tolerance`], plus the
//! floors that rounding sets for an independent check.
//!
//! Throughout, `ε` is `f64::EPSILON`, the matrices are `n×m`, and `κ = σ₁/(σ_k − σ_k+1)` of the
//! weights is the factor by which rounding errors grow in their top vectors.

use spectral_sphere::{Accuracy, Residuals, tolerance as promised};

use crate::algebra::shorter;

const EPSILON: f64 = f64::EPSILON;

/// `(rows, columns)`.
pub type Shape = (usize, usize);

/// `ν = 4ε(2 + √(n + m))`: the relative error of two backward-stable factorisations, the solver's
/// and the oracle's. Rounding errors add like a random walk, hence the square root.
pub fn noise((rows, columns): Shape) -> f64 {
    4.0 * EPSILON * (2.0 + ((rows + columns) as f64).sqrt())
}

/// The promised residuals. The tangent error gains `νκ`, since no one knows the true top vectors
/// more closely; the gap's floor is absolute, and is in [`gap_floor`].
pub fn residuals(accuracy: Accuracy, shape: Shape, multiplicity: usize, condition: f64) -> Residuals {
    let promise = promised::residuals(accuracy, multiplicity, shorter(shape));
    Residuals { tangent_error: promise.tangent_error + noise(shape) * condition, ..promise }
}

/// `(εnm + ν)‖G‖₂ + νκ‖Λ‖_*`, added to the allowed distance from objective to dual bound. Each of
/// `m` singular values counts as 0 under `εn‖G‖₂`, and an error in the normals is multiplied by Λ.
pub fn gap_floor(shape: Shape, gradient_norm: f64, condition: f64, multiplier_norm: f64) -> f64 {
    (EPSILON * (shape.0 * shape.1) as f64 + noise(shape)) * gradient_norm + noise(shape) * condition * multiplier_norm
}

/// The spacing of subnormal numbers, to which a reported multiplier or objective is rounded.
pub const SUBNORMAL_SPACING: f64 = 5e-324;

/// How many such spacings the gap gains: one for the reported figure, and those of the `k²` entries
/// of Λ, or of one λ times `‖Θ‖_* ≤ √m`.
pub fn subnormal_roundings(shape: Shape, multiplicity: usize) -> f64 {
    1.0 + (multiplicity.pow(2) as f64).max((shorter(shape) as f64).sqrt())
}

/// The dual bound, over `‖G‖_F`, up to which the direction may be 0: the promised size of the
/// tangent part, times `√m` to turn its Frobenius norm into a nuclear one.
pub fn stationary(shape: Shape, condition: f64) -> f64 {
    (shorter(shape) as f64).sqrt() * promised::stationary(shape, condition)
}

/// `1 − ‖Φ‖₂`. Lengthening Φ would raise the objective in proportion, so the gap bounds it.
pub fn norm_deficit(allowed: &Residuals) -> f64 {
    allowed.gap + allowed.norm_excess
}

/// A relative error in `‖W‖`, before or after a step.
pub fn radius(accuracy: Accuracy) -> f64 {
    promised::radius_error(accuracy)
}

/// Scales within which a typed error is a failure. Beyond them a result may not fit in an `f64`.
pub const SUPPORTED_SCALES: std::ops::RangeInclusive<f64> = 1e-300..=1e300;

/// The distance between two directions whose objectives are within `slack` of the optimum. For
/// `Z = G + UΛVᵀ` and `‖Φ‖₂ ≤ 1`, `‖Z‖_* − ⟨Z, Φ⟩ ≥ ½σ_min(Z)·‖Φ − msign Z‖_F²`; each direction is
/// that close to `msign Z`. Where `Z` loses rank the optimum is not unique, and this is infinite.
pub fn direction(slack: f64, least_singular_value: f64) -> f64 {
    2.0 * (2.0 * slack / least_singular_value).sqrt()
}

/// The distance to the optimal λ of one whose dual bound is within `slack` of the optimum, if the
/// dual has risen by `rise` at the distance `step` on both sides. It follows from convexity.
pub fn multiplier(slack: f64, step: f64, rise: f64) -> f64 {
    step * (slack / rise.max(0.0)).max(1.0)
}

/// The error of `msign` in the spectral norm: the exact promise, plus `ν` times the condition
/// number of the nonzero singular values, which is the polar factor's own condition number.
pub fn polar(shape: Shape, condition: f64) -> f64 {
    promised::residuals(Accuracy::Exact, 1, 1).norm_excess + noise(shape) * condition
}

/// The fraction of the rank threshold, or of the stationary one, under which a value must count
/// as 0. The rest of the threshold is left for the solver's own rounding.
pub const CLEARLY_ZERO: f64 = 0.25;

/// `‖Ŵ − ηΦ‖₂ − 1` for `ηκ ≤ 0.1`. Perturbation theory gives `η·tangent error + η²κ/(1 − 2ηκ)`.
pub fn drift(learning_rate: f64, condition: f64, tangent_error: f64) -> f64 {
    learning_rate * tangent_error + 1.25 * learning_rate.powi(2) * condition + radius(Accuracy::Exact)
}

/// The smallest drift to which a slope is fitted: a thousand times its rounding allowance.
pub const VISIBLE_DRIFT: f64 = 1e-9;

/// How far a fitted order may fall below 2. Third-order terms move it by up to 0.15 when the
/// drift is just visible; a first-order drift misses by 1.
pub const ORDER: f64 = 0.25;

/// How far, relatively, `α·h′` must be from `2β + 2` for 200 steps to tell the two sides apart.
pub const STABILITY_MARGIN: f64 = 0.02;

/// The error of one heavy-ball step in `dimension` coordinates, relative to its largest term.
pub fn momentum_step(dimension: usize) -> f64 {
    4.0 * EPSILON * (dimension + 2) as f64
}

/// The same after `steps` steps. At a double root each step's error grows linearly afterwards.
pub fn momentum_run(dimension: usize, steps: usize) -> f64 {
    momentum_step(dimension) * (steps * steps) as f64
}

/// The error of a characteristic root. Its polynomial is known to `δ`, one step's error times
/// `size²` with `size = 1 + β + |αλ|`; that moves a simple root by `δ/√|Δ|` and a double one by `√δ`.
pub fn root(dimension: usize, size: f64, discriminant: f64) -> f64 {
    let error = momentum_step(dimension) * size * size;
    2.0 * error / discriminant.abs().max(error).sqrt()
}

/// The error of a rate measured over the second half of `steps`. Besides `rateᵗ`, the state
/// swings by a factor of at most `steps·(1 + 1/rate)` at each end of that stretch.
pub fn measured_rate(rate: f64, steps: usize) -> f64 {
    let steps = steps as f64;
    rate * 4.0 * (steps * (1.0 + 1.0 / rate)).ln() / steps
}
