//! The three figures of a direction, from one Gram matrix: a singular value decomposition would cost
//! several solves.

use spectral_sphere::{Eigen, Input, Matrix, Result, Status, Tall, TopSpace, View};

use super::Figures;
use super::problem::{NormalPart, Problem};
use crate::algebra::{largest, scaled};

/// A norm excess below this is removed by rescaling, which spares two products. That overstates the
/// shortfall by at most a tenth of its tightest limit.
const NEGLIGIBLE: f64 = 1e-13;

/// A Gram matrix shows no singular value below this share of the largest.
const GRAM_RESOLUTION: f64 = 1e-8;

pub(super) struct Measured {
    pub figures: Figures,
    pub norm: f64,
    /// The shortfall after clipping, with the normal part left in and never counted as a loss.
    pub unprojected_shortfall: f64,
}

/// One eigenspace of `CᵀC`, with the products of the parts of `a = Cᵀu` and of `v` that lie in it.
struct Term {
    eigenvalue: f64,
    aa: f64,
    av: f64,
    vv: f64,
}

impl Problem<'_> {
    /// Measures a finite, tall direction.
    pub fn measure(&self, direction: View<'_>) -> Result<Measured> {
        let oracle = self.judge.oracle;
        let prepared = Tall::new(direction, Input::Direction)?;
        let unit = prepared.scale(1.0);
        let tangent_error = self.normal_part(prepared.view())?.size / unit;
        let Eigen { values, vectors } = oracle.eigen(self.judge.gram(prepared.view()).view())?;
        let values: Vec<f64> = values.iter().map(|square| square.max(0.0).sqrt()).collect();
        let norm = largest(&values) / unit;

        // Each singular value is divided by itself if it is over 1, in the prepared matrix's units.
        let floor = unit.max(GRAM_RESOLUTION * largest(&values));
        let (clipped, divisors) = if norm > 1.0 + NEGLIGIBLE {
            let divisors: Vec<f64> = values.iter().map(|value| value.max(floor)).collect();
            let shrunk = Matrix::from_fn(values.len(), values.len(), |i, j| vectors[(i, j)] / divisors[j]);
            let shrink = oracle.product(shrunk.view(), vectors.view().transposed());
            (oracle.product(prepared.view(), shrink.view()), divisors)
        } else {
            (scaled(direction, norm.max(1.0).recip()), vec![unit * norm.max(1.0); values.len()])
        };
        let normal = self.normal_part(clipped.view())?;
        let shortfall = self.feasible_shortfall(clipped.view(), &normal, |a, v| {
            let [a, v] = [a, v].map(|vector| oracle.product(vectors.view().transposed(), vector));
            let term = |i: usize| {
                let (a, v) = (a[(i, 0)], v[(i, 0)]);
                Term { eigenvalue: (values[i] / divisors[i]).powi(2).min(1.0), aa: a * a, av: a * v, vv: v * v }
            };
            (0..values.len()).map(term).collect()
        })?;
        let price = self.solution.multiplier.scalar().map_or(0.0, |multiplier| multiplier * normal.block[(0, 0)]);
        Ok(Measured {
            figures: Figures { tangent_error, norm_excess: (norm - 1.0).max(0.0), shortfall },
            norm,
            unprojected_shortfall: self.shortfall(self.gradient.dot(clipped.view()) + price.max(0.0)),
        })
    }

    /// Measures `msign(G)`, whose Gram matrix has only the eigenvalues 1 and 0.
    pub fn measure_muon(&self) -> Result<Figures> {
        let muon = self.judge.solver.msign(self.gradient, self.judge.options.threads)?;
        let normal = self.normal_part(muon.view())?;
        let shortfall = self.feasible_shortfall(muon.view(), &normal, |a, v| {
            let kept = self.judge.oracle.product(muon.view(), v).view().frobenius_norm().powi(2);
            vec![
                Term { eigenvalue: 1.0, aa: a.dot(a), av: a.dot(v), vv: kept },
                Term { eigenvalue: 0.0, aa: 0.0, av: 0.0, vv: 1.0 - kept },
            ]
        })?;
        Ok(Figures { tangent_error: normal.size, norm_excess: 0.0, shortfall })
    }

    /// The shortfall of a direction `C` of norm at most 1, once its `normal` part is removed and it
    /// is rescaled if that stretched it. `terms` splits `Cᵀu` and `v` over the eigenspaces of `CᵀC`.
    fn feasible_shortfall(
        &self,
        direction: View<'_>,
        normal: &NormalPart,
        terms: impl FnOnce(View<'_>, View<'_>) -> Vec<Term>,
    ) -> Result<f64> {
        let norm = match &self.solution.top {
            Some(TopSpace { left, right, .. }) if left.columns() == 1 => {
                let a = self.judge.oracle.product(direction.transposed(), left.view());
                stretch(&terms(a.view(), right.view()), normal.block[(0, 0)])
            }
            _ => largest(&self.judge.gram_values(self.plus_normal(direction, -1.0, normal.block.view()).view())?),
        };
        let along_normal = self.normal_part(self.gradient)?.block.view().dot(normal.block.view());
        Ok(self.shortfall((self.gradient.dot(direction) - along_normal) / norm.max(1.0)))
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

/// `max(‖C − h·uvᵀ‖₂, 1)`, which is at most `1 + |h|`.
///
/// The Gram matrix changes by a rank-two term with one positive eigenvalue, so at most one eigenvalue
/// passes 1. With `S_xy = xᵀ(tI − CᵀC)⁻¹y`, `t` is above it when `(1 + h·S_av)² > h²·S_vv·(1 + S_aa)`.
fn stretch(terms: &[Term], h: f64) -> f64 {
    let (mut below, mut above) = (0.0, h.abs() * (2.0 + h.abs()));
    for _ in 0..f64::MANTISSA_DIGITS {
        let excess = f64::midpoint(below, above);
        let sum = |part: fn(&Term) -> f64| terms.iter().map(|term| part(term) / (1.0 - term.eigenvalue + excess)).sum();
        let [aa, av, vv]: [f64; 3] = [sum(|term| term.aa), sum(|term| term.av), sum(|term| term.vv)];
        if (1.0 + h * av).powi(2) > h * h * vv * (1.0 + aa) {
            above = excess;
        } else {
            below = excess;
        }
    }
    (1.0 + above).sqrt()
}
