//! The figures of `check` against their definitions, and the fairness of its verdicts.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use spectral_sphere::{Accuracy, Matrix, Options, Oracle, Solver, Sphere, Threads};
use spectral_sphere_audit::{Check, Judge, Part, Profile, Verdict};
use spectral_sphere_faer::{Faer, FaerOracle};

const SHAPES: [(usize, usize); 7] = [(1, 1), (1, 5), (2, 2), (9, 4), (4, 9), (30, 30), (70, 40)];

fn oracle() -> FaerOracle {
    FaerOracle::new(Threads::ONE)
}

fn check_with(options: Options, weights: &Matrix, gradient: &Matrix, direction: &Matrix) -> Check {
    Judge { solver: &Faer, oracle: &oracle(), options }
        .check(weights.view(), gradient.view(), direction.view())
        .unwrap()
}

fn check(weights: &Matrix, gradient: &Matrix, direction: &Matrix) -> Check {
    check_with(Options::default(), weights, gradient, direction)
}

fn gaussian((rows, columns): (usize, usize), seed: u64) -> Matrix {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, columns, |_, _| random.sample(StandardNormal))
}

fn times(matrix: &Matrix, factor: f64) -> Matrix {
    matrix.view().map(|entry| factor * entry)
}

fn optimum(weights: &Matrix, gradient: &Matrix) -> Matrix {
    Faer.solve(weights.view(), gradient.view(), &Options::default()).unwrap().direction
}

/// `matrix` with each singular value σᵢ replaced by `value(i, σᵢ)`.
fn with_values(matrix: &Matrix, value: impl Fn(usize, f64) -> f64) -> Matrix {
    let svd = oracle().svd(matrix.view()).unwrap();
    let left = Matrix::from_fn(matrix.rows(), svd.values.len(), |i, j| svd.left[(i, j)] * value(j, svd.values[j]));
    oracle().product(left.view(), svd.right.view().transposed())
}

fn normal(weights: &Matrix) -> Matrix {
    with_values(weights, |index, _| f64::from(index == 0))
}

/// The three figures as they are defined, with a singular value decomposition for each step.
fn by_definition(weights: &Matrix, gradient: &Matrix, direction: &Matrix) -> [f64; 3] {
    let norm = |matrix: &Matrix| oracle().singular_values(matrix.view()).unwrap()[0];
    let (normal, clipped) = (normal(weights), with_values(direction, |_, value| value.min(1.0)));
    let h = clipped.view().dot(normal.view());
    let tangent = clipped.view().zip_with(normal.view(), |entry, normal| entry - h * normal);
    let objective = gradient.view().dot(tangent.view()) / norm(&tangent).max(1.0);
    let best = gradient.view().dot(optimum(weights, gradient).view());
    [direction.view().dot(normal.view()).abs(), (norm(direction) - 1.0).max(0.0), 1.0 - objective / best]
}

fn verdicts(check: &Check) -> Vec<Verdict> {
    check.rulings.iter().map(|ruling| ruling.verdict).collect()
}

#[test]
fn the_figures_equal_their_definitions() {
    for (seed, shape) in (0..).zip(SHAPES).skip(1) {
        let (weights, noise) = (gaussian(shape, seed), gaussian(shape, seed + 200));
        let full = gaussian(shape, seed + 100);
        for gradient in [with_values(&full, |index, value| if index < 2 { value } else { 0.0 }), full] {
            let muon = Faer.msign(gradient.view(), Threads::ONE).unwrap();
            for size in [1e-6, 1e-2, 0.3] {
                for length in [0.7, 1.0] {
                    let near = optimum(&weights, &gradient).view().zip_with(noise.view(), |a, b| length * a + size * b);
                    let result = check(&weights, &gradient, &near);
                    for (figures, direction) in [(result.figures, &near), (result.muon, &muon)] {
                        let found = [figures.tangent_error, figures.norm_excess, figures.shortfall];
                        for (found, expected) in found.into_iter().zip(by_definition(&weights, &gradient, direction)) {
                            assert!((found - expected).abs() < 1e-11, "{shape:?}: {found} is not {expected}");
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn our_answers_pass_their_profiles_at_any_scale_tie_and_sphere() {
    for (seed, shape) in (0..).zip(SHAPES) {
        let simple = gaussian(shape, seed);
        let tied = with_values(&simple, |index, _| if index < 2 { 1.0 } else { 0.5 });
        for weights in [with_values(&simple, |_, _| 1.0), tied, times(&simple, 1e-300), simple] {
            for (scale, sphere) in [(0.0, Sphere::Spectral), (1e-300, Sphere::Spectral), (1e300, Sphere::Frobenius)] {
                let gradient = times(&gaussian(shape, seed + 100), scale);
                for (accuracy, profile) in [(Accuracy::Exact, Profile::Exact), (Accuracy::Fast, Profile::Fast)] {
                    let options = Options { accuracy, sphere, ..Options::default() };
                    let direction = Faer.solve(weights.view(), gradient.view(), &options).unwrap().direction;
                    let result = check_with(options, &weights, &gradient, &direction);
                    assert!(result.profiles_passed.contains(&profile), "{profile}, {scale:e}: {result:#?}");
                }
            }
        }
    }
}

#[test]
fn a_clearly_wrong_direction_fails_every_profile_however_hard_the_input() {
    let shape = (70, 40);
    let steep = with_values(&gaussian(shape, 1), |index, _| 0.5f64.powi(index as i32));
    let crowded = with_values(&gaussian(shape, 2), |index, _| 1.0 - 1e-4 * index as f64);
    let orthogonal = with_values(&crowded, |_, _| 1.0);
    for weights in [gaussian(shape, 3), crowded, orthogonal] {
        for gradient in [&gaussian(shape, 4), &steep] {
            let right = optimum(&weights, gradient);
            let mut with_nan = right.clone();
            with_nan[(3, 3)] = f64::NAN;
            let scalings = [0.0, 1e-300, 0.1, -1.0, 2.0, 1e300].map(|factor| times(&right, factor));
            let others = [with_nan, with_values(&weights, |_, _| 1.0), with_values(&gaussian(shape, 5), |_, _| 1.0)];
            for (index, wrong) in scalings.iter().chain(&others).enumerate() {
                assert_eq!(verdicts(&check(&weights, gradient, wrong)), [Verdict::Fail; 5], "direction {index}");
            }
        }
    }
}

#[test]
fn a_large_tangent_error_fails_although_the_gradient_is_ill_conditioned() {
    let weights = gaussian((70, 40), 0);
    let gradient = with_values(&gaussian((70, 40), 1), |index, _| f64::from(index < 3));
    let pushed = optimum(&weights, &gradient).view().zip_with(normal(&weights).view(), |a, b| a + 0.4 * b);
    assert!(check(&weights, &gradient, &pushed).ruling(Profile::Coarse).failed.contains(&Part::TangentError));
}

#[test]
fn a_zero_gradient_allows_only_a_zero_direction() {
    let (weights, zero) = (Matrix::diagonal(&[1.0, 0.5]), Matrix::zeros(2, 2));
    assert_eq!(verdicts(&check(&weights, &zero, &zero)), [Verdict::Pass; 5]);
    assert_eq!(verdicts(&check(&weights, &zero, &Matrix::diagonal(&[0.0, 1.0]))), [Verdict::Fail; 5]);
}

#[test]
fn values_too_weak_for_a_polynomial_leave_the_shortfall_undecided() {
    let weights = Matrix::diagonal(&[[1.0].as_slice(), &[0.5; 20]].concat());
    let gradient = Matrix::diagonal(&[[0.0, 1.0].as_slice(), &[2e-3; 19]].concat());
    let lifted = |share| Matrix::diagonal(&[[0.0, 1.0].as_slice(), &[share; 19]].concat());
    let result = check(&weights, &gradient, &lifted(0.5));
    assert_eq!(
        verdicts(&result),
        [Verdict::Fail, Verdict::Fail, Verdict::Undecided, Verdict::Undecided, Verdict::Pass]
    );
    assert!(result.ruling(Profile::Bf16).reasons[0].contains("too small for a polynomial"));
    assert_eq!(check(&weights, &gradient, &times(&lifted(0.5), 0.9)).ruling(Profile::Bf16).verdict, Verdict::Fail);
}

#[test]
fn a_tangent_error_is_undecided_only_where_the_top_values_are_close() {
    let gradient = Matrix::diagonal(&[1.0, -1.0]);
    // Tangent to the pair (1, 1)/√2, but not to (1, 0).
    let verdict = |second| check(&Matrix::diagonal(&[1.0, second]), &gradient, &gradient).ruling(Profile::Bf16).verdict;
    assert_eq!(
        [1.0, 0.99998, 0.99, 0.5].map(verdict),
        [Verdict::Undecided, Verdict::Undecided, Verdict::Fail, Verdict::Fail]
    );
}

#[test]
fn every_revealing_input_but_the_zero_gradient_fails_plain_muon() {
    let judge = Judge { solver: &Faer, oracle: &oracle(), options: Options::default() };
    for case in (0..20).flat_map(|seed| judge.cases(seed).unwrap()) {
        let muon = Faer.msign(case.gradient.view(), Threads::ONE).unwrap();
        let expected = if case.name.starts_with("zero") { Verdict::Pass } else { Verdict::Fail };
        assert_eq!(verdicts(&check(&case.weights, &case.gradient, &muon)), [expected; 5], "{}", case.name);
    }
}
