//! Every answer passes the certificate, over the whole catalogue.

use spectral_sphere::{Multiplier, Sphere, Status, TieRule, tolerance as promised};

use super::Property;
use super::trial::{Checked, Solved, Trial, in_range, judge_if, require};
use crate::algebra::{distance, length, normalised, times};
use crate::certificate::{Normals, Reference, against, normal_part};
use crate::inputs::{Alignment, Family, Gap, Problem, Size, Tie};
use crate::tolerance;

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver("tangent", "Φ is tangent at the true top vectors of W", Family::ANY, tangent),
    Property::solver("unit-norm", "‖Φ‖₂ = 1, or Φ = 0 if the status is stationary", Family::ANY, unit_norm),
    Property::solver("duality-gap", "⟨G, Φ⟩ equals the dual bound at the reported multiplier", Family::ANY, gap),
    Property::solver(
        "degenerate",
        "small degenerate problems with a simple top value are certified",
        Family { size: Size::Small, ..Family::SIMPLE },
        certified,
    ),
    Property::solver(
        "degenerate-tied",
        "small degenerate problems with a tie are certified",
        Family { size: Size::Small, ..Family::TIED },
        certified,
    ),
    Property::solver(
        "near-ties",
        "values just inside and just outside the tie tolerance are told apart, and certified",
        Family { ties: &[Tie::Near], gaps: &[Gap::Marginal], bases: Family::CONTROLLED, ..Family::ANY },
        certified,
    ),
    Property::solver(
        "large",
        "shapes where the libraries switch algorithms are certified",
        Family { size: Size::Large, multiplicities: &[1, 1, 1, 1, 1, 2, 7, 40, 1000], ..Family::ANY },
        certified,
    )
    .costing(25),
    Property::solver(
        "frobenius",
        "answers on the Frobenius sphere are certified",
        Family { sphere: Sphere::Frobenius, ..Family::ANY },
        certified,
    ),
    Property::solver(
        "given-normal",
        "answers for the caller's own normal are certified",
        Family { sphere: Sphere::Frobenius, ..Family::UNIT },
        given_normal,
    ),
    Property::solver(
        "stationary",
        "a gradient that is normal to the sphere gives Φ = 0",
        Family { alignments: &[Alignment::Normal], bases: Family::CONTROLLED, ..Family::UNIT },
        stationary,
    ),
    Property::solver("top-vectors", "‖W‖₂, the multiplicity and the top space are right", Family::ANY, top_vectors),
];

fn tangent(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let certificate = trial.attempt(problem)?.certificate;
    trial.record(certificate.tangent_error);
    Ok(())
}

fn unit_norm(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let certificate = trial.attempt(problem)?.certificate;
    trial.record(certificate.norm_excess.worse(certificate.norm_deficit));
    Ok(())
}

fn gap(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let certificate = trial.attempt(problem)?.certificate;
    trial.record(certificate.gap);
    Ok(())
}

fn certified(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    trial.solve(problem).map(drop)
}

/// The weights, at another scale, serve as the normal. The multiplier is for the normal as given.
fn given_normal(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let normal = times(problem.magnitude(0, -6.0, 6.0), &problem.weights);
    let (gradient, options) = (problem.gradient.view(), problem.settings());
    let mut solution = trial.subject.solver.solve_with_normal(normal.view(), gradient, &options)?;
    if let Multiplier::Scalar(multiplier) = &mut solution.multiplier {
        *multiplier *= length(&normal);
    }
    trial.works.push(solution.work.clone());
    let certificate = against(trial.algebra, &Normals::One(normalised(&normal)?), gradient, &options, &solution)?;
    trial.accept(Solved { solution, certificate }).map(drop)
}

fn stationary(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (algebra, pairs, gradient) = (trial.algebra, trial.pairs(problem)?, normalised(&problem.gradient)?);
    let status = trial.solve(problem)?.solution.status;
    judge_if(pairs.condition <= 1.0 / promised::TIE, "the tie tolerance cuts through a cluster")?;
    let block = normal_part(&algebra.compress(&pairs.left, &gradient, &pairs.right), TieRule::Symmetric);
    let tangent_part = distance(&gradient, &algebra.expand(&pairs.left, &block, &pairs.right));
    let threshold = tolerance::CLEARLY_ZERO * promised::stationary(problem.shape(), pairs.condition);
    judge_if(tangent_part <= threshold, "rounding left a tangent part near the threshold")?;
    require(status == Status::Stationary, || {
        format!("the status is {status}, but the tangent part is {tangent_part:e}")
    })
}

fn top_vectors(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (algebra, options) = (trial.algebra, problem.settings());
    let top = in_range(problem, trial.subject.solver.top_vectors(problem.weights.view(), &options))?;
    let reference = Reference::new(algebra, &problem.weights, options.ties)?;
    let count = top.multiplicity();
    require(reference.multiplicities.contains(&count), || {
        format!("the multiplicity is {count}, not {}", reference.multiplicities.start())
    })?;
    let (pairs, error) = reference.pairs(count).in_basis_of(algebra, &top)?;
    let allowed = tolerance::residuals(options.accuracy, problem.shape(), count, pairs.condition);
    trial.measure("error in the top vectors", error, allowed.tangent_error);

    let norm = algebra.norm(&problem.weights.view().map(|entry| entry / top.norm))?;
    let allowance = tolerance::radius(options.accuracy) + tolerance::SUBNORMAL_SPACING / top.norm;
    trial.measure("error in the norm", (norm - 1.0).abs(), allowance);
    Ok(())
}
