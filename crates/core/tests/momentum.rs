//! The momentum formulas where rounding threatens them.

use approx::assert_relative_eq;
use spectral_sphere::momentum::{HeavyBall, Regime, critical_beta};

fn regime(alpha: f64, beta: f64) -> Regime {
    HeavyBall { alpha, beta }.mode(1.0).unwrap().regime
}

#[test]
fn each_regime_is_named() {
    assert_eq!(regime(0.2, 0.1), Regime::Monotone);
    assert_eq!(regime(0.2, critical_beta(0.2)), Regime::Critical);
    assert_eq!(regime(0.2, 0.8), Regime::Oscillating);
    assert_eq!(regime(2.1, 0.1), Regime::Alternating);
    for (alpha, beta) in [(3.0, 0.5), (0.0, 0.5), (-1.0, 0.5), (1.0, 1.0)] {
        assert_eq!(regime(alpha, beta), Regime::Divergent);
    }
}

#[test]
fn the_optimal_rate_keeps_its_digits_at_the_double_roots() {
    for condition in [1.0_f64, 1.0 + 1e-9, 2.0, 25.0, 1e3, 1e7, 1e12, 1e20] {
        let curvatures = [0.3, 0.3 * condition];
        let analysis = HeavyBall::optimal(&curvatures).unwrap().analyse(&curvatures).unwrap();
        assert!(analysis.converges, "condition {condition}");
        assert_relative_eq!(analysis.rate, (condition.sqrt() - 1.0) / (condition.sqrt() + 1.0), epsilon = 1e-14);
    }
}

#[test]
fn the_roots_have_the_sum_and_product_of_the_polynomial() {
    for (alpha, beta) in [(1e-9, 0.5), (0.2, 0.1), (0.2, 0.8), (1.0, 0.0), (2.1, 0.1), (1e9, 0.5), (-2.0, 3.0)] {
        let mode = HeavyBall { alpha, beta }.mode(1.0).unwrap();
        let [larger, smaller] = mode.roots;
        assert_relative_eq!(larger.re + smaller.re, 1.0 + beta - alpha, max_relative = 1e-14);
        assert_relative_eq!(larger.re * smaller.re - larger.im * smaller.im, beta, max_relative = 1e-14);
        assert_relative_eq!(larger.re.hypot(larger.im), mode.rate, max_relative = 1e-14);
        assert_relative_eq!(mode.discriminant, (1.0 + beta - alpha).powi(2) - 4.0 * beta, max_relative = 1e-13);
    }
}

#[test]
fn the_rate_is_below_one_exactly_inside_the_region() {
    for (alpha, beta, inside) in
        [(1e-300, 0.5, true), (3f64.next_down(), 0.5, true), (3.0, 0.5, false), (1.0, 1f64.next_down(), true)]
    {
        let mode = HeavyBall { alpha, beta }.mode(1.0).unwrap();
        assert_eq!((mode.converges, mode.rate < 1.0), (inside, inside));
    }
}

#[test]
fn arguments_outside_the_domain_are_errors() {
    for curvatures in [&[][..], &[0.0], &[1.0, -1.0], &[f64::NAN], &[1e-300, 1e300]] {
        assert!(HeavyBall::optimal(curvatures).is_err(), "{curvatures:?}");
    }
    for (alpha, beta) in [(f64::NAN, 0.5), (1.0, -0.1), (1e200, 0.5)] {
        assert!(HeavyBall { alpha, beta }.mode(1.0).is_err());
    }
}

#[test]
fn only_a_negative_product_has_no_critical_beta() {
    assert_eq!(HeavyBall::completed(Some(1.0), None, &[0.0, 0.25]).unwrap().beta, 1.0);
    assert_eq!(HeavyBall::completed(Some(1.0), None, &[0.25, 1.0]).unwrap().beta, 0.25);
    assert!(HeavyBall::completed(Some(1.0), None, &[-0.25, 1.0]).is_err());
}

#[test]
fn a_given_beta_is_kept_and_gets_its_best_alpha() {
    let pair = HeavyBall::completed(None, Some(0.5), &[1.0, 3.0]).unwrap();
    assert_eq!(pair.beta, 0.5);
    assert_relative_eq!(pair.alpha, 0.75, max_relative = 1e-14);
}
