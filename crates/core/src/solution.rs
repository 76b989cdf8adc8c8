//! What a solve or a step returns.

use serde::{Deserialize, Serialize};

use crate::{Matrix, words};

words! {
    /// How a solve ended.
    Status("status") {
        /// Every residual is within its tolerance.
        Optimal = "optimal",
        /// The gradient is zero or normal to the sphere, so the direction is 0.
        Stationary = "stationary",
        /// The certified method returned its best answer, but a residual misses its tolerance.
        Inaccurate = "inaccurate",
        /// The published iteration ended outside the tolerances.
        NotConverged = "not_converged",
    }
}

impl Status {
    /// Whether the answer meets its tolerances.
    pub fn is_certified(self) -> bool {
        matches!(self, Self::Optimal | Self::Stationary)
    }
}

words! {
    /// The algorithm behind an answer.
    Route("route") {
        /// Nothing to solve: the gradient has no tangent part.
        Stationary = "stationary",
        /// One reduction of the gradient's Gram matrix.
        OneGram = "one_gram",
        /// One singular value decomposition of the gradient.
        OneSvd = "one_svd",
        /// One polar factor for each trial λ, ending at a root of `h`.
        Direct = "direct",
        /// The same, ending in a mix of the two sides of a jump of `h`.
        Jump = "jump",
        /// Minimisation of the smoothed dual, for a tie.
        Smoothed = "smoothed",
        /// The closed form for weights whose singular values are all tied.
        ClosedForm = "closed_form",
        /// The article's fixed-point iteration.
        Published = "published",
    }
}

/// The dual variable, for the caller's gradient as given.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Multiplier {
    /// The λ of `G + λΘ`.
    Scalar(f64),
    /// The symmetric Λ of `G + UΛVᵀ`, in the basis of [`Solution::top`].
    Matrix(Matrix),
    /// The closed form needs none. Its dual bound is `½‖GOᵀ − OGᵀ‖_*` with `O = UVᵀ`, tall.
    None,
}

impl Multiplier {
    /// λ, if there is a single one.
    pub fn scalar(&self) -> Option<f64> {
        match self {
            Self::Scalar(value) => Some(*value),
            _ => None,
        }
    }
}

/// The three numbers of the certificate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Residuals {
    /// `‖sym(UᵀΦV)‖₂`; the largest `|uᵢᵀΦvᵢ|` under the diagonal rule; `|⟨Θ, Φ⟩|` for a normal.
    pub tangent_error: f64,
    /// `max(‖Φ‖₂ − 1, 0)`.
    pub norm_excess: f64,
    /// `|dual bound − objective| / dual bound`.
    pub gap: f64,
}

impl Residuals {
    /// Whether each residual is at most its counterpart. NaN is not.
    pub fn within(&self, allowed: &Self) -> bool {
        self.tangent_error <= allowed.tangent_error
            && self.norm_excess <= allowed.norm_excess
            && self.gap <= allowed.gap
    }
}

/// What a solve cost.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Work {
    /// The route that gave the answer.
    pub route: Route,
    /// The routes tried first, whose results failed their check.
    pub abandoned: Vec<Route>,
    /// Decompositions or polar factors of a matrix as large as the gradient or its Gram matrix.
    pub factorisations: usize,
    /// Trial multipliers.
    pub iterations: usize,
}

impl Work {
    /// The work of a route that needed no fallback.
    pub fn new(route: Route, factorisations: usize, iterations: usize) -> Self {
        Self { route, abandoned: Vec::new(), factorisations, iterations }
    }
}

/// One step of the published iteration, at `Φ = msign(G + Σλᵢ·Θᵢ)`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Iterate {
    /// One λ for each normal.
    pub multipliers: Vec<f64>,
    /// `⟨G, Φ⟩`.
    pub objective: f64,
    /// The `⟨Θᵢ, Φ⟩` of largest magnitude, with its sign.
    pub tangent_error: f64,
}

/// The largest singular value of the weights, with the singular vectors of all that tie with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopSpace {
    /// `‖W‖₂`.
    pub norm: f64,
    /// `U`: one orthonormal column for each tied value, largest first.
    pub left: Matrix,
    /// `V`: likewise, with `Wvᵢ = σᵢuᵢ`.
    pub right: Matrix,
    /// An estimate of `σ₁/(σ_k − σ_k+1)`, the factor by which rounding errors grow in the vectors.
    pub condition: f64,
}

impl TopSpace {
    /// The number of tied values, `k`.
    pub fn multiplicity(&self) -> usize {
        self.left.columns()
    }

    /// The top space of the transposed weights.
    pub fn into_transposed(self) -> Self {
        Self { left: self.right, right: self.left, ..self }
    }
}

/// A direction with its certificate.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// `Φ`, to be subtracted from the weights.
    pub direction: Matrix,
    /// λ or Λ. A stationary result reports minus the gradient's normal component.
    pub multiplier: Multiplier,
    /// The number of tied singular values; 1 for the Frobenius sphere or a given normal.
    pub multiplicity: usize,
    /// `⟨G, Φ⟩`.
    pub objective: f64,
    /// An upper bound on the objective of every feasible direction.
    pub dual_bound: f64,
    /// The solver's own bounds, against the top vectors that it computed.
    pub residuals: Residuals,
    /// Whether those meet the [`tolerance`](crate::tolerance).
    pub status: Status,
    /// What the solve cost.
    pub work: Work,
    /// The path of the published iteration; empty for the certified method.
    pub history: Vec<Iterate>,
    /// The vectors that define the tangent space; `None` for the Frobenius sphere or a given normal.
    pub top: Option<TopSpace>,
}

/// New weights, with the solution that led to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// `R·(Ŵ − ηΦ)/‖Ŵ − ηΦ‖` with `Ŵ = W/‖W‖`.
    pub weights: Matrix,
    /// The direction and its certificate.
    pub solution: Solution,
    /// `‖W‖` before the step.
    pub old_norm: f64,
    /// `R`, the norm of the new weights.
    pub radius: f64,
    /// `‖Ŵ − ηΦ‖ − 1`, which the normalisation removed.
    pub drift: f64,
    /// The top space of the new weights on the spectral sphere: a warm start for the next step.
    pub top: Option<TopSpace>,
}
