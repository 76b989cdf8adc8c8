//! Values that come from outside the solvers: an SDP solver's optima, and examples worked by hand.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use spectral_sphere::{
    Accuracy, Matrix, Multiplier, Options, Radius, Route, Status, Threads, TieRule, Ties, tolerance,
};
use spectral_sphere_verify::inputs::Random;

use crate::{backends, distance, matrix, settings};

#[test]
fn the_optima_of_a_general_sdp_solver_are_reached() {
    let lines: Vec<_> = include_str!("data/optima.txt").lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines.len(), 30);
    for line in lines {
        let numbers: Vec<f64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let (rows, columns) = (numbers[0] as usize, numbers[1] as usize);
        let [weights, gradient] = [4, 4 + rows * columns]
            .map(|first| Matrix::from_fn(rows, columns, |i, j| numbers[first + i * columns + j]));
        for (backend, options) in settings() {
            let solution = backend.certified(&weights, &gradient, &options);
            let allowed = tolerance::residuals(options.accuracy, solution.multiplicity, rows.min(columns));
            assert_eq!(solution.multiplicity, numbers[2] as usize);
            assert_relative_eq!(solution.objective, numbers[3], max_relative = 1e-6 + allowed.gap);
        }
    }
}

/// At a smooth optimum λ and Φ are known to the square root of the gap.
fn closeness(options: &Options) -> f64 {
    10.0 * tolerance::residuals(options.accuracy, 1, 2).gap.sqrt()
}

#[test]
fn a_multiplier_far_from_zero_is_found() {
    for (backend, options) in settings() {
        let solution = backend.certified(&Matrix::diagonal(&[1.0, 0.5]), &matrix(&[[-3.0, 1.0], [1.0, 1.0]]), &options);
        assert_abs_diff_eq!(solution.multiplier.scalar().unwrap(), 4.0, epsilon = closeness(&options));
    }
}

#[test]
fn where_h_has_no_root_the_direction_has_a_fractional_singular_value() {
    for (backend, options) in settings() {
        let solution = backend.certified(&Matrix::diagonal(&[1.0, 0.5]), &matrix(&[[0.0, 1.0], [1.0, 2.0]]), &options);
        assert_abs_diff_eq!(solution.multiplier.scalar().unwrap(), 0.5, epsilon = closeness(&options));
        assert!(distance(&solution.direction, &matrix(&[[0.0, 0.5], [0.5, 0.75]])) < closeness(&options));
    }
}

#[test]
fn top_vectors_orthogonal_to_the_ones_vector_are_found() {
    for (backend, options) in settings() {
        let top = backend.solver.top_vectors(matrix(&[[0.5, -0.5], [-0.5, 0.5]]).view(), &options).unwrap();
        assert_abs_diff_eq!(top.norm, 1.0, epsilon = tolerance::radius_error(options.accuracy));
        assert_eq!(top.multiplicity(), 1);
    }
}

#[test]
fn a_close_second_singular_value_does_not_tilt_the_tangent_space() {
    for (backend, options) in settings() {
        let solution =
            backend.certified(&Matrix::diagonal(&[1.0, 0.95]), &matrix(&[[2.0, 1.0], [-1.0, 3.0]]), &options);
        assert!(solution.direction[(0, 0)].abs() <= tolerance::residuals(options.accuracy, 1, 2).tangent_error);
    }
}

#[test]
fn ten_steps_stay_at_the_radius() {
    for (backend, options) in settings() {
        let mut random = Random::new(backend.oracle, 1);
        let mut weights = random.gaussian(8, 5);
        for _ in 0..10 {
            let gradient = random.gaussian(8, 5);
            weights = backend
                .solver
                .step(weights.view(), gradient.view(), 0.3, Radius::Fixed(2.0), &options)
                .unwrap()
                .weights;
            let norm = backend.oracle.singular_values(weights.view()).unwrap()[0];
            assert_relative_eq!(norm, 2.0, max_relative = tolerance::radius_error(options.accuracy));
        }
    }
}

#[test]
fn zero_normal_and_scalar_gradients_are_stationary() {
    let weights = Matrix::diagonal(&[1.0, 0.5]);
    let cases = [
        (weights.clone(), Matrix::zeros(2, 2), 0.0),
        (weights, Matrix::diagonal(&[3.0, 0.0]), -3.0),
        (matrix(&[[-2.0]]), matrix(&[[5.0]]), 5.0),
    ];
    for (backend, options) in settings() {
        for (weights, gradient, multiplier) in &cases {
            let solution = backend.certified(weights, gradient, &options);
            assert_eq!((solution.status, solution.direction.view().max_abs()), (Status::Stationary, 0.0));
            assert_eq!(solution.residuals.gap, 0.0);
            assert_abs_diff_eq!(solution.multiplier.scalar().unwrap(), multiplier, epsilon = 1e-14);
        }
    }
}

#[test]
fn a_tie_where_blind_smoothing_stalls_is_certified() {
    let gradient =
        matrix(&[[0.0, -1.0, -1.0, -2.0], [1.0, 0.0, -1.0, 2.0], [1.0, 1.0, 0.0, 2.0], [-2.0, 2.0, 0.0, -2.0]]);
    for (backend, options) in settings() {
        assert_eq!(backend.certified(&Matrix::diagonal(&[1.0, 1.0, 1.0, 0.5]), &gradient, &options).multiplicity, 3);
    }
}

#[test]
fn a_long_flat_tail_just_under_the_smoothing_is_certified() {
    let mut values = vec![8e-6; 200];
    values[0] = 1.0;
    for (backend, options) in settings().filter(|(_, options)| options.accuracy == Accuracy::Fast) {
        backend.certified(&Random::new(backend.oracle, 2).gaussian(200, 200), &Matrix::diagonal(&values), &options);
    }
}

#[test]
fn all_ones_matrices_have_the_right_norm_and_polar_factor() {
    for backend in backends() {
        for (rows, columns) in (1..=30).flat_map(|rows| (1..=30).map(move |columns| (rows, columns))) {
            let (ones, norm) = (Matrix::from_fn(rows, columns, |_, _| 1.0), ((rows * columns) as f64).sqrt());
            let top = backend.solver.top_vectors(ones.view(), &Options::default()).unwrap();
            assert_relative_eq!(top.norm, norm, max_relative = 1e-12);
            let polar = backend.solver.msign(ones.view(), Threads::ONE).unwrap();
            let error = distance(&polar, &ones.view().map(|one| one / norm));
            assert!(error < 1e-12, "{} at {rows}×{columns}: {error:e}", backend.solver.name());
        }
    }
}

#[test]
fn orthogonal_weights_take_the_closed_form() {
    for (backend, options) in settings() {
        let mut random = Random::new(backend.oracle, 3);
        let solution = backend.certified(&random.frame(30, 12).unwrap(), &random.gaussian(30, 12), &options);
        assert_eq!((solution.multiplicity, solution.work.route), (12, Route::ClosedForm));
        assert_eq!(solution.multiplier, Multiplier::None);
    }
}

#[test]
fn the_diagonal_rule_drifts_at_first_order_and_the_symmetric_rule_at_second() {
    for backend in backends() {
        let mut random = Random::new(backend.oracle, 4);
        let (weights, gradient) = (random.tied(9, 6, 3).unwrap(), random.gaussian(9, 6));
        for (rule, order) in [(TieRule::Diagonal, 1.0), (TieRule::Symmetric, 2.0)] {
            let options = Options { ties: Ties { rule, ..Ties::default() }, ..Options::default() };
            let drift = |rate| {
                backend.solver.step(weights.view(), gradient.view(), rate, Radius::Keep, &options).unwrap().drift
            };
            assert_abs_diff_eq!((drift(1e-3) / drift(1e-4)).log10(), order, epsilon = 0.05);
        }
    }
}
