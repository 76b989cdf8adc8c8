//! Whole solves from a cold start: simple, tied, on the Frobenius sphere, and as published.

use criterion::Criterion;
use spectral_sphere::{Accuracy, Method, Options, Published, Sphere};

use crate::inputs::{Problem, SOLVERS, Shape, Spectrum, bench_solve, random, shapes};

pub fn add(criterion: &mut Criterion) {
    for solver in SOLVERS {
        let name = solver.name();
        for spectrum in Spectrum::ALL {
            for &accuracy in Accuracy::ALL {
                for shape in shapes(solver) {
                    let options = Options { accuracy, ..Options::default() };
                    let make = || Problem::new(shape, spectrum, 0);
                    bench_solve(
                        criterion,
                        [&"solve", &format!("{name}-{accuracy}-{spectrum:?}"), &shape],
                        solver,
                        options,
                        make,
                    );
                }
            }
            // A smaller shape for nalgebra keeps the default run short.
            let (shape, counts) =
                if name == "faer" { (Shape(512, 256), [1, 4, 100, 256]) } else { (Shape(64, 32), [1, 4, 12, 32]) };
            for k in counts {
                let make = || Problem {
                    weights: random(0).tied(shape.0, shape.1, k).unwrap(),
                    gradient: spectrum.matrix(shape, 1),
                };
                bench_solve(
                    criterion,
                    [&"ties", &format!("{name}-{spectrum:?}-{shape}"), &k],
                    solver,
                    Options::default(),
                    make,
                );
            }
        }

        let frobenius = Options { sphere: Sphere::Frobenius, ..Options::default() };
        let published = Options { method: Method::Published(Published::default()), ..Options::default() };
        for (group, options) in [("frobenius", frobenius), ("published", published)] {
            for shape in [Shape(100, 50), Shape(512, 256)] {
                bench_solve(criterion, [&group, &name, &shape], solver, options, || {
                    Problem::new(shape, Spectrum::Gaussian, 0)
                });
            }
        }
    }
}
