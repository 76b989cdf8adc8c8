//! Metamorphic properties: a change of the problem whose effect on the answer is known.

use spectral_sphere::{Matrix, Options, Ties};

use super::Property;
use super::trial::{Checked, Trial};
use crate::algebra::{add, length, normalised, times, transposed};
use crate::inputs::{Family, Problem};

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver(
        "scale-gradient",
        "Φ is unchanged by scaling G, from 1e-300 to 1e300",
        Family::UNIT,
        scale_gradient,
    ),
    Property::solver("scale-weights", "Φ is unchanged by scaling W, from 1e-300 to 1e300", Family::UNIT, scale_weights),
    Property::solver("negation", "G → −G gives −Φ", Family::UNIT, negation),
    Property::solver("normal-shift", "Φ is unchanged by G → G + cΘ", Family::UNIT, normal_shift),
    Property::solver("transposition", "transposing W and G transposes Φ", Family::UNIT, transposition),
    Property::solver("rotation", "orthogonal changes of basis carry over to Φ", Family::UNIT, rotation),
    Property::solver("padding", "rows and columns of zeros change nothing", Family::UNIT, padding),
];

/// Solves `problem` and `changed`, whose direction `back` turns into one for `problem`.
fn unchanged(trial: &mut Trial<'_>, problem: &Problem, changed: &Problem, back: impl Fn(&Matrix) -> Matrix) -> Checked {
    let (base, other) = (trial.solve(problem)?, trial.solve(changed)?);
    trial.same_answer(problem, &base, &other, &back(&other.solution.direction))
}

/// The matrix with its largest entry anywhere in the supported range.
fn rescaled(problem: &Problem, matrix: &Matrix) -> Matrix {
    let (largest, size) = (matrix.view().max_abs().max(f64::MIN_POSITIVE), problem.magnitude(0, -300.0, 300.0));
    matrix.view().map(|entry| entry / largest * size)
}

fn scale_gradient(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    unchanged(
        trial,
        problem,
        &problem.with(problem.weights.clone(), rescaled(problem, &problem.gradient)),
        Matrix::clone,
    )
}

fn scale_weights(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    unchanged(
        trial,
        problem,
        &problem.with(rescaled(problem, &problem.weights), problem.gradient.clone()),
        Matrix::clone,
    )
}

fn negation(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let negated = |matrix: &Matrix| times(-1.0, matrix);
    unchanged(trial, problem, &problem.with(problem.weights.clone(), negated(&problem.gradient)), negated)
}

fn normal_shift(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    // A gradient of 0 has no scale of its own, and is shifted as if its length were 1.
    let (pairs, size) = (trial.pairs(problem)?, length(&problem.gradient));
    let size = if size == 0.0 { 1.0 } else { size };
    let normal = normalised(&trial.algebra.outer(&pairs.left, &pairs.right))?;
    let shift = problem.pick(1, &[1.0, -1.0]) * problem.magnitude(0, -2.0, 6.0) * size;
    let shifted = problem.with(problem.weights.clone(), add(&problem.gradient, shift, &normal));
    let (base, other) = (trial.solve(problem)?, trial.solve(&shifted)?.in_units(length(&shifted.gradient) / size));
    trial.same_answer(problem, &base, &other, &other.solution.direction)
}

fn transposition(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    unchanged(trial, problem, &problem.with(transposed(&problem.weights), transposed(&problem.gradient)), transposed)
}

fn rotation(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (algebra, (rows, columns)) = (trial.algebra, problem.shape());
    let (left, right) = (problem.rotation(algebra, rows, 0)?, problem.rotation(algebra, columns, 1)?);
    let turned = |matrix: &Matrix| algebra.expand(&left, matrix, &right);
    let changed = problem.with(turned(&problem.weights), turned(&problem.gradient));
    unchanged(trial, problem, &changed, |direction| algebra.compress(&left, direction, &right))
}

fn padding(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    // Padding adds singular values of 0, so it ends a tie that holds only if all values are in it.
    let problem = &problem.under(Options { ties: Ties { spread: 0.0, ..problem.options.ties }, ..problem.options });
    let (rows, columns) = problem.shape();
    let (above, beside) = problem.pick(0, &[(1, 0), (0, 1), (1, 1), (3, 2)]);
    let padded = |matrix: &Matrix| {
        let entry = |i: usize, j: usize| if i >= above && j < columns { matrix[(i - above, j)] } else { 0.0 };
        Matrix::from_fn(rows + above, columns + beside, entry)
    };
    let changed = problem.with(padded(&problem.weights), padded(&problem.gradient));
    unchanged(trial, problem, &changed, |direction| Matrix::from_fn(rows, columns, |i, j| direction[(i + above, j)]))
}
