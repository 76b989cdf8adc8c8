//! Answers that are known by construction are found.

use spectral_sphere::Sphere;

use super::Property;
use super::trial::{Checked, Stop, Trial};
use crate::algebra::{add, dot, length, normalised};
use crate::inputs::{Family, Planting, Problem, Tie};
use crate::tolerance;

const JUMP: Family = Family { planting: Some(Planting::Jump), ..Family::PLANTED };

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver("planted", "a planted Φ and λ are found", Family::PLANTED, found),
    Property::solver("planted-jump", "so are those at a jump of h, where it has no root", JUMP, found),
    Property::solver(
        "planted-tie",
        "so is a planted Φ at a tie, with UᵀΦV skew and not 0",
        Family { multiplicities: Family::TIED.multiplicities, ties: &[Tie::Exact, Tie::Near], ..Family::PLANTED },
        found,
    ),
    Property::solver(
        "planted-frobenius",
        "so are a planted Φ and λ on the Frobenius sphere",
        Family { sphere: Sphere::Frobenius, ..Family::PLANTED },
        found,
    ),
    Property::solver(
        "planted-frobenius-jump",
        "so are those at a jump on the Frobenius sphere",
        Family { sphere: Sphere::Frobenius, ..JUMP },
        found,
    ),
];

fn found(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let planted = problem.planted.as_ref().ok_or(Stop::Unjudged("no answer is planted"))?;
    let solved = trial.solve(problem)?;
    trial.same_answer(problem, &solved, &solved, &planted.direction)?;
    let Some(expected) = planted.multiplier else { return Ok(()) };
    let found = solved.solution.multiplier.scalar().ok_or(Stop::Failed("the multiplier is not a scalar".into()))?;

    let (algebra, size) = (trial.algebra, length(&problem.gradient));
    let normal = match problem.options.sphere {
        Sphere::Frobenius => normalised(&problem.weights)?,
        Sphere::Spectral => trial.pairs(problem).map(|pairs| algebra.outer(&pairs.left, &pairs.right))?,
    };
    // The dual rises quadratically from a smooth optimum, so this step makes the rise visible.
    let slack = size * solved.slack(&solved);
    let step = 10.0 * (size * slack).sqrt();
    let dual = |multiplier: f64| algebra.nuclear_norm(&add(&problem.gradient, multiplier, &normal));
    let rise = dual(expected - step)?.min(dual(expected + step)?) - dot(&problem.gradient, &planted.direction);
    trial.measure("error in the multiplier", (found - expected).abs(), tolerance::multiplier(slack, step, rise));
    Ok(())
}
