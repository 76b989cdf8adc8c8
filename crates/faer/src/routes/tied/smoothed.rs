//! A tie in general: Newton's method on the smoothed dual, following its minimum as δ shrinks.
//!
//! On that path the direction is within `O(δ²)` of optimal, but the dual only within `O(δ)`.
//! Extrapolating the path to δ = 0 gives a dual within `O(δ²)` too, so the search usually ends
//! while δ is still large and Newton's equation well conditioned.

use faer::Mat;
use spectral_sphere::{Answer, Matrix, Result, Route, Work};

use super::model;
use super::newton::Point;
use crate::linalg::{borrow, inner, plus, product_like, scale_rows};
use crate::normals::{Pairs, report};
use crate::routes::Problem;
use crate::top::spectral_norm;

/// Several times what the hardest inputs of the verification suite need.
const MAX_FACTORISATIONS: usize = 1000;
/// The gap aimed at, as a part of the gap allowed.
const TARGET: f64 = 0.3;
/// A point is near the path when its Newton step promises less than this times δ.
const CENTRED: f64 = 0.02;
/// The first δ, relative to σ₁, and the factor by which it shrinks.
const FIRST_SMOOTHING: f64 = 0.1;
const SHRINK: f64 = 8.0;
/// Steps near the path at one δ, after which rounding is taken to limit the slope.
const PATIENCE: usize = 6;
/// Below this part of σ₁, δ is lost in the rounding of the small singular values.
const LEAST_SMOOTHING: f64 = 1e-12;

/// The best direction and the best multiplier so far. Any pair of them is a certificate.
struct Search<'a> {
    problem: &'a Problem<'a>,
    pairs: Pairs<'a>,
    target: f64,
    direction: Option<Matrix>,
    objective: f64,
    multiplier: Mat<f64>,
    dual: f64,
    work: Work,
}

pub(crate) fn solve(problem: &Problem<'_>, pairs: Pairs<'_>) -> Result<Answer> {
    let start = -problem.normals.component(problem.gradient, problem.par);
    let mut search = Search {
        problem,
        pairs,
        target: TARGET * problem.allowed.gap,
        direction: None,
        objective: 0.0,
        multiplier: start.clone(),
        dual: f64::INFINITY,
        work: Work::new(Route::Smoothed, 0, 0),
    };
    let mut point = search.visit(start)?;
    let values = &point.svd.values;
    let (largest, smallest) = (values[0], values[values.len() - 1]);
    // Two short cuts come first; if one fails, the whole path is followed.
    if model::pays(pairs.count(), problem.gradient.columns()) {
        let (change, smoothing) = model::minimise(&point, FIRST_SMOOTHING * largest, SHRINK, search.target / 2.0);
        point = search.visit(plus(&point.multiplier, 1.0, &change))?;
        point = search.follow(point, smoothing, 2)?;
    } else if values.len() == problem.gradient.columns() && smallest > 1e-2 * largest {
        // Far from losing rank the dual is smooth as it is, and a few full steps end the search.
        point = search.follow(point, smallest * search.target.sqrt() / 4.0, 1)?;
    }
    if !search.is_done() {
        point = search.follow(point, FIRST_SMOOTHING * largest, 30)?;
    }
    let direction = search.direction.take().unwrap_or_else(|| search.feasible(&point, LEAST_SMOOTHING * largest));
    Ok(problem.answer(direction, report(&search.multiplier), search.dual, search.work))
}

impl<'a> Search<'a> {
    fn is_done(&self) -> bool {
        self.objective >= (1.0 - self.target) * self.dual
    }

    fn visit(&mut self, multiplier: Mat<f64>) -> Result<Point<'a>> {
        self.work.factorisations += 1;
        let point = Point::new(self.problem, self.pairs, multiplier)?;
        if point.svd.nuclear_norm() < self.dual {
            (self.multiplier, self.dual) = (point.multiplier.clone(), point.svd.nuclear_norm());
        }
        Ok(point)
    }

    /// Takes Newton steps from `point` until the target is met, or until a step fails to descend
    /// at each of `lengths` lengths.
    fn follow(&mut self, mut point: Point<'a>, mut smoothing: f64, lengths: usize) -> Result<Point<'a>> {
        let mut centred_steps = 0;
        while self.work.factorisations < MAX_FACTORISATIONS && smoothing > LEAST_SMOOTHING * point.svd.values[0] {
            let slope = point.slope(smoothing);
            let may_finish = point.bias(smoothing) <= self.target.sqrt() / 10.0;
            if may_finish && (slope.norm_l2() <= 30.0 * self.target || centred_steps >= PATIENCE) {
                self.offer(self.feasible(&point, smoothing));
                if self.is_done() {
                    break;
                }
            }
            self.work.iterations += 1;
            let step = point.newton_step(&slope, smoothing)?;
            let is_centred = -inner(&slope, &step) <= CENTRED * smoothing;
            centred_steps += usize::from(is_centred);
            if !is_centred || (may_finish && slope.norm_l2() > self.target / 3.0 && centred_steps <= PATIENCE) {
                match self.descend(&point, &step, smoothing, lengths)? {
                    Some(lower) => point = lower,
                    None => break,
                }
                continue;
            }

            // How the minimum moves if δ goes to 0. Small singular values are proportional to δ
            // along the path, so it is nearly straight.
            let to_zero = point.newton_step(
                &point.component(|s| s * (smoothing / s.hypot(smoothing)).powi(2) / s.hypot(smoothing)),
                smoothing,
            )?;
            if may_finish {
                self.visit(plus(&point.multiplier, 1.0, &plus(&step, 1.0, &to_zero)))?;
                if self.is_done() {
                    break;
                }
            }
            (smoothing, centred_steps) = (smoothing / SHRINK, 0);
            if let Some(lower) = self.descend(&point, &plus(&step, 1.0 - SHRINK.recip(), &to_zero), smoothing, 2)? {
                point = lower;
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
        let promised = inner(&point.slope(smoothing), step).min(0.0);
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
    fn feasible(&self, point: &Point<'_>, smoothing: f64) -> Matrix {
        let (Problem { gradient, normals, par, .. }, svd) = (*self.problem, &point.svd);
        let factor = scale_rows(svd.right.transpose(), |i| svd.values[i] / svd.values[i].hypot(smoothing));
        let mut direction = product_like(gradient, svd.left.as_ref(), factor.as_ref(), par);
        normals.remove(&mut direction, par);
        let norm = spectral_norm(borrow(direction.view()), par);
        direction.data_mut().iter_mut().for_each(|entry| *entry /= norm);
        direction
    }

    fn offer(&mut self, direction: Matrix) {
        let objective = self.problem.gradient.dot(direction.view());
        if objective > self.objective {
            (self.direction, self.objective) = (Some(direction), objective);
        }
    }
}
