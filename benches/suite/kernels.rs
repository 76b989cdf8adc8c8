//! The parts of a solve, the certificate, and a plain SVD for scale.

use criterion::Criterion;
use spectral_sphere::{Matrix, Options, Oracle, Threads};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::NalgebraOracle;
use spectral_sphere_verify::certify;

use crate::inputs::{ORACLE, Problem, SOLVERS, Shape, Spectrum, bench, shapes};

fn singular_values(matrix: &Matrix) -> Vec<f64> {
    ORACLE.singular_values(matrix.view()).unwrap()
}

fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-12, "{found} is not {expected}");
}

pub fn add(criterion: &mut Criterion) {
    let options = Options::default();
    for solver in SOLVERS {
        for shape in shapes(solver) {
            let gaussian = || Spectrum::Gaussian.matrix(shape, 0);
            let msign = |matrix: &Matrix| solver.msign(matrix.view(), Threads::all()).unwrap();
            bench(criterion, [&"msign", &solver.name(), &shape], gaussian, msign, |matrix, sign| {
                assert_close(singular_values(&sign)[0], 1.0);
                assert_close(matrix.view().dot(sign.view()), singular_values(matrix).iter().sum());
            });
            let top = |matrix: &Matrix| solver.top_vectors(matrix.view(), &options).unwrap();
            bench(criterion, [&"top_vectors", &solver.name(), &shape], gaussian, top, |matrix, top| {
                let image = ORACLE.product(matrix.view(), top.right.view());
                assert_close(top.left.view().dot(image.view()), singular_values(matrix)[0]);
            });
        }
    }

    for shape in shapes(&Faer) {
        let svd = |matrix: &Matrix| ORACLE.svd(matrix.view()).unwrap();
        bench(
            criterion,
            [&"thin_svd", &"faer", &shape],
            || Spectrum::Gaussian.matrix(shape, 0),
            svd,
            |matrix, svd| {
                assert_close(svd.values.iter().map(|value| value * value).sum(), matrix.view().dot(matrix.view()));
            },
        );
    }

    let oracles: [(&str, &dyn Oracle); 2] = [("faer", &*ORACLE), ("nalgebra", &NalgebraOracle)];
    for (name, oracle) in oracles {
        for shape in [Shape(8, 8), Shape(100, 50), Shape(256, 256)] {
            let make = || {
                let problem = Problem::new(shape, Spectrum::Gaussian, 0);
                (problem.solve(&Faer, &options), problem)
            };
            bench(
                criterion,
                [&"certificate", &name, &shape],
                make,
                |(solution, problem)| {
                    certify(oracle, problem.weights.view(), problem.gradient.view(), &options, solution).unwrap()
                },
                |_, certificate| assert!(certificate.passes(), "{certificate}"),
            );
        }
    }
}
