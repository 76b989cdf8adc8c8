//! Tied singular values: an interior-point method.
//!
//! The barrier `μ·ln det(I − ΦᵀΦ)` stands in for `‖Φ‖₂ ≤ 1`. Damped Newton steps in Λ find the
//! central path, where `Φ` is tangent and the gap is under `m·μ`, and a predictor step follows it to
//! a smaller μ. The best direction and the best dual bound are kept, each on its own.

use spectral_sphere::{Options, Result, Route, Work, tolerance};

use super::Proposal;
use super::newton::Newton;
use super::normals::Pairs;
use super::point::{Linearisation, Point};
use crate::linalg::{Dense, inner, spectral_norm};

/// Ten to thirty Newton steps are usual.
const MAX_STEPS: usize = 200;

/// A predictor step removes this fraction of μ.
const CUT: f64 = 0.9;

/// A point is near the path when its squared Newton decrement, in units of μ, is below this. Under
/// 1, the Newton step's `Φ` stays within the ball.
const CENTRED: f64 = 0.5;

/// The path ends at this μ, relative to the mean singular value: `Φ` is known only to `ε/μ`.
const LIGHTEST: f64 = 1e-11;

/// The most halvings of a step.
const MAX_HALVINGS: i32 = 30;

pub(super) fn follow_path(gradient: &Dense, pairs: &Pairs, options: &Options) -> Result<Proposal> {
    let goal = 0.1 * tolerance::residuals(options.accuracy, pairs.count(), gradient.ncols()).gap;
    let mut point = Point::new(gradient, pairs, -pairs.component(gradient))?;
    let mean_value = point.svd.nuclear_norm() / gradient.ncols() as f64;
    let mut best = Best::new(gradient, pairs, &point);
    let mut weight = 0.3 * mean_value;
    for _ in 0..MAX_STEPS {
        best.work.iterations += 1;
        let model = Linearisation::new(&point, pairs, weight);
        let newton = Newton::new(&model)?;
        let slope = model.slope(0.0);
        // What is left of the slope is projected out of Φ, which costs as much in the gap.
        let remainder = weight / mean_value;
        let mut step = newton.cancel(&slope, remainder);
        let centred = -inner(&slope, &step) <= CENTRED * weight;
        if centred {
            let onward = newton.cancel(&(model.slope(1.0) - &slope), remainder);
            // The first is safely inside the ball; the second is far closer to a regular optimum.
            best.offer_direction(model.direction(&step, 0.0))?;
            best.offer_direction(model.direction(&(&step + &onward), 1.0))?;
            if best.gap() <= goal || weight <= LIGHTEST * mean_value {
                break;
            }
            step += onward * CUT;
            weight *= 1.0 - CUT;
        }
        match best.descend(&point, &step, weight)? {
            Some(lower) => point = lower,
            None if centred => {}
            None => break,
        }
        if best.gap() <= goal {
            break;
        }
    }
    if best.gap() > goal {
        best.offer_direction(Linearisation::new(&point, pairs, weight).direction(&(&point.multiplier * 0.0), 1.0))?;
    }
    let Best { direction, multiplier, dual_bound, work, .. } = best;
    Ok(Proposal { direction, multiplier: Some(multiplier), dual_bound, work })
}

/// The best feasible direction and the best dual bound so far.
struct Best<'a> {
    gradient: &'a Dense,
    pairs: &'a Pairs,
    direction: Dense,
    objective: f64,
    multiplier: Dense,
    dual_bound: f64,
    work: Work,
}

impl<'a> Best<'a> {
    fn new(gradient: &'a Dense, pairs: &'a Pairs, start: &Point) -> Self {
        Self {
            gradient,
            pairs,
            direction: Dense::zeros(gradient.nrows(), gradient.ncols()),
            objective: 0.0,
            multiplier: start.multiplier.clone(),
            dual_bound: start.svd.nuclear_norm(),
            work: Work::new(Route::Smoothed, 1, 0),
        }
    }

    fn gap(&self) -> f64 {
        1.0 - self.objective / self.dual_bound
    }

    /// Makes `direction` tangent and of norm 1, and keeps it if it is then the best.
    fn offer_direction(&mut self, mut direction: Dense) -> Result<()> {
        let normal = self.pairs.component(&direction);
        self.pairs.add(&mut direction, &-normal);
        self.work.factorisations += 1;
        direction /= spectral_norm(direction.clone(), self.pairs.threads)?;
        let objective = inner(self.gradient, &direction);
        if objective > self.objective {
            (self.direction, self.objective) = (direction, objective);
        }
        Ok(())
    }

    /// Halves `step` until it lowers the barrier dual, and notes every dual bound on the way.
    fn descend(&mut self, from: &Point, step: &Dense, weight: f64) -> Result<Option<Point>> {
        let height = from.barrier_dual(weight);
        for halvings in 0..MAX_HALVINGS {
            let point = Point::new(self.gradient, self.pairs, &from.multiplier + step * 0.5f64.powi(halvings))?;
            self.work.factorisations += 1;
            if point.svd.nuclear_norm() < self.dual_bound {
                (self.multiplier, self.dual_bound) = (point.multiplier.clone(), point.svd.nuclear_norm());
            }
            if point.barrier_dual(weight) < height {
                return Ok(Some(point));
            }
        }
        Ok(None)
    }
}
