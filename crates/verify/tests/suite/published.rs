//! Inputs on which the published iteration fails, and says so.

use spectral_sphere::{Matrix, Method, Options, Published, Solution, Status, Update};
use spectral_sphere_verify::certify;
use spectral_sphere_verify::inputs::Random;

use crate::{Backend, backends, matrix};

fn run(backend: Backend, weights: &Matrix, gradient: &Matrix, settings: Published) -> Solution {
    let options = Options { method: Method::Published(settings), ..Options::default() };
    let solution = backend.solver.solve(weights.view(), gradient.view(), &options).unwrap();
    let certificate = certify(backend.oracle, weights.view(), gradient.view(), &options, &solution).unwrap();
    assert_eq!(certificate.passes(), solution.status.is_certified(), "{certificate}");
    solution
}

#[test]
fn it_fails_where_h_has_no_root() {
    let (weights, gradient) = (Matrix::diagonal(&[1.0, 0.5]), matrix(&[[0.0, 1.0], [1.0, 2.0]]));
    for backend in backends() {
        for &update in Update::ALL {
            let solution = run(backend, &weights, &gradient, Published { update, ..Published::default() });
            assert_eq!(solution.status, Status::NotConverged);
            assert!(solution.residuals.tangent_error > 0.1, "{:?}", solution.residuals);
        }
    }
}

#[test]
fn it_fails_on_a_low_rank_gradient_that_the_certified_method_solves() {
    for backend in backends() {
        let mut random = Random::new(backend.oracle, 0);
        let (weights, gradient) = (random.gaussian(100, 50), random.low_rank(100, 50, 5));
        let solution = run(backend, &weights, &gradient, Published { iterations: 10, ..Published::default() });
        assert_eq!((solution.status, solution.history.len()), (Status::NotConverged, 10));
        assert!(solution.residuals.tangent_error > 0.1, "{:?}", solution.residuals);
        backend.certified(&weights, &gradient, &Options::default());
    }
}

#[test]
fn its_tangent_error_falls_steadily_in_the_articles_example() {
    for backend in backends() {
        let mut random = Random::new(backend.oracle, 0);
        let solution = run(backend, &random.gaussian(100, 50), &random.gaussian(100, 50), Published::default());
        assert_eq!(solution.status, Status::Optimal);
        let errors: Vec<_> = solution.history.iter().map(|iterate| iterate.tangent_error.abs()).collect();
        assert!(errors.len() > 3 && errors.is_sorted_by(|a, b| a > b), "{errors:?}");
    }
}
