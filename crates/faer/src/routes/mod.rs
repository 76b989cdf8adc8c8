//! The algorithms for a direction. Each measures its own residuals; none trusts its formula.

pub(crate) mod direct;
mod nodes;
pub(crate) mod published;
mod simple;
mod tied;

use faer::Par;
pub(crate) use simple::{one_gram, one_svd};
use spectral_sphere::{Answer, Matrix, Multiplier, Residuals, View, Work};
pub(crate) use tied::{closed_form, smoothed};

use crate::linalg::{borrow, norm_is_below};
use crate::normals::Normals;
use crate::top::spectral_norm;

/// The norm is first tested against `1 + PROVED_EXCESS`: above the rounding of that test, and
/// half of what `exact` allows.
const PROVED_EXCESS: f64 = 5e-13;
/// Added to a norm that is computed instead, so that it too is a bound: 450ε, far above its rounding.
const NORM_ROUNDING: f64 = 1e-13;

/// A gradient that is not stationary, with what a route needs to solve for it.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub(crate) gradient: View<'a>,
    /// The gradient's Frobenius norm.
    pub(crate) norm: f64,
    pub(crate) normals: Normals<'a>,
    pub(crate) allowed: Residuals,
    pub(crate) par: Par,
}

impl Problem<'_> {
    /// An upper bound on `‖direction‖₂`: a Cholesky test, or the norm itself if that fails.
    fn norm_bound(&self, direction: &Matrix) -> f64 {
        let direction = borrow(direction.view());
        match 1.0 + PROVED_EXCESS {
            bound if norm_is_below(direction, bound, self.par) => bound,
            _ => spectral_norm(direction, self.par) + NORM_ROUNDING,
        }
    }

    /// Measures the direction's objective, tangent error and norm.
    fn answer(&self, direction: Matrix, multiplier: Multiplier, dual_bound: f64, work: Work) -> Answer {
        Answer {
            objective: self.gradient.dot(direction.view()),
            tangent_error: self.normals.tangent_error(direction.view(), self.par),
            norm_bound: self.norm_bound(&direction),
            direction,
            multiplier,
            dual_bound,
            work,
            history: Vec::new(),
        }
    }
}
