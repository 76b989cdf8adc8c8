//! How a solve is carried out does not change its answer.

use spectral_sphere::{Layout, Matrix, Options, Radius, Threads, TopSpace, solve_batch, step_batch};

use super::Property;
use super::trial::{Checked, Trial, judge_if, require};
use crate::algebra::{columns, shorter, times, transposed};
use crate::certificate::Reference;
use crate::inputs::{Family, Problem, Size, Tie};

/// Enough to split work unevenly. `Threads` lowers it to the number of cores.
const THREADS: usize = 3;

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver("layout", "row-major and column-major input give one answer", Family::UNIT, layout),
    Property::solver("batch", "each member of a batch gets exactly its solo answer", Family::UNIT, batch).costing(4),
    Property::solver(
        "threads",
        "several threads give the sequential answer",
        Family { size: Size::Threaded, multiplicities: &[1, 1, 1, 3, 1000], ties: &[Tie::Exact], ..Family::UNIT },
        threads,
    )
    .costing(100),
    Property::solver("warm-start", "a wrong guess at the top vectors changes nothing", Family::UNIT, warm_start),
];

fn layout(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    use Layout::{ColumnMajor, RowMajor};
    let stored = |(weights, gradient)| {
        problem.with(problem.weights.view().to_layout(weights), problem.gradient.view().to_layout(gradient))
    };
    let layouts = problem.pick(0, &[(ColumnMajor, ColumnMajor), (ColumnMajor, RowMajor), (RowMajor, ColumnMajor)]);
    let (base, other) = (trial.solve(&stored((RowMajor, RowMajor)))?, trial.solve(&stored(layouts))?);
    trial.same_answer(problem, &base, &other, &other.solution.direction)
}

/// Beside the problem stand a far larger gradient of its shape, its transpose and an invalid pair.
fn batch(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (solver, Problem { weights, gradient, .. }) = (trial.subject.solver, problem);
    let larger = gradient.view().zip_with(weights.view(), |g, w| 1000.0 * (w * w - g));
    let members = [
        (weights.clone(), larger),
        (times(0.0, weights), gradient.clone()),
        (transposed(weights), transposed(gradient)),
    ];
    let mut views: Vec<_> = members.iter().map(|(weights, gradient)| (weights.view(), gradient.view())).collect();
    views.insert(problem.pick(0, &[0, 1, 2, 3]), (weights.view(), gradient.view()));

    let (solo, joint) = (problem.settings(), Options { threads: Threads::new(THREADS)?, ..problem.options });
    let solutions = solve_batch(solver, &views, &joint);
    let steps = step_batch(solver, &views, 0.1, Radius::Keep, &joint);
    let alone: Vec<_> = views.iter().map(|&(w, g)| solver.step(w, g, 0.1, Radius::Keep, &solo)).collect();
    require(steps == alone, || "a step in a batch differs from the same step alone".into())?;
    let alone: Vec<_> = alone.into_iter().map(|step| step.map(|step| step.solution)).collect();
    require(solutions == alone, || "a solution in a batch differs from the same solution alone".into())?;
    trial.solve(problem).map(drop)
}

fn threads(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let options = Options { threads: Threads::new(THREADS)?, ..problem.options };
    judge_if(options.threads != Threads::ONE, "there is only one core")?;
    let parallel = trial.subject.solver.solve(problem.weights.view(), problem.gradient.view(), &options)?;
    let (base, other) = (trial.solve(problem)?, trial.certify(problem, parallel)?);
    trial.same_answer(problem, &base, &other, &other.solution.direction)
}

/// The guesses are true singular vectors of the wrong values or number, zeros, and the right ones.
fn warm_start(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let reference = Reference::new(trial.algebra, &problem.weights, problem.options.ties)?;
    let (count, most) = (*reference.multiplicities.end(), shorter(problem.shape()));
    let next = count.min(most - 1);
    let range = problem.pick(0, &[(next, next + 1), (most - 1, most), (0, 1), (0, most), (0, count)]);
    let factor = problem.pick(1, &[1.0, 1.0, 1.0, 0.0, 1e200]);
    let guess = |vectors: &Matrix| times(factor, &columns(vectors, range.0..range.1));
    let start =
        TopSpace { norm: 1.0, left: guess(&reference.svd.left), right: guess(&reference.svd.right), condition: 1.0 };

    let (weights, gradient) = (problem.weights.view(), problem.gradient.view());
    let warm = trial.subject.solver.solve_from(weights, gradient, &problem.settings(), Some(&start))?;
    let (base, other) = (trial.solve(problem)?, trial.certify(problem, warm)?);
    trial.same_answer(problem, &base, &other, &other.solution.direction)
}
