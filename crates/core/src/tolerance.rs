//! The tolerances that a solver promises. The verification suite adds the floors that rounding
//! sets for an independent check.

use crate::{Accuracy, Residuals};

/// Singular values within this fraction of the largest are tied. It covers orthogonal weights
/// stored as `f32`, and keeps the top vectors accurate to about `ε/TIE = 2e-11`.
pub const TIE: f64 = 1e-5;

/// The smallest tie tolerance that a factorisation can resolve.
pub const TIE_FLOOR: f64 = 1e-13;

/// How far the singular values of orthogonal weights spread when stored as `f16`.
pub const F16_SPREAD: f64 = 1e-3;

/// How far the singular values of orthogonal weights spread when stored as `bf16`.
pub const BF16_SPREAD: f64 = 1e-2;

/// The largest residuals of an optimal answer with this multiplicity and shorter side.
///
/// At a tie the dual is minimised through a smoothing, which limits the gap.
pub fn residuals(accuracy: Accuracy, multiplicity: usize, shorter_side: usize) -> Residuals {
    match accuracy {
        Accuracy::Fast => Residuals { tangent_error: 1e-5, norm_excess: 1e-3, gap: 1e-3 },
        Accuracy::Exact => Residuals {
            tangent_error: 1e-12,
            norm_excess: 1e-12,
            gap: match multiplicity {
                1 => 1e-12,
                k if k > 32 && k < shorter_side => 1e-5,
                _ => 1e-7,
            },
        },
    }
}

/// The largest `|‖W‖/R − 1|` after a step, before rounding to the stored type.
pub fn radius_error(accuracy: Accuracy) -> f64 {
    match accuracy {
        Accuracy::Exact => 1e-12,
        Accuracy::Fast => 1e-6,
    }
}

/// Singular values below this fraction of the largest are rounding noise, and count as 0 in
/// `msign` and in the dual bound. It is the usual threshold for numerical rank.
pub fn rank((rows, columns): (usize, usize)) -> f64 {
    rows.max(columns) as f64 * f64::EPSILON
}

/// A gradient is normal to the sphere when its tangent part is below this fraction of it, in the
/// Frobenius norm. The normals themselves are known only to a few `ε·condition`: up to 4.4 of them,
/// measured against extended precision. The cap stops a tie tolerance that cuts through a cluster
/// from making real gradients count as normal.
pub fn stationary((rows, columns): (usize, usize), condition: f64) -> f64 {
    4.0 * f64::EPSILON * (((rows + columns) as f64).sqrt() + 2.0 * condition.min(1.0 / TIE))
}
