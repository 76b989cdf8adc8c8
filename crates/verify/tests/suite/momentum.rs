//! The momentum article's own numbers.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use spectral_sphere::momentum::{HeavyBall, Quadratic, Regime, RunStatus, State, critical_beta, sweep};
use spectral_sphere::{Error, Threads};

use crate::backends;

const CURVATURES: [f64; 3] = [0.2, 2.0, 5.0];

#[test]
fn the_best_pair_is_five_ninths_and_four_ninths_with_rate_two_thirds() {
    let pair = HeavyBall::optimal(&CURVATURES).unwrap();
    assert_relative_eq!(pair.alpha, 5.0 / 9.0, max_relative = 1e-15);
    assert_relative_eq!(pair.beta, 4.0 / 9.0, max_relative = 1e-15);
    let regimes: Vec<_> = pair.analyse(&CURVATURES).unwrap().modes.iter().map(|mode| mode.regime).collect();
    assert_eq!(regimes, [Regime::Critical, Regime::Oscillating, Regime::Critical]);
    for backend in backends() {
        // A double root is known to the square root of the rounding error.
        let radius = backend.dynamics.spectral_radius(&Quadratic::diagonal(&CURVATURES).unwrap(), pair).unwrap();
        assert_abs_diff_eq!(radius, 2.0 / 3.0, epsilon = 1e-7);
    }
}

#[test]
fn at_the_critical_beta_the_error_goes_like_k_times_r_to_the_k() {
    let (pair, root) = (HeavyBall { alpha: 1.0, beta: critical_beta(0.2) }, 1.0 - 0.2f64.sqrt());
    assert_relative_eq!(pair.beta, root * root, max_relative = 1e-15);
    for backend in backends() {
        let run =
            backend.dynamics.run(&Quadratic::diagonal(&[0.2]).unwrap(), pair, &State::at_rest(&[1.0]), 24).unwrap();
        for k in 0..=24 {
            let expected = (1.0 + (1.0 - root) * k as f64) * root.powi(k as i32);
            assert_relative_eq!(run.positions[(k, 0)], expected, max_relative = 1e-12);
        }
    }
}

#[test]
fn with_momentum_near_one_alpha_lambda_can_approach_four() {
    for backend in backends() {
        let rates = sweep(backend.dynamics, &[3.9, 3.99], &[0.0, 0.99], 8192, Threads::all()).unwrap();
        assert_eq!(rates, sweep(backend.dynamics, &[3.9, 3.99], &[0.0, 0.99], 8192, Threads::ONE).unwrap());
        assert_relative_eq!(rates[(0, 0)], 2.9, max_relative = 1e-12);
        assert!(rates[(1, 0)] < 1.0 && rates[(1, 1)] > 1.0, "{rates:?}");
    }
}

#[test]
fn a_divergent_run_ends_with_a_status_and_finite_numbers() {
    let (quadratic, start) = (Quadratic::diagonal(&CURVATURES).unwrap(), State::at_rest(&[1.0; 3]));
    for backend in backends() {
        for alpha in [1.0, 1e300, -1e300] {
            let pair = HeavyBall { alpha, beta: 0.5 };
            let decoupled = backend.dynamics.run_decoupled(&quadratic, pair, &start, 10_000).unwrap().run;
            for run in [backend.dynamics.run(&quadratic, pair, &start, 10_000).unwrap(), decoupled] {
                assert_eq!(run.status, RunStatus::Diverged);
                assert!(run.positions.view().data().iter().chain(&run.losses).all(|number| number.is_finite()));
            }
        }
    }
}

#[test]
fn a_run_that_is_not_defined_is_an_error() {
    let (quadratic, start) = (Quadratic::diagonal(&[1.0, -1.0]).unwrap(), State::at_rest(&[1.0, 1.0]));
    let pair = HeavyBall { alpha: 0.1, beta: 0.5 };
    for backend in backends() {
        let run = |pair, start: &State, steps| backend.dynamics.run(&quadratic, pair, start, steps);
        assert!(matches!(run(HeavyBall { beta: -0.5, ..pair }, &start, 5), Err(Error::Invalid { name: "beta", .. })));
        assert!(matches!(run(pair, &State::at_rest(&[1.0]), 5), Err(Error::Invalid { name: "starting point", .. })));
        assert!(matches!(run(pair, &start, usize::MAX), Err(Error::Invalid { name: "step count", .. })));
        assert!(backend.dynamics.run_decoupled(&quadratic, pair, &start, 5).is_err());
    }
}
