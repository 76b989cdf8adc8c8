//! The two tie rules, and their dependence on the basis.

use spectral_sphere::{Options, Solver, TieRule, Ties};

use super::Property;
use super::agreement::NO_PEER;
use super::trial::{Checked, Solved, Trial, in_range};
use crate::algebra::{add, dot, normalised};
use crate::certificate::{Normals, Pairs, against};
use crate::inputs::{Family, Problem, Scale};

const TIED: Family = Family { scales: &[Scale::Unit], ..Family::TIED };

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver("tie-basis", "the symmetric answer is unchanged by a rotation of the tied basis", TIED, basis),
    Property::solver(
        "diagonal-rule",
        "the diagonal rule is certified, and never below the symmetric optimum",
        TIED,
        diagonal,
    ),
    Property::solver(
        "agreement-diagonal",
        "under the diagonal rule, the backends agree in the caller's basis",
        TIED,
        agree,
    ),
];

fn with_diagonal_rule(problem: &Problem) -> Problem {
    problem.under(Options { ties: Ties { rule: TieRule::Diagonal, ..problem.options.ties }, ..problem.options })
}

/// The true top pairs in some rotated basis. As the caller's own, they are exact by definition.
fn given_pairs(trial: &Trial<'_>, problem: &Problem, draw: usize) -> Checked<Pairs> {
    let pairs = trial.pairs(problem)?;
    let rotation = problem.rotation(trial.algebra, pairs.count(), draw)?;
    Ok(Pairs { condition: 1.0, ..pairs.rotated(trial.algebra, &rotation) })
}

fn attempt_in(trial: &Trial<'_>, solver: &dyn Solver, problem: &Problem, pairs: Pairs) -> Checked<Solved> {
    let (gradient, options) = (problem.gradient.view(), problem.settings());
    let solution = in_range(problem, solver.solve_in_basis(pairs.left.view(), pairs.right.view(), gradient, &options))?;
    let certificate = against(trial.algebra, &Normals::Pairs(pairs), gradient, &options, &solution)?;
    Ok(Solved { solution, certificate })
}

fn solve_in(trial: &mut Trial<'_>, problem: &Problem, pairs: Pairs) -> Checked<Solved> {
    let solved = attempt_in(trial, trial.subject.solver, problem, pairs)?;
    trial.works.push(solved.solution.work.clone());
    trial.accept(solved)
}

fn basis(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let first = solve_in(trial, problem, given_pairs(trial, problem, 0)?)?;
    let second = solve_in(trial, problem, given_pairs(trial, problem, 1)?)?;
    trial.same_answer(problem, &first, &second, &second.solution.direction)
}

fn diagonal(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (symmetric, diagonal) = (trial.solve(problem)?, trial.solve(&with_diagonal_rule(problem))?);
    let difference = add(&symmetric.solution.direction, -1.0, &diagonal.solution.direction);
    let shortfall = dot(&normalised(&problem.gradient)?, &difference);
    trial.measure("shortfall of the diagonal optimum", shortfall, symmetric.slack(&diagonal));
    Ok(())
}

fn agree(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (peer, _) = trial.subject.peer.ok_or(NO_PEER)?;
    let (problem, pairs) = (&with_diagonal_rule(problem), given_pairs(trial, problem, 0)?);
    let ours = solve_in(trial, problem, pairs.clone())?;
    let theirs = attempt_in(trial, peer, problem, pairs)?;
    trial.same_answer(problem, &ours, &theirs, &theirs.solution.direction)
}
