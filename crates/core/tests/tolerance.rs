//! The solvers and the suite read one table, so only this test would notice a promise being loosened.

use spectral_sphere::Accuracy::{Exact, Fast};
use spectral_sphere::{Residuals, tolerance};

#[test]
fn the_promises_are_those_of_the_manual() {
    for (multiplicity, gap) in [(1, 1e-12), (2, 1e-7), (32, 1e-7), (33, 1e-5), (99, 1e-5), (100, 1e-7)] {
        let promised = |accuracy| tolerance::residuals(accuracy, multiplicity, 100);
        assert_eq!(promised(Exact), Residuals { tangent_error: 1e-12, norm_excess: 1e-12, gap });
        assert_eq!(promised(Fast), Residuals { tangent_error: 1e-5, norm_excess: 1e-3, gap: 1e-3 });
    }
    assert_eq!([Exact, Fast].map(tolerance::radius_error), [1e-12, 1e-6]);
}

#[test]
fn what_counts_as_zero_is_at_rounding_level() {
    assert_eq!(tolerance::rank((9, 7)), 9.0 * f64::EPSILON);
    assert_eq!(tolerance::stationary((9, 7), 3.0), 40.0 * f64::EPSILON);
    assert_eq!(tolerance::stationary((9, 7), 1e12), tolerance::stationary((9, 7), 1.0 / tolerance::TIE));
}
