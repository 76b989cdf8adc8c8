//! One polar factor for each trial λ: the route for a normal of any rank, and the last fallback.

use spectral_sphere::{Answer, Matrix, Multiplier, Result, Route, Work};

use super::Problem;
use crate::linalg::{Depth, Svd, borrow, product_like};
use crate::normals::scalar;

/// Enough for bisection alone, on every third trial, to reach rounding level.
const MAX_TRIALS: usize = 200;

struct Trial {
    lambda: f64,
    /// `msign(G + λΘ)`.
    direction: Matrix,
    /// `h(λ)`, a subgradient of the dual.
    slope: f64,
    dual: f64,
}

fn trial(problem: &Problem<'_>, lambda: f64, depth: Depth) -> Result<Trial> {
    let Problem { gradient, normals, par, .. } = *problem;
    let svd = Svd::new(borrow(normals.shifted(gradient, &scalar(lambda), par).view()), depth, par)?;
    let direction = product_like(gradient, svd.left.as_ref(), svd.right.transpose(), par);
    Ok(Trial { lambda, slope: normals.component(direction.view(), par)[(0, 0)], direction, dual: svd.nuclear_norm() })
}

/// Trials on either side of the optimum.
struct Bracket {
    below: Trial,
    above: Trial,
}

impl Bracket {
    fn width(&self) -> f64 {
        self.above.lambda - self.below.lambda
    }

    /// The share of `below` in the mix that is tangent.
    fn share(&self) -> f64 {
        self.above.slope / (self.above.slope - self.below.slope)
    }

    /// How far the mix's objective is below the same mix of the two duals.
    fn gap(&self) -> f64 {
        -self.share() * self.below.slope * self.width()
    }

    /// Where the dual's two tangent lines cross, which converges quadratically to a jump of `h`.
    fn crossing(&self) -> f64 {
        let Self { below, above } = self;
        below.lambda + (below.dual - above.dual + above.slope * self.width()) / (above.slope - below.slope)
    }

    /// Mixes the directions at the two ends so that the result is tangent.
    ///
    /// Where `G + λΘ` loses rank, no single λ gives a tangent `msign`. Both ends lie in the
    /// spectral ball, so their mix does too; and the dual is convex, so the mix of the duals
    /// bounds it at the mixed λ.
    fn mix(&self) -> (Trial, Route) {
        let (Self { below, above }, share) = (self, self.share());
        let mix = |below: f64, above: f64| share * below + (1.0 - share) * above;
        let direction = below.direction.view().zip_with(above.direction.view(), mix);
        // Across a root the ends are all but equal; across a jump they differ by a singular pair.
        let distance = below.direction.view().zip_with(above.direction.view(), |a, b| a - b).view().frobenius_norm();
        let route = if distance > 0.5 && share.min(1.0 - share) > 1e-3 { Route::Jump } else { Route::Direct };
        (
            Trial { lambda: mix(below.lambda, above.lambda), direction, slope: 0.0, dual: mix(below.dual, above.dual) },
            route,
        )
    }
}

pub(crate) fn solve(problem: &Problem<'_>, depth: Depth) -> Result<Answer> {
    let mut trials = 0;
    let (mut best, route) = search(problem, |lambda| {
        trials += 1;
        trial(problem, lambda, depth)
    })?;
    problem.normals.remove(&mut best.direction, problem.par);
    Ok(problem.answer(best.direction, Multiplier::Scalar(best.lambda), best.dual, Work::new(route, trials, trials)))
}

fn search(problem: &Problem<'_>, mut evaluate: impl FnMut(f64) -> Result<Trial>) -> Result<(Trial, Route)> {
    let is_root = |trial: &Trial| trial.slope.abs() <= problem.allowed.tangent_error / 500.0;
    let mut last = evaluate(-problem.normals.component(problem.gradient, problem.par)[(0, 0)])?;
    // The published step, made a little long so that it usually crosses the root. The optimum
    // is within `dual` of the start, so growing strides must cross it.
    let mut stride = -1.25 * last.slope * last.dual / problem.gradient.columns() as f64;
    let mut crossed = None;
    for _ in 0..MAX_TRIALS {
        if is_root(&last) {
            break;
        }
        let next = evaluate(last.lambda + stride)?;
        if next.slope * last.slope < 0.0 {
            crossed = Some(next);
            break;
        }
        (last, stride) = (next, 4.0 * stride);
    }
    let Some(next) = crossed else { return Ok((last, Route::Direct)) };

    let mut recent = [&last, &next].map(|trial| (trial.lambda, trial.slope));
    let mut bracket =
        if last.slope < 0.0 { Bracket { below: last, above: next } } else { Bracket { below: next, above: last } };
    let mut earlier_gaps = [f64::INFINITY; 3];
    for turn in 0..MAX_TRIALS {
        let (low, high) = (bracket.below.lambda, bracket.above.lambda);
        let target = problem.allowed.gap / 100.0 * bracket.below.dual.min(bracket.above.dual);
        if bracket.gap() <= target {
            break;
        }
        let [(older, older_slope), (newer, newer_slope)] = recent;
        let secant = newer - newer_slope * (newer - older) / (newer_slope - older_slope);
        let lambda = if bracket.gap() > std::mem::replace(&mut earlier_gaps[turn % 3], bracket.gap()) / 2.0 {
            low.midpoint(high)
        } else if (turn == 0 || newer_slope.abs() < older_slope.abs() / 2.0) && low < secant && secant < high {
            secant
        } else {
            // Kept off the ends, so that a trial which hit the jump is followed by one across it.
            let margin = (target / (bracket.above.slope - bracket.below.slope)).min(bracket.width() / 4.0);
            bracket.crossing().max(low + margin).min(high - margin)
        };
        let next = evaluate(lambda)?;
        if is_root(&next) {
            return Ok((next, Route::Direct));
        }
        recent = [recent[1], (next.lambda, next.slope)];
        let end = if next.slope < 0.0 { &mut bracket.below } else { &mut bracket.above };
        *end = next;
    }
    Ok(bracket.mix())
}
