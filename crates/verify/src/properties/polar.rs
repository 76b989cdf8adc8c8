//! `msign`, and the function `h(λ) = ⟨Θ, msign(G + λΘ)⟩` that is built from it.

use spectral_sphere::{Matrix, Threads, tolerance as promised};

use super::Property;
use super::trial::{Checked, Stop, Trial, judge_if};
use crate::algebra::{add, dot, length, normalised, shorter};
use crate::inputs::{Family, Planting, Problem};
use crate::tolerance;

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver(
        "msign-known",
        "msign matches planted polar factors, of full and of low rank",
        Family { planting: Some(Planting::Polar), levels: 1..=10, ..Family::PLANTED },
        known,
    ),
    Property::solver(
        "msign-idempotent",
        "msign G is a partial isometry that attains ‖G‖_*, and its own msign",
        Family::ANY,
        idempotent,
    ),
    Property::solver("monotone", "h(λ) never decreases", Family::UNIT, monotone),
];

fn msign(trial: &Trial<'_>, matrix: &Matrix) -> Checked<Matrix> {
    Ok(trial.subject.solver.msign(matrix.view(), Threads::ONE)?)
}

/// The values after the first `rank` are rounding errors, which must be clearly under the threshold.
fn judge_rank(values: &[f64], rank: usize, shape: (usize, usize)) -> Checked {
    let threshold = tolerance::CLEARLY_ZERO * promised::rank(shape) * values[0];
    judge_if(
        values[rank..].iter().all(|&value| value <= threshold),
        "rounding left a singular value near the rank threshold",
    )
}

fn known(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let expected = &problem.planted.as_ref().ok_or(Stop::Unjudged("no answer is planted"))?.direction;
    let values = trial.algebra.singular_values(&problem.gradient)?;
    let rank = (dot(expected, expected).round() as usize).clamp(1, values.len());
    judge_rank(&values, rank, problem.shape())?;
    let error = trial.algebra.norm(&add(&msign(trial, &problem.gradient)?, -1.0, expected))?;
    trial.measure("error in the polar factor", error, tolerance::polar(problem.shape(), values[0] / values[rank - 1]));
    Ok(())
}

fn idempotent(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (algebra, shape, unit) = (trial.algebra, problem.shape(), normalised(&problem.gradient)?);
    let (once, allowance) = (msign(trial, &problem.gradient)?, tolerance::polar(shape, 1.0));
    let values = algebra.singular_values(&once)?;
    for value in &values {
        trial.measure("distance of a singular value from 0 or 1", value.min((value - 1.0).abs()), allowance);
    }
    trial.measure(
        "shortfall from the nuclear norm",
        (algebra.nuclear_norm(&unit)? - dot(&unit, &once)).abs(),
        slack(&unit),
    );

    judge_rank(&values, values.iter().filter(|&&value| value > 0.5).count(), shape)?;
    trial.measure("change under a second msign", algebra.norm(&add(&msign(trial, &once)?, -1.0, &once))?, allowance);
    Ok(())
}

/// How far `⟨Z, msign Z⟩` may be from `‖Z‖_*`.
fn slack(matrix: &Matrix) -> f64 {
    let (shape, size) = (matrix.shape(), length(matrix));
    tolerance::polar(shape, 1.0) * (shorter(shape) as f64).sqrt() * size + tolerance::gap_floor(shape, size, 1.0, 0.0)
}

/// `h` is a subgradient of a convex function to within `slack`, so between two points it can fall
/// by at most the sum of their slacks over their distance.
fn monotone(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (pairs, gradient) = (trial.pairs(problem)?, normalised(&problem.gradient)?);
    let normal = normalised(&trial.algebra.outer(&pairs.left, &pairs.right))?;
    let (centre, spacing) = (-dot(&gradient, &normal), problem.magnitude(0, -3.0, 0.0));
    let mut previous: Option<(f64, f64)> = None;
    for offset in -3..=3 {
        let shifted = add(&gradient, centre + f64::from(offset) * spacing, &normal);
        let h = dot(&normal, &msign(trial, &shifted)?);
        // Forming the sum rounds it relative to its terms, which may cancel.
        let slack = slack(&shifted) + slack(&gradient);
        if let Some((earlier, earlier_slack)) = previous {
            trial.measure("fall of h", earlier - h, (slack + earlier_slack) / spacing);
        }
        previous = Some((h, slack));
    }
    Ok(())
}
