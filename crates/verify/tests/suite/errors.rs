//! Bad input is a typed error that names its cause, on both backends.

use spectral_sphere::{Error, Input, Matrix, Method, Options, Published, Radius, Threads, Ties};
use spectral_sphere_verify::certify;

use crate::{backends, matrix};

fn good() -> Matrix {
    matrix(&[[1.0, 2.0, 0.0], [0.5, -1.0, 3.0]])
}

fn errors(weights: &Matrix, gradient: &Matrix, options: &Options) -> [Error; 2] {
    backends().map(|backend| backend.solver.solve(weights.view(), gradient.view(), options).unwrap_err())
}

#[test]
fn a_transposed_gradient_is_named() {
    for error in errors(&good(), &good().into_transposed(), &Options::default()) {
        assert!(matches!(error, Error::ShapeMismatch { input: Input::Gradient, found: (3, 2), expected: (2, 3), .. }));
        assert!(error.to_string().contains("transposed"));
    }
}

#[test]
fn empty_and_zero_weights_are_errors() {
    let (empty, options) = (Matrix::zeros(0, 3), Options::default());
    assert_eq!(errors(&empty, &empty, &options), [(); 2].map(|()| Error::Empty(Input::Weights)));
    assert_eq!(errors(&Matrix::zeros(2, 3), &good(), &options), [(); 2].map(|()| Error::Zero(Input::Weights)));
}

#[test]
fn a_non_finite_entry_is_located() {
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut bad = good();
        bad[(1, 2)] = value;
        for (expected, weights, gradient) in [(Input::Weights, &bad, &good()), (Input::Gradient, &good(), &bad)] {
            for error in errors(weights, gradient, &Options::default()) {
                assert!(
                    matches!(error, Error::NonFinite { input, row: 1, column: 2, .. } if input == expected),
                    "{error}"
                );
            }
        }
        for backend in backends() {
            assert!(matches!(backend.solver.msign(bad.view(), Threads::ONE), Err(Error::NonFinite { .. })));
            assert!(backend.oracle.svd(bad.view()).is_err());
        }
    }
}

#[test]
fn invalid_options_are_errors() {
    let tie = |tolerance| Options { ties: Ties { tolerance, ..Ties::default() }, ..Options::default() };
    let published = |settings| Options { method: Method::Published(settings), ..Options::default() };
    let cases = [
        ("tie tolerance", tie(-1e-3)),
        ("tie tolerance", tie(f64::NAN)),
        ("iteration count", published(Published { iterations: 0, ..Published::default() })),
        ("momentum", published(Published { momentum: 1.0, ..Published::default() })),
        ("starting multiplier", published(Published { start: Some(f64::INFINITY), ..Published::default() })),
    ];
    for (expected, options) in cases {
        for error in errors(&good(), &good(), &options) {
            assert!(matches!(error, Error::Invalid { name, .. } if name == expected), "{error}");
        }
    }
}

#[test]
fn an_invalid_learning_rate_radius_or_basis_is_an_error() {
    let (good, options) = (good(), Options::default());
    for backend in backends() {
        let step = |rate, radius| backend.solver.step(good.view(), good.view(), rate, radius, &options);
        assert!(matches!(step(-0.1, Radius::Keep), Err(Error::Invalid { name: "learning rate", .. })));
        assert!(matches!(step(0.1, Radius::Fixed(0.0)), Err(Error::Invalid { name: "radius", .. })));
        for (left, right) in
            [(matrix(&[[1.0], [1.0]]), matrix(&[[1.0], [0.0], [0.0]])), (matrix(&[[1.0]]), matrix(&[[1.0]]))]
        {
            let result = backend.solver.solve_in_basis(left.view(), right.view(), good.view(), &options);
            assert!(matches!(result, Err(Error::Invalid { name: "basis", .. })));
        }
    }
}

#[test]
fn an_objective_beyond_the_float_range_is_an_error() {
    let gradient = Matrix::diagonal(&[0.0, f64::MAX, f64::MAX]);
    for error in errors(&Matrix::diagonal(&[1.0, 0.5, 0.5]), &gradient, &Options::default()) {
        assert!(matches!(error, Error::OutOfRange(_)), "{error}");
    }
}

#[test]
fn the_certificate_refuses_a_malformed_solution() {
    let (backend, weights, options) = (backends()[0], good(), Options::default());
    let solution = backend.certified(&weights, &weights, &options);
    let mut malformed = [(); 5].map(|()| solution.clone());
    malformed[0].direction[(0, 0)] = f64::NAN;
    malformed[1].direction = Matrix::zeros(3, 2);
    malformed[2].top = None;
    malformed[3].multiplicity = 2;
    malformed[4].multiplier = spectral_sphere::Multiplier::None;
    for solution in &malformed {
        assert!(certify(backend.oracle, weights.view(), weights.view(), &options, solution).is_err());
    }
}
