//! The question put to a backend, its answer, and the way from there to a [`Solution`].

use super::Tall;
use crate::{
    Iterate, Matrix, Method, Multiplier, Options, Residuals, Result, Route, Solution, Status, TieRule, TopSpace, View,
    Work, tolerance,
};

/// What a direction must be orthogonal to, in the orientation of the [`Tall`] gradient.
#[derive(Clone, Copy, Debug)]
pub enum Constraint<'a> {
    /// Singular pairs, under a tie rule. With one pair the rules coincide.
    Pairs(&'a TopSpace, TieRule),
    /// One matrix `Θ` of any rank, with `‖Θ‖_F = 1`.
    Normal(View<'a>),
}

impl Constraint<'_> {
    /// The number of pairs, or 1 for a normal.
    pub fn multiplicity(&self) -> usize {
        match self {
            Self::Pairs(top, _) => top.multiplicity(),
            Self::Normal(_) => 1,
        }
    }

    /// The factor by which rounding errors have grown in the normals.
    pub fn condition(&self) -> f64 {
        match self {
            Self::Pairs(top, _) => top.condition,
            Self::Normal(_) => 1.0,
        }
    }
}

/// A backend's result, in the units and orientation of the [`Tall`] gradient.
#[derive(Clone, Debug)]
pub struct Answer {
    /// `Φ`, best in the gradient's layout.
    pub direction: Matrix,
    /// A scalar if the multiplicity is 1.
    pub multiplier: Multiplier,
    /// `⟨G, Φ⟩`.
    pub objective: f64,
    /// An upper bound on the optimum.
    pub dual_bound: f64,
    /// The direction's tangent error, or an upper bound on it.
    pub tangent_error: f64,
    /// An upper bound on `‖Φ‖₂`.
    pub norm_bound: f64,
    /// What the answer cost.
    pub work: Work,
    /// The path of the published iteration, if that was run.
    pub history: Vec<Iterate>,
}

impl Answer {
    /// The zero direction, for a gradient with no tangent part.
    pub fn stationary(gradient: View<'_>, multiplier: Multiplier) -> Self {
        Self {
            direction: Matrix::zeros_in(gradient.rows(), gradient.columns(), gradient.layout()),
            multiplier,
            objective: 0.0,
            dual_bound: 0.0,
            tangent_error: 0.0,
            norm_bound: 0.0,
            work: Work::new(Route::Stationary, 0, 0),
            history: Vec::new(),
        }
    }

    /// The certificate that these figures give.
    pub fn residuals(&self) -> Residuals {
        let distance = (self.dual_bound - self.objective).abs();
        Residuals {
            tangent_error: self.tangent_error,
            // Not `max`, which would turn NaN into 0.
            norm_excess: if self.norm_bound <= 1.0 { 0.0 } else { self.norm_bound - 1.0 },
            gap: if distance == 0.0 { 0.0 } else { distance / self.dual_bound.abs() },
        }
    }

    /// Judges the answer, and restores the caller's units and orientation.
    pub(super) fn into_solution(self, gradient: &Tall<'_>, multiplicity: usize, options: &Options) -> Result<Solution> {
        let residuals = self.residuals();
        let allowed = tolerance::residuals(options.accuracy, multiplicity, gradient.view().columns());
        let status = match options.method {
            _ if self.work.route == Route::Stationary => Status::Stationary,
            _ if residuals.within(&allowed) => Status::Optimal,
            Method::Certified => Status::Inaccurate,
            Method::Published(_) => Status::NotConverged,
        };
        let mut solution = Solution {
            direction: gradient.restore(self.direction),
            multiplier: self.multiplier,
            multiplicity,
            objective: gradient.unscale(self.objective, "objective")?,
            dual_bound: gradient.unscale(self.dual_bound, "dual bound")?,
            residuals,
            status,
            work: self.work,
            history: self.history,
            top: None,
        };
        for iterate in &mut solution.history {
            iterate.objective = gradient.unscale(iterate.objective, "objective")?;
        }
        // Adding 0 turns −0 into 0.
        convert_multipliers(&mut solution, |value| gradient.unscale(value + 0.0, "multiplier"))?;
        Ok(solution)
    }
}

/// Applies `convert` to every multiplier in the solution and its history.
pub(super) fn convert_multipliers(solution: &mut Solution, convert: impl Fn(f64) -> Result<f64>) -> Result<()> {
    let reported = match &mut solution.multiplier {
        Multiplier::Scalar(value) => std::slice::from_mut(value),
        Multiplier::Matrix(matrix) => matrix.data_mut(),
        Multiplier::None => &mut [],
    };
    for value in reported.iter_mut().chain(solution.history.iter_mut().flat_map(|iterate| &mut iterate.multipliers)) {
        *value = convert(*value)?;
    }
    Ok(())
}
