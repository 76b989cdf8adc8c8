//! The three figures of a direction, from Gram matrices: a singular value decomposition would cost
//! several solves.

use spectral_sphere::{Input, Matrix, Result, Status, Tall, View};

use super::Figures;
use super::problem::{NormalPart, Problem};
use crate::algebra::{largest, scaled};

/// A norm excess or tangent error below this is removed by rescaling alone, which spares a
/// factorisation. That overstates the shortfall by at most their sum, so it is used only where
/// the sum is a small part of the tightest limit on the shortfall.
const NEGLIGIBLE: f64 = 1e-13;

/// A Gram matrix shows no singular value below this share of the largest.
const GRAM_RESOLUTION: f64 = 1e-8;

pub(super) struct Measured {
    pub figures: Figures,
    /// The shortfall after clipping, with the normal part left in and never counted as a loss.
    pub unprojected_shortfall: f64,
}

impl Problem<'_> {
    /// Measures a finite, tall direction.
    pub fn measure(&self, direction: View<'_>) -> Result<Measured> {
        let prepared = Tall::new(direction, Input::Direction)?;
        let unit = prepared.scale(1.0);
        let tangent_error = self.normal_part(prepared.view())?.size / unit;
        let gram = self.judge.gram(prepared.view());
        let norm = largest(&self.judge.oracle.eigenvalues(gram.view())?).sqrt() / unit;
        let clipped = if norm > 1.0 + NEGLIGIBLE {
            self.clip(prepared.view(), gram.view(), unit)?
        } else {
            scaled(direction, norm.max(1.0).recip())
        };
        let normal = self.normal_part(clipped.view())?;
        let shortfall = self.feasible_shortfall(clipped.view(), &normal, None)?;
        let price = self.solution.multiplier.scalar().map_or(0.0, |multiplier| multiplier * normal.block[(0, 0)]);
        Ok(Measured {
            figures: Figures { tangent_error, norm_excess: (norm - 1.0).max(0.0), shortfall },
            unprojected_shortfall: self.shortfall(self.gradient.dot(clipped.view()) + price.max(0.0)),
        })
    }

    /// Measures `msign(G)`.
    pub fn measure_muon(&self) -> Result<Figures> {
        let muon = self.judge.solver.msign(self.gradient, self.judge.options.threads)?;
        let normal = self.normal_part(muon.view())?;
        let subspace = self.stretched_subspace(muon.view())?;
        let shortfall = self.feasible_shortfall(muon.view(), &normal, subspace.as_ref().map(Matrix::view))?;
        Ok(Figures { tangent_error: normal.size, norm_excess: 0.0, shortfall })
    }

    /// `matrix/unit` with its singular values clipped to 1.
    fn clip(&self, matrix: View<'_>, gram: View<'_>, unit: f64) -> Result<Matrix> {
        let eigen = self.judge.oracle.eigen(gram)?;
        let floor = unit.max(GRAM_RESOLUTION * largest(&eigen.values).sqrt());
        let divisors: Vec<f64> = eigen.values.iter().map(|square| square.max(0.0).sqrt().max(floor)).collect();
        let side = divisors.len();
        let shrunk = Matrix::from_fn(side, side, |i, j| eigen.vectors[(i, j)] / divisors[j]);
        let shrink = self.judge.oracle.product(shrunk.view(), eigen.vectors.view().transposed());
        Ok(self.judge.oracle.product(matrix, shrink.view()))
    }

    /// The shortfall of a direction of norm at most 1, once its `normal` part is removed. That can
    /// stretch it, but only within `subspace` if one is given.
    fn feasible_shortfall(&self, direction: View<'_>, normal: &NormalPart, subspace: Option<View<'_>>) -> Result<f64> {
        let tangent = self.plus_normal(direction, -1.0, normal.block.view());
        let norm = match subspace {
            _ if normal.size <= NEGLIGIBLE => 1.0 + normal.size,
            Some(subspace) => {
                largest(&self.judge.gram_values(self.judge.oracle.product(tangent.view(), subspace).view())?)
            }
            None => largest(&self.judge.gram_values(tangent.view())?),
        };
        Ok(self.shortfall(self.gradient.dot(tangent.view()) / norm.max(1.0)))
    }

    /// The span of `V`, `ΦᵀU` and `ΦᵀΦV`, if that is a proper subspace. For a partial isometry `Φ`
    /// it is invariant under the Gram matrix of `Φ − UBVᵀ`, which equals `ΦᵀΦ` outside it.
    fn stretched_subspace(&self, isometry: View<'_>) -> Result<Option<Matrix>> {
        let (oracle, side) = (self.judge.oracle, isometry.columns());
        let Some(top) = self.solution.top.as_ref().filter(|top| 3 * top.multiplicity() < side) else { return Ok(None) };
        let image = oracle.product(isometry, top.right.view());
        let back = |vectors: &Matrix| oracle.product(isometry.transposed(), vectors.view());
        let (blocks, width) = ([&top.right, &back(&top.left), &back(&image)], top.multiplicity());
        oracle.frame(Matrix::from_fn(side, 3 * width, |i, j| blocks[j / width][(i, j % width)]).view()).map(Some)
    }

    /// Against the reference's objective rather than its dual bound, so that the reference's own gap
    /// is never held against anyone.
    fn shortfall(&self, objective: f64) -> f64 {
        if self.solution.status == Status::Stationary || self.solution.objective <= 0.0 {
            return 0.0;
        }
        (1.0 - objective / self.solution.objective).max(0.0)
    }
}
