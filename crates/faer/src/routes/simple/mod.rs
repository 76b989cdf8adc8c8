//! One normal `uvᵀ`, from one factorisation of the gradient.
//!
//! `msign(Z) = (2/π)∫₀^∞ Z(ZᵀZ + t²I)⁻¹ dt`, and `Z = G + λuvᵀ` is a rank-one change, so
//! Woodbury's identity applies under the integral and a trial λ costs a few flops for each node.

mod direction;
pub(crate) mod one_gram;
pub(crate) mod one_svd;
mod quadrature;
