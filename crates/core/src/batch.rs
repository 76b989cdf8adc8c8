//! Many matrices at once, in parallel.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Options, Radius, Result, Solution, Solver, Step, View};

/// Solves each `(weights, gradient)` pair on `options.threads` threads in all. Each has a result
/// of its own, in order.
pub fn solve_batch(solver: &dyn Solver, problems: &[(View<'_>, View<'_>)], options: &Options) -> Vec<Result<Solution>> {
    let shapes: Vec<_> = problems.iter().map(|(weights, _)| weights.shape()).collect();
    largest_first(&shapes, options, |index, options| solver.solve(problems[index].0, problems[index].1, options))
}

/// Like [`solve_batch`], with a [`Solver::step`] for each pair.
pub fn step_batch(
    solver: &dyn Solver,
    problems: &[(View<'_>, View<'_>)],
    learning_rate: f64,
    radius: Radius,
    options: &Options,
) -> Vec<Result<Step>> {
    let shapes: Vec<_> = problems.iter().map(|(weights, _)| weights.shape()).collect();
    largest_first(&shapes, options, |index, options| {
        solver.step(problems[index].0, problems[index].1, learning_rate, radius, options)
    })
}

/// The multiply-adds in the Gram matrix of this shape. A solve's time is in proportion to it.
pub fn cost((rows, columns): (usize, usize)) -> usize {
    rows.saturating_mul(columns).saturating_mul(rows.min(columns))
}

/// Runs one job for each shape and returns the results in order. The largest start first, so that
/// no thread is left with a long job at the end.
pub(crate) fn largest_first<T: Send>(
    shapes: &[(usize, usize)],
    options: &Options,
    job: impl Fn(usize, &Options) -> T + Sync,
) -> Vec<T> {
    let mut order: Vec<usize> = (0..shapes.len()).collect();
    order.sort_by_key(|&index| Reverse(cost(shapes[index])));
    let each = Options { threads: options.threads.shared_by(shapes.len()), ..*options };
    let next = AtomicUsize::new(0);
    let mut results = options.threads.map(shapes.len(), |_| {
        let index = order[next.fetch_add(1, Ordering::Relaxed)];
        (index, job(index, &each))
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
