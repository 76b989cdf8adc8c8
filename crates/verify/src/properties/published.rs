//! The article's fixed-point iteration is faithful, honest, and converges exactly where it should.

use spectral_sphere::{Accuracy, Matrix, Method, Options, Published, Result, Status, Update};

use super::Property;
use super::trial::{Checked, Stop, Trial, judge_if, require};
use crate::algebra::{Algebra, add, diagonal, dot, length, shorter, transposed};
use crate::certificate::Pairs;
use crate::inputs::{Alignment, Basis, Family, Gap, Problem, Size, Spectrum, Tie};
use crate::tolerance;

const EXACT: Family =
    Family { size: Size::Small, gaps: &[Gap::Wide], accuracies: &[Accuracy::Exact], levels: 1..=2, ..Family::PLANTED };

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver(
        "published-article",
        "on Gaussian 100×50 input, both published updates converge to the certified answer",
        Family {
            size: Size::Article,
            bases: &[Basis::Random],
            gaps: &[Gap::Close],
            spectra: &[Spectrum::Gaussian],
            alignments: &[Alignment::Random],
            planting: None,
            ..EXACT
        },
        article,
    )
    .costing(50),
    Property::solver(
        "published-updates",
        "its start, both updates, momentum and the multi-λ form follow the formulas",
        Family { multiplicities: &[1, 1, 2, 3], ties: &[Tie::Exact], ..EXACT },
        updates,
    ),
    Property::solver(
        "published-status",
        "it claims success only for a certified answer, and reports its true tangent error",
        Family { size: Size::Small, ..Family::UNIT },
        status,
    ),
    Property::solver(
        "published-stability",
        "near a smooth root it converges exactly when α·h′ < 2β + 2",
        EXACT,
        stability,
    )
    .costing(2),
];

fn published(problem: &Problem, settings: Published) -> Problem {
    problem.under(Options { method: Method::Published(settings), ..problem.options })
}

/// What the iteration sees at `Z = G + Σλᵢuᵢvᵢᵀ`, computed by the oracle.
struct Point {
    /// `⟨G, msign Z⟩`.
    objective: f64,
    /// `uᵢᵀ·msign Z·vᵢ`.
    slopes: Vec<f64>,
    /// `tr(Q)/m`, the step size of the inverse-free update.
    mean: f64,
    /// `vᵢᵀQ⁻¹vᵢ`, the inverse of the step size of the other.
    inverses: Vec<f64>,
    least: f64,
    condition: f64,
}

fn point(algebra: Algebra<'_>, gradient: &Matrix, pairs: &Pairs, multipliers: &[f64]) -> Result<Point> {
    let svd = algebra.svd(&add(gradient, 1.0, &algebra.compose(&pairs.left, multipliers, &pairs.right)))?;
    let (polar, count) = (algebra.outer(&svd.left, &svd.right), svd.values.len());
    // Q is the factor on the shorter side.
    let wide = gradient.rows() < gradient.columns();
    let short = if wide { algebra.inner(&svd.left, &pairs.left) } else { algebra.inner(&svd.right, &pairs.right) };
    let reciprocals: Vec<f64> = svd.values.iter().map(|value| value.recip()).collect();
    Ok(Point {
        objective: dot(gradient, &polar),
        slopes: diagonal(&algebra.compress(&pairs.left, &polar, &pairs.right)),
        mean: svd.values.iter().sum::<f64>() / count as f64,
        inverses: diagonal(&algebra.compose(&transposed(&short), &reciprocals, &transposed(&short))),
        least: svd.values[count - 1],
        condition: length(gradient).max(svd.values[0]) / svd.values[count - 1],
    })
}

fn article(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let base = trial.solve(problem)?;
    for &update in Update::ALL {
        let other = trial.solve(&published(problem, Published { update, ..Published::default() }))?;
        trial.same_answer(problem, &base, &other, &other.solution.direction)?;
    }
    Ok(())
}

fn updates(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (update, momentum) = (problem.pick(0, Update::ALL), problem.pick(1, &[0.0, 0.0, 0.3, 0.8]));
    let changed = published(problem, Published { update, iterations: 4, momentum, start: None });
    let solution = trial.attempt(&changed)?.solution;
    let top = solution.top.as_ref().ok_or(Stop::Failed("there is no top space".into()))?;
    let (algebra, gradient, size) = (trial.algebra, &problem.gradient, length(&problem.gradient));
    let (pairs, _) = trial.pairs(problem)?.in_basis_of(algebra, top)?;
    require(!solution.history.is_empty(), || "the history is empty".into())?;

    let mut expected: Vec<f64> =
        diagonal(&algebra.compress(&pairs.left, gradient, &pairs.right)).iter().map(|g| -g).collect();
    let (mut before, mut allowance) = (expected.clone(), size * tolerance::polar(problem.shape(), 1.0));
    for iterate in &solution.history {
        require(iterate.multipliers.len() == pairs.count(), || "the history lacks a λ for each pair".into())?;
        for (found, expected) in iterate.multipliers.iter().zip(&expected) {
            trial.measure("error in a multiplier of the history", (found - expected).abs(), allowance);
        }
        let at = point(algebra, gradient, &pairs, &iterate.multipliers)?;
        let error = tolerance::polar(problem.shape(), at.condition * pairs.condition);
        judge_if(error < 1.0, "an iterate loses rank")?;
        let largest = at.slopes.iter().fold(0.0, |largest, slope| slope.abs().max(largest));
        let nearest = at.slopes.iter().fold(f64::INFINITY, |gap, slope| (slope - iterate.tangent_error).abs().min(gap));
        trial.measure(
            "error in a tangent error of the history",
            nearest.max(largest - iterate.tangent_error.abs()),
            error,
        );
        let reach = size * (shorter(problem.shape()) as f64).sqrt();
        trial.measure("error in an objective of the history", (iterate.objective - at.objective).abs(), reach * error);

        for (i, current) in iterate.multipliers.iter().enumerate() {
            let step = if update == Update::Inverse { at.inverses[i].recip() } else { at.mean };
            expected[i] = current - step * at.slopes[i] + momentum * (current - before[i]);
        }
        (before, allowance) = (iterate.multipliers.clone(), at.least * at.condition * error);
    }
    Ok(())
}

fn status(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let settings = Published {
        update: problem.pick(0, Update::ALL),
        iterations: problem.pick(1, &[1, 10, 30]),
        ..Published::default()
    };
    let solved = trial.attempt(&published(problem, settings))?;
    let (solution, tangent) = (&solved.solution, solved.certificate.tangent_error);
    trial.measure(
        "error in the reported tangent error",
        (solution.residuals.tangent_error - tangent.value).abs(),
        tangent.allowance,
    );
    require(solution.history.len() <= settings.iterations, || "it took more steps than it was allowed".into())?;
    match solution.status {
        Status::NotConverged => Ok(()),
        _ => trial.accept(solved).map(drop),
    }
}

/// β is put near the edge `α·h′ = 2β + 2` wherever that is possible, and the verdict comes from
/// the observed distance to the planted root.
fn stability(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    const STEPS: usize = 200;
    // A convergent start grows by less than (1 + β)/(1 − β) on its way, which is 19 at most.
    const ESCAPE: f64 = 300.0;
    let root = problem.planted.as_ref().and_then(|planted| planted.multiplier);
    let (root, pairs) = (root.ok_or(Stop::Unjudged("no answer is planted"))?, trial.pairs(problem)?);
    let at = |multiplier: f64| point(trial.algebra, &problem.gradient, &pairs, &[multiplier]);
    let centre = at(root)?;
    let offset = 1e-6 * centre.least;
    let gain = centre.mean * (at(root + offset)?.slopes[0] - at(root - offset)?.slopes[0]) / (2.0 * offset);

    let near_edge = gain * problem.pick(0, &[0.85, 0.97, 1.03, 1.2]) / 2.0 - 1.0;
    let momentum = if (0.0..=0.9).contains(&near_edge) { near_edge } else { problem.pick(1, &[0.0, 0.4, 0.9]) };
    let edge = 2.0 * momentum + 2.0;
    let decidable = gain.min((gain - edge).abs()) >= tolerance::STABILITY_MARGIN * edge;
    judge_if(decidable, "α·h′ is too near an edge for 200 steps")?;

    let settings = Published { iterations: STEPS, momentum, start: Some(root + offset), ..Published::default() };
    let history = trial.attempt(&published(problem, settings))?.solution.history;
    let errors: Vec<f64> = history.iter().map(|iterate| (iterate.multipliers[0] - root).abs() / offset).collect();
    let escaped = errors.iter().any(|&error| error > ESCAPE);
    let last = errors.last().copied().unwrap_or(f64::NAN);
    require(escaped == (gain > edge), || {
        format!("α·h′ = {gain:.4} and 2β + 2 = {edge:.4}, but the distance to the root changed by {last:.1e}")
    })?;
    if !escaped {
        trial.measure("last distance to the root over the first", last, 1.0);
    }
    Ok(())
}
