//! The quadrature behind every use of `msign(Z) = (2/π)∫₀^∞ Z(ZᵀZ + t²I)⁻¹ dt`.

use std::f64::consts::FRAC_2_PI;

/// The trapezoid rule for `(2/π)∫₀^∞ f(τ) dt` with `τ² = t² + δ²` and `t = δ·sinh(x)`.
///
/// Its relative error is about `4·exp(−π²/spacing)`.
pub(super) struct Nodes {
    pub(super) taus: Vec<f64>,
    pub(super) weights: Vec<f64>,
}

impl Nodes {
    /// Nodes from the smoothing δ up to `end`. Beyond it the integrands are taken to fall like
    /// `1/τ²`, which leaves a relative error of `(σ/end)³`.
    pub(super) fn new(smoothing: f64, spacing: f64, end: f64) -> Self {
        let count = ((end / smoothing).acosh() / spacing).ceil() as usize + 1;
        let taus: Vec<f64> = (0..count).map(|node| smoothing * (node as f64 * spacing).cosh()).collect();
        let mut weights: Vec<f64> = taus.iter().map(|tau| FRAC_2_PI * spacing * tau).collect();
        weights[0] /= 2.0;
        weights[count - 1] /= -(-spacing).exp_m1();
        Self { taus, weights }
    }
}
