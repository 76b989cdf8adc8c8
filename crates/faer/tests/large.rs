//! The paths that only matrices past 128 columns take: Lanczos, warm starts and threads.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use spectral_sphere::{Accuracy, Matrix, Options, Oracle, Route, Solver, Status, Threads, Ties, TopSpace, tolerance};
use spectral_sphere_faer::{Faer, FaerOracle};

const ROWS: usize = 603;
const COLUMNS: usize = 141;

fn oracle() -> FaerOracle {
    FaerOracle::new(Threads::ONE)
}

fn scattered(rows: usize, columns: usize, salt: f64) -> Matrix {
    Matrix::from_fn(rows, columns, |i, j| ((i * columns + j) as f64 * salt).sin() * 1e4 % 1.0)
}

/// A matrix with the singular values `value(0)`, `value(1)`, …, and its left and right vectors.
fn with_values(salt: f64, value: impl Fn(usize) -> f64) -> [Matrix; 3] {
    let [left, right] =
        [ROWS, COLUMNS].map(|rows| oracle().frame(scattered(rows, COLUMNS, salt + rows as f64).view()).unwrap());
    let scaled = Matrix::from_fn(ROWS, COLUMNS, |i, j| left[(i, j)] * value(j));
    [oracle().product(scaled.view(), right.view().transposed()), left, right]
}

fn column(matrix: &Matrix, j: usize) -> Matrix {
    Matrix::from_fn(matrix.rows(), 1, |i, _| matrix[(i, j)])
}

#[test]
fn a_tie_is_found_exactly_when_the_gap_is_within_the_tolerance() {
    for (gap, multiplicity) in [(0.0, 2), (0.9e-5, 2), (1.1e-5, 1), (1e-2, 1)] {
        let [weights, ..] = with_values(1.1, |i| if i < 2 { 1.0 - gap * i as f64 } else { 0.5 / i as f64 });
        let top = Faer.top_vectors(weights.view(), &Options::default()).unwrap();
        assert_eq!(top.multiplicity(), multiplicity, "gap {gap}");
        assert_relative_eq!(top.norm, 1.0, max_relative = 1e-13);
        let expected = if multiplicity == 1 { 1.0 / gap } else { 1.0 / 0.75 };
        assert_relative_eq!(top.condition, expected, max_relative = 0.2);
    }
}

#[test]
fn the_spread_applies_only_when_every_value_is_within_it() {
    let options = Options { ties: Ties { spread: tolerance::BF16_SPREAD, ..Ties::default() }, ..Options::default() };
    for (last, multiplicity) in [(0.991, COLUMNS), (0.989, 1)] {
        let value = |i| {
            if i == 0 {
                1.0
            } else if i + 1 < COLUMNS {
                0.995 - 1e-5 * i as f64
            } else {
                last
            }
        };
        let [weights, ..] = with_values(1.1, value);
        assert_eq!(Faer.top_vectors(weights.view(), &options).unwrap().multiplicity(), multiplicity);
    }
}

#[test]
fn a_wrong_warm_start_does_not_change_the_answer() {
    let [weights, left, right] = with_values(1.1, |i| 1.0 / (1.0 + 0.1 * i as f64));
    let gradient = scattered(ROWS, COLUMNS, 1.7);
    let cold = Faer.solve(weights.view(), gradient.view(), &Options::default()).unwrap();
    let blend = column(&right, 1).view().zip_with(column(&right, 5).view(), |a, b| a + b);
    let extreme = [0.0, 1e-320, 1e308].map(|entry| Matrix::from_fn(COLUMNS, 1, |_, _| entry));
    for right in [column(&right, 0), column(&right, 1), blend, Matrix::zeros(3, 1)].into_iter().chain(extreme) {
        let start = TopSpace { norm: 7.0, left: column(&left, 1), right, condition: 1.0 };
        let warm = Faer.solve_from(weights.view(), gradient.view(), &Options::default(), Some(&start)).unwrap();
        assert_abs_diff_eq!(warm.direction.view().data(), cold.direction.view().data(), epsilon = 1e-12);
    }
}

#[test]
fn one_factorisation_certifies_any_spectrum_on_any_number_of_threads() {
    let [weights, left, right] = with_values(1.1, |i| 1.0 / (1.0 + 0.1 * i as f64));
    let normal = oracle().product(column(&left, 0).view(), column(&right, 0).view().transposed());
    let spectra: [fn(usize) -> f64; 4] =
        [|_| 1.0, |i| 0.8_f64.powi(i as i32), |i| if i == 0 { 1.0 } else { 8e-6 }, |i| if i < 9 { 1.0 } else { 0.0 }];
    for [gradient, ..] in spectra.map(|value| with_values(1.7, value)) {
        for (accuracy, route) in [(Accuracy::Exact, Route::OneSvd), (Accuracy::Fast, Route::OneGram)] {
            for threads in [Threads::ONE, Threads::all()] {
                let options = Options { accuracy, threads, ..Options::default() };
                let solution = Faer.solve(weights.view(), gradient.view(), &options).unwrap();
                assert_eq!(
                    (solution.status, solution.work.route, solution.work.factorisations),
                    (Status::Optimal, route, 1)
                );

                let (direction, lambda) = (solution.direction.view(), solution.multiplier.scalar().unwrap());
                let shifted = gradient.view().zip_with(normal.view(), |g, normal| g + lambda * normal);
                let dual: f64 = oracle().singular_values(shifted.view()).unwrap().iter().sum();
                let allowed = tolerance::residuals(accuracy, 1, COLUMNS);
                assert_abs_diff_eq!(normal.view().dot(direction), 0.0, epsilon = allowed.tangent_error);
                assert_relative_eq!(gradient.view().dot(direction), dual, max_relative = allowed.gap);
                assert!(oracle().singular_values(direction).unwrap()[0] <= 1.0 + solution.residuals.norm_excess);
                assert!(solution.dual_bound >= dual * (1.0 - 1e-12), "the reported bound is not one");
            }
        }
    }
}

#[test]
fn a_constant_gradient_is_solved_at_every_size() {
    // Its Gram matrix reduces to entries that fall towards underflow, which stalls faer's iteration.
    for size in 2..100 {
        let ones = Matrix::from_fn(size + 3, size, |_, _| 1.0);
        let sign = Faer.msign(ones.view(), Threads::ONE).unwrap();
        let entry = ((size * (size + 3)) as f64).sqrt().recip();
        assert!(sign.view().data().iter().all(|found| (found - entry).abs() < 1e-14), "size {size}");
    }
}
