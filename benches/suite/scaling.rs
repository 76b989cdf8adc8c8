//! How time falls with threads, within one matrix and across a batch.

use criterion::Criterion;
use spectral_sphere::{Accuracy, Options, Threads, solve_batch};

use crate::inputs::{Problem, SOLVERS, Shape, Spectrum, bench, bench_solve, shapes};

/// 1, 2, 4, … up to the number of cores.
pub fn thread_counts() -> impl Iterator<Item = Threads> {
    (0..=Threads::all().count().ilog2()).map(|power| Threads::new(1 << power).unwrap())
}

pub fn add(criterion: &mut Criterion) {
    for solver in SOLVERS {
        for &accuracy in Accuracy::ALL {
            let name = format!("{}-{accuracy}", solver.name());
            let options = |threads| Options { accuracy, threads, ..Options::default() };
            // These two are about the smallest that use threads at all.
            for shape in [Shape(200, 200), Shape(8192, 64)].into_iter().chain(shapes(solver).split_off(2)) {
                for threads in thread_counts() {
                    let make = || Problem::new(shape, Spectrum::Gaussian, 0);
                    bench_solve(
                        criterion,
                        [&"threads", &format!("{name}-{shape}"), &threads.count()],
                        solver,
                        options(threads),
                        make,
                    );
                }
            }
            for threads in thread_counts() {
                let options = options(threads);
                bench(
                    criterion,
                    [&"batch_of_32", &name, &threads.count()],
                    || (0..32).map(|seed| Problem::new(Shape(256, 128), Spectrum::Gaussian, seed)).collect::<Vec<_>>(),
                    |problems| {
                        let views: Vec<_> =
                            problems.iter().map(|problem| (problem.weights.view(), problem.gradient.view())).collect();
                        solve_batch(solver, &views, &options)
                    },
                    |problems, solutions| {
                        for (problem, solution) in problems.iter().zip(solutions) {
                            problem.verify(&options, &solution.unwrap());
                        }
                    },
                );
            }
        }
    }
}
