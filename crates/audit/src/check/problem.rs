//! A problem with its reference solution, tall and at a moderate scale.

use spectral_sphere::{
    Accuracy, Input, Matrix, Method, Multiplier, Options, Result, Solution, Tall, TieRule, Ties, View,
};

use crate::algebra::{largest, plus, scaled};
use crate::{Figures, Judge, Profile};

/// The "few" in "a few ε·κ": two independent sets of top vectors, each with a few roundings.
const ROUNDINGS: f64 = 16.0;

pub(super) struct Problem<'a> {
    pub judge: Judge<'a>,
    pub weights: View<'a>,
    pub gradient: View<'a>,
    pub solution: Solution,
}

/// The component of a matrix along the normals of the sphere.
pub(super) struct NormalPart {
    /// `sym(UᵀΦV)`, or the 1×1 matrix `⟨Θ, Φ⟩` on the Frobenius sphere.
    pub block: Matrix,
    /// The block's spectral norm.
    pub size: f64,
}

impl Problem<'_> {
    /// Prepares and solves the problem, and lends it to `work`.
    pub fn with<T>(
        judge: &Judge<'_>,
        weights: View<'_>,
        gradient: View<'_>,
        work: impl FnOnce(&Problem<'_>) -> Result<T>,
    ) -> Result<T> {
        gradient.check_shape(Input::Gradient, weights.shape(), Input::Weights)?;
        let (weights, gradient) = (Tall::new(weights, Input::Weights)?, Tall::new(gradient, Input::Gradient)?);
        let ties = Ties { rule: TieRule::Symmetric, ..judge.options.ties };
        let options = Options { accuracy: Accuracy::Exact, method: Method::Certified, ties, ..judge.options };
        let (weights, gradient) = (weights.view(), gradient.view());
        let solution = judge.solver.solve(weights, gradient, &options)?;
        work(&Problem { judge: Judge { options, ..*judge }, weights, gradient, solution })
    }

    /// The profile's limits, raised by what rounding alone can cost an exact answer.
    pub fn limits(&self, profile: Profile) -> Figures {
        let (rows, columns) = self.gradient.shape();
        let mut limits = profile.limits(self.solution.multiplicity, columns);
        let condition = self.solution.top.as_ref().map_or(1.0, |top| top.condition);
        let vector_error = ROUNDINGS * f64::EPSILON * condition;
        limits.tangent_error += vector_error;
        if self.solution.dual_bound > 0.0 {
            let size = self.gradient.frobenius_norm();
            let multiplier = match &self.solution.multiplier {
                Multiplier::Scalar(value) => value.abs(),
                Multiplier::Matrix(matrix) => matrix.view().frobenius_norm(),
                Multiplier::None => size,
            };
            // `rows·√columns·‖G‖_F` is at most the `rows·columns·‖G‖₂` that the rank threshold can drop.
            let dropped = f64::EPSILON * rows as f64 * (columns as f64).sqrt() * size;
            limits.shortfall += (dropped + vector_error * multiplier) / self.solution.dual_bound + vector_error;
        }
        // However poorly the optimum is known, losing half of it is no rounding error.
        limits.shortfall = limits.shortfall.min(0.5);
        limits
    }

    pub fn normal_part(&self, matrix: View<'_>) -> Result<NormalPart> {
        let block = match &self.solution.top {
            Some(top) => self.judge.symmetric_block(top.left.view(), matrix, top.right.view()),
            None => Matrix::diagonal(&[self.weights.dot(matrix) / self.weights.frobenius_norm()]),
        };
        let size = largest(&self.judge.oracle.eigenvalues(block.view())?);
        Ok(NormalPart { block, size })
    }

    /// `matrix + factor · U·block·Vᵀ`.
    pub fn plus_normal(&self, matrix: View<'_>, factor: f64, block: View<'_>) -> Matrix {
        let normal = match &self.solution.top {
            Some(top) => self.judge.expand(top.left.view(), block, top.right.view()),
            None => scaled(self.weights, block[(0, 0)] / self.weights.frobenius_norm()),
        };
        plus(matrix, factor, normal.view())
    }

    /// `Z = G + UΛVᵀ`, whose polar factor is the answer. The closed form has no Λ, and there the
    /// gradient's tangent part stands in.
    pub fn shifted_gradient(&self) -> Result<Matrix> {
        Ok(match &self.solution.multiplier {
            Multiplier::Scalar(value) => self.plus_normal(self.gradient, 1.0, Matrix::diagonal(&[*value]).view()),
            Multiplier::Matrix(matrix) => self.plus_normal(self.gradient, 1.0, matrix.view()),
            Multiplier::None => self.plus_normal(self.gradient, -1.0, self.normal_part(self.gradient)?.block.view()),
        })
    }
}
