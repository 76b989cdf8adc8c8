//! A step lands on the sphere, and would have left it only at second order.

use spectral_sphere::{Accuracy, Matrix, Radius, Result, Sphere};

use super::Property;
use super::trial::{Checked, Trial, in_range, judge_if};
use crate::algebra::{Algebra, add, distance, length, normalised, shorter, times};
use crate::inputs::{Alignment, Family, Gap, Problem, Tie};
use crate::tolerance;

const EXACT: Family = Family { accuracies: &[Accuracy::Exact], bases: Family::CONTROLLED, ..Family::UNIT };

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver(
        "radius",
        "a step gives R·(Ŵ − ηΦ)/‖Ŵ − ηΦ‖₂, so ‖W‖₂ = R, at ties and near-ties too",
        Family::ANY,
        radius,
    ),
    Property::solver(
        "radius-frobenius",
        "the same holds in the Frobenius norm",
        Family { sphere: Sphere::Frobenius, ..Family::ANY },
        radius,
    ),
    Property::solver("drift", "‖Ŵ − ηΦ‖₂ − 1 ≤ 1.25·η²κ for η well below the spectral gap", EXACT, drift),
    Property::solver(
        "drift-order",
        "at an exact tie the fitted order of that drift in η is 2",
        Family {
            multiplicities: Family::TIED.multiplicities,
            ties: &[Tie::Exact],
            gaps: &[Gap::Wide, Gap::Close, Gap::Empty],
            alignments: &[Alignment::Random],
            ..EXACT
        },
        drift_order,
    ),
];

/// The norm that this sphere holds fixed.
pub(super) fn norm_on(sphere: Sphere, algebra: Algebra<'_>, matrix: &Matrix) -> Result<f64> {
    match sphere {
        Sphere::Spectral => algebra.norm(matrix),
        Sphere::Frobenius => Ok(length(matrix)),
    }
}

/// `W/‖W‖`, at any scale.
fn on_unit_sphere(algebra: Algebra<'_>, problem: &Problem) -> Result<Matrix> {
    let weights = normalised(&problem.weights)?;
    Ok(times(norm_on(problem.options.sphere, algebra, &weights)?.recip(), &weights))
}

fn radius(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (algebra, options, (rows, columns)) = (trial.algebra, problem.settings(), problem.shape());
    let rate = problem.magnitude(0, -8.0, 1.0);
    let fixed = Radius::Fixed(problem.magnitude(2, -300.0, 300.0));
    let radius = problem.pick(1, &[Radius::default(), Radius::Keep, Radius::Mup, fixed]);
    let step = trial.subject.solver.step(problem.weights.view(), problem.gradient.view(), rate, radius, &options);
    let step = in_range(problem, step)?;
    let solved = trial.certify(problem, step.solution)?;

    let norm = |matrix: &Matrix| norm_on(options.sphere, algebra, matrix);
    let allowance = tolerance::radius(options.accuracy);
    let old_norm = norm(&problem.weights.view().map(|entry| entry / step.old_norm))?;
    trial.measure("error in the old norm", (old_norm - 1.0).abs(), allowance);
    let target = match radius {
        Radius::Fixed(radius) => radius,
        Radius::Keep => step.old_norm,
        Radius::Mup => (rows as f64 / columns as f64).sqrt(),
    };
    let new = step.weights.view().map(|entry| entry / target);
    trial.measure("radius error", (norm(&new)? - 1.0).abs(), allowance);
    if let Some(top) = &step.top {
        trial.measure("error in the reported new norm", (top.norm / target - 1.0).abs(), allowance);
    }

    let moved = add(&on_unit_sphere(algebra, problem)?, -rate, &solved.solution.direction);
    let moved_norm = norm(&moved)?;
    // Both the old norm and the new one enter these two.
    let error = distance(&new, &times(moved_norm.recip(), &moved)) / (shorter(problem.shape()) as f64).sqrt();
    trial.measure("error in the new weights", error, 2.0 * allowance);
    trial.measure("error in the reported drift", ((1.0 + step.drift) / moved_norm - 1.0).abs(), 2.0 * allowance);
    // Values tied within a width are not all 1, but the largest is, and Φ does not shorten it.
    trial.measure("shrinkage", 1.0 - moved_norm, rate * solved.certificate.tangent_error.allowance + allowance);
    Ok(())
}

/// Measures and returns `‖Ŵ − ηΦ‖₂ − 1` at `η = fraction/κ`, for each fraction.
fn drifts<const N: usize>(trial: &mut Trial<'_>, problem: &Problem, fractions: [f64; N]) -> Checked<[f64; N]> {
    let (condition, weights) = (trial.pairs(problem)?.condition, on_unit_sphere(trial.algebra, problem)?);
    let solved = trial.attempt(problem)?;
    let mut drifts = [0.0; N];
    for (drift, fraction) in drifts.iter_mut().zip(fractions) {
        let rate = fraction / condition;
        *drift = trial.algebra.norm(&add(&weights, -rate, &solved.solution.direction))? - 1.0;
        trial.measure("drift", *drift, tolerance::drift(rate, condition, solved.certificate.tangent_error.allowance));
    }
    Ok(drifts)
}

fn drift(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    drifts(trial, problem, [problem.magnitude(0, -5.0, -1.0)]).map(drop)
}

fn drift_order(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let [small, _, large] = drifts(trial, problem, [1e-3, 2e-3, 4e-3])?;
    judge_if(small >= tolerance::VISIBLE_DRIFT, "the drift is too small to fit")?;
    // Through three evenly spaced points, the least-squares slope is that of the outer two.
    trial.measure("shortfall of the order from 2", 2.0 - (large / small).log(4.0), tolerance::ORDER);
    Ok(())
}
