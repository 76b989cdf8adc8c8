//! The tangent space as the oracle sees it, with nothing taken from the solver.

use std::ops::RangeInclusive;

use spectral_sphere::{Error, Input, Matrix, Result, Svd, Tall, Ties, TopSpace};

use crate::algebra::{Algebra, add, columns, identity};
use crate::tolerance;

/// The oracle's decomposition of the weights.
pub(crate) struct Reference {
    /// The values are divided by the largest.
    pub svd: Svd,
    /// The multiplicities that a solver may report: more than one if a singular value is within
    /// rounding of the tie tolerance.
    pub multiplicities: RangeInclusive<usize>,
}

impl Reference {
    pub fn new(algebra: Algebra<'_>, weights: &Matrix, ties: Ties) -> Result<Self> {
        let tall = Tall::new(weights.view(), Input::Weights)?;
        let Svd { left, values, right } = algebra.0.svd(tall.view())?;
        if values[0] == 0.0 {
            return Err(Error::Zero(Input::Weights));
        }
        let values: Vec<f64> = values.iter().map(|value| value / values[0]).collect();
        let count = |margin: f64| {
            let within = |width: f64| values.iter().filter(|&&value| 1.0 - value <= width + margin).count();
            if within(ties.spread) == values.len() { values.len() } else { within(ties.width()) }
        };
        let margin = tolerance::noise(weights.shape());
        let multiplicities = count(-margin).max(1)..=count(margin);
        let (left, right) = if tall.is_transposed() { (right, left) } else { (left, right) };
        Ok(Self { svd: Svd { left, values, right }, multiplicities })
    }

    /// The first `count` singular pairs.
    pub fn pairs(&self, count: usize) -> Pairs {
        let Svd { left, values, right } = &self.svd;
        let separation = values[count - 1] - values.get(count).unwrap_or(&0.0);
        let condition = 1.0 / separation.max(f64::EPSILON);
        Pairs { left: columns(left, 0..count), right: columns(right, 0..count), condition }
    }
}

/// Orthonormal `U` and `V`, and the factor by which rounding errors have grown in them.
#[derive(Clone)]
pub(crate) struct Pairs {
    pub left: Matrix,
    pub right: Matrix,
    pub condition: f64,
}

impl Pairs {
    pub fn count(&self) -> usize {
        self.left.columns()
    }

    /// `UQ` and `VQ`.
    pub fn rotated(&self, algebra: Algebra<'_>, rotation: &Matrix) -> Self {
        let [left, right] = [&self.left, &self.right].map(|side| algebra.product(side, rotation));
        Self { left, right, condition: self.condition }
    }

    /// These pairs in the basis that a solver chose, and how far the solver's own are from them.
    ///
    /// Both sides are turned by the same `Q`, so `UΛVᵀ` is a true normal for every symmetric Λ
    /// however wrong `top` is.
    pub fn in_basis_of(&self, algebra: Algebra<'_>, top: &TopSpace) -> Result<(Self, f64)> {
        if (top.left.shape(), top.right.shape()) != (self.left.shape(), self.right.shape()) {
            return Err(Error::invalid("solution", "its top vectors do not fit the weights and the multiplicity"));
        }
        let rotation = algebra.inner(&self.right, &top.right);
        let turned = self.rotated(algebra, &rotation);
        let differences = [
            add(&algebra.inner(&rotation, &rotation), -1.0, &identity(self.count())),
            add(&turned.left, -1.0, &top.left),
            add(&turned.right, -1.0, &top.right),
        ];
        let error = differences.iter().try_fold(0.0, |error, matrix| algebra.norm(matrix).map(|n| n.max(error)))?;
        Ok((turned, error))
    }
}

/// What a direction must be orthogonal to.
pub(crate) enum Normals {
    /// Singular pairs, under the tie rule of the options.
    Pairs(Pairs),
    /// One matrix with `‖Θ‖_F = 1`.
    One(Matrix),
}
