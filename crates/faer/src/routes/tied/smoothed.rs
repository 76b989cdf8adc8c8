//! A tie in general: Newton's method on the smoothed dual, following its minimum as δ shrinks.

use faer::Mat;
use spectral_sphere::{Answer, Matrix, Result, Route, Work};

use super::newton::Point;
use crate::linalg::{borrow, inner, plus, product_like, scale_rows};
use crate::normals::{Pairs, report};
use crate::routes::Problem;
use crate::top::spectral_norm;

/// No run of the verification suite has needed half as many.
const MAX_FACTORISATIONS: usize = 600;
/// The gap aimed at, as a part of the gap allowed.
const TARGET: f64 = 0.3;
/// δ shrinks once the slope is this small, so that the point is near the path of minima.
const CENTRED: f64 = 0.03;
const SHRINK: f64 = 8.0;
/// Certificates in a row that may fail to improve before rounding is taken to have won.
const PATIENCE: usize = 10;

/// A feasible direction with the dual value that certifies it.
struct Candidate {
    direction: Matrix,
    multiplier: Mat<f64>,
    dual: f64,
    gap: f64,
}

struct Search<'a> {
    problem: &'a Problem<'a>,
    pairs: Pairs<'a>,
    target: f64,
    best: Option<Candidate>,
    factorisations: usize,
    steps: usize,
}

pub(crate) fn solve(problem: &Problem<'_>, pairs: Pairs<'_>) -> Result<Answer> {
    let mut search =
        Search { problem, pairs, target: TARGET * problem.allowed.gap, best: None, factorisations: 0, steps: 0 };
    let mut point = search.visit(-problem.normals.component(problem.gradient, problem.par))?;
    let values = &point.svd.values;
    let (largest, smallest) = (values[0], values[values.len() - 1]);
    // Where `Z` stays well away from losing rank the dual is smooth as it is, and a few full
    // Newton steps end the search.
    if values.len() == problem.gradient.columns() && smallest > 1e-2 * largest {
        point = search.follow(point, smallest * search.target.sqrt() / 4.0, 1)?;
    }
    if !search.is_done() {
        point = search.follow(point, 0.1 * largest, 30)?;
    }
    let best = search.best.take().unwrap_or_else(|| search.certify(&point, 1e-9 * largest));
    let work = Work::new(Route::Smoothed, search.factorisations, search.steps);
    Ok(problem.answer(best.direction, report(&best.multiplier), best.dual, work))
}

impl<'a> Search<'a> {
    fn is_done(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.gap <= self.target)
    }

    fn visit(&mut self, multiplier: Mat<f64>) -> Result<Point<'a>> {
        self.factorisations += 1;
        Point::new(self.problem, self.pairs, multiplier)
    }

    /// Takes Newton steps from `point` until the target is met, or until a step fails to descend
    /// at each of `lengths` lengths.
    fn follow(&mut self, mut point: Point<'a>, mut smoothing: f64, lengths: usize) -> Result<Point<'a>> {
        let mut stalls = 0;
        while self.factorisations < MAX_FACTORISATIONS && stalls < PATIENCE {
            let slope = point.component(|s| s / s.hypot(smoothing));
            let is_sharp = point.bias(smoothing) <= self.target / 2.0;
            if is_sharp && slope.norm_l2() <= 100.0 * self.target {
                let candidate = self.certify(&point, smoothing);
                stalls += 1;
                if self.best.as_ref().is_none_or(|best| candidate.gap < best.gap) {
                    (self.best, stalls) = (Some(candidate), 0);
                }
                if self.is_done() {
                    break;
                }
            }
            self.steps += 1;
            let next = if !is_sharp && slope.norm_l2() < CENTRED { smoothing / SHRINK } else { smoothing };
            // The slope at the next δ, to first order. Small singular values are proportional to
            // δ along the path, so this step lands near it again.
            let drift = point.component(|s| s * smoothing / s.hypot(smoothing).powi(3));
            let step = point.newton_step(&plus(&slope, smoothing - next, &drift), smoothing)?;
            let is_shrinking = next < smoothing;
            smoothing = next;
            match self.descend(&point, &step, smoothing, if is_shrinking { 2 } else { lengths })? {
                Some(lower) => point = lower,
                None if is_shrinking => {}
                None => break,
            }
        }
        Ok(point)
    }

    /// The first of `step`, `step/3`, … that lowers the smoothed dual, to within its rounding.
    fn descend(
        &mut self,
        point: &Point<'_>,
        step: &Mat<f64>,
        smoothing: f64,
        lengths: usize,
    ) -> Result<Option<Point<'a>>> {
        let value = point.value(smoothing);
        let promised = inner(point.component(|s| s / s.hypot(smoothing)).as_ref(), step.as_ref()).min(0.0);
        // No minimiser is further away than this, however flat the dual is here.
        let mut length = (2.0 * point.svd.nuclear_norm() / step.norm_l2()).min(1.0);
        for _ in 0..lengths {
            let trial = self.visit(plus(&point.multiplier, length, step))?;
            if trial.value(smoothing) <= value * (1.0 + 1e-13) + 0.05 * length * promised {
                return Ok(Some(trial));
            }
            length /= 3.0;
        }
        Ok(None)
    }

    /// The smoothed direction, made tangent and scaled to norm 1.
    fn certify(&self, point: &Point<'_>, smoothing: f64) -> Candidate {
        let (Problem { gradient, normals, par, .. }, svd) = (*self.problem, &point.svd);
        let factor = scale_rows(svd.right.transpose(), |i| svd.values[i] / svd.values[i].hypot(smoothing));
        let mut direction = product_like(gradient, svd.left.as_ref(), factor.as_ref(), par);
        normals.remove(&mut direction, par);
        let norm = spectral_norm(borrow(direction.view()), par);
        direction.data_mut().iter_mut().for_each(|entry| *entry /= norm);
        let dual = svd.nuclear_norm();
        Candidate {
            gap: 1.0 - gradient.dot(direction.view()) / dual,
            direction,
            multiplier: point.multiplier.clone(),
            dual,
        }
    }
}
