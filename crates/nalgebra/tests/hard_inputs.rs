//! Inputs that reach this backend's own limits: long sums and the iterative Newton solve.

use approx::assert_relative_eq;
use nalgebra::DMatrix;
use spectral_sphere::{Options, Route, Status, TieRule, Ties};
use spectral_sphere_nalgebra::{solve, top_vectors};

#[test]
fn a_million_equal_entries_do_not_add_up_rounding_errors() {
    let (length, options) = (1_000_000, Options::default());
    for (rows, columns) in [(length, 1), (2, length / 2)] {
        let weights = DMatrix::from_element(rows, columns, 0.1);
        assert_relative_eq!(top_vectors(&weights, &options).unwrap().norm, 100.0, max_relative = 1e-13);

        // The alternating part is tangent and has rank one, so it is the direction.
        let gradient = DMatrix::from_fn(rows, columns, |i, _| if i % 2 == 0 { 0.3 } else { -0.3 });
        let solution = solve(&weights, &gradient, &options).unwrap();
        assert_eq!(solution.status, Status::Optimal, "{:?}", solution.residuals);
        assert_relative_eq!(solution.objective, 300.0, max_relative = 1e-12);
    }
}

#[test]
fn a_wide_tie_with_a_low_rank_gradient_is_certified() {
    let wave =
        |rows, columns| DMatrix::from_fn(rows, columns, |i, j| ((i * i + 3 * i * j + 7 * j * j + 1) as f64).sin());
    let gradient = wave(60, 4) * wave(4, 50);
    for (rule, tied) in [(TieRule::Symmetric, 14), (TieRule::Symmetric, 40), (TieRule::Diagonal, 50)] {
        let weights = DMatrix::from_partial_diagonal(60, 50, &vec![1.0; tied]);
        let options = Options { ties: Ties { rule, ..Ties::default() }, ..Options::default() };
        let solution = solve(&weights, &gradient, &options).unwrap();
        assert_eq!((solution.status, solution.work.route), (Status::Optimal, Route::Smoothed), "{rule} {tied}");
        assert_eq!(solution.multiplicity, tied);
    }
}
