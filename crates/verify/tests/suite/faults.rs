//! The checker is checked: each planted fault is caught by the property that claims to cover it.

use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::{Outcome, Property, Subject, Suite};

use crate::faulty::Fault;

/// The fault, the property that catches it, and words from its message.
const CAUGHT: &[(Fault, &str, &str)] = &[
    (Fault::WrongSign, "duality-gap", "duality gap"),
    (Fault::FlippedMultiplier, "duality-gap", "duality gap"),
    (Fault::ProjectAfterMuon, "duality-gap", "duality gap"),
    (Fault::PlainMuon, "tangent", "tangent error"),
    (Fault::ShortDirection, "unit-norm", "norm deficit"),
    (Fault::LongDirection, "unit-norm", "norm excess"),
    (Fault::OneIteration, "planted", "allowance"),
    (Fault::ShortBracket, "planted", "allowance"),
    (Fault::NoMixAtJump, "planted-jump", "allowance"),
    (Fault::ZeroTiedBlock, "planted-tie", "allowance"),
    (Fault::SinglePrecision, "agreement", "allowance"),
    (Fault::PowerIteration, "top-vectors", "allowance"),
    (Fault::MissedTie, "near-ties", "multiplicity"),
    (Fault::DiagonalByDefault, "drift-order", "allowance"),
    (Fault::NoNormalisation, "radius", "allowance"),
    (Fault::SpectralNormOnFrobenius, "radius-frobenius", "allowance"),
    (Fault::ClampedNorm, "scale-gradient", "allowance"),
    (Fault::NanWhenStationary, "stationary", "NaN"),
    (Fault::PanicOnOneRow, "degenerate", "panicked"),
    (Fault::IgnoredLayout, "layout", "allowance"),
    (Fault::TrustedWarmStart, "warm-start", "allowance"),
    (Fault::NoiseInMsign, "msign-known", "polar factor"),
    (Fault::NegatedMsign, "monotone", "fall of h"),
    (Fault::AlwaysConverged, "published-status", "allowance"),
    (Fault::SwappedUpdates, "published-updates", "multiplier of the history"),
    (Fault::NoDualMomentum, "published-stability", "2β + 2"),
    (Fault::NarrowRegion, "momentum-region", "convergence is false in the run"),
    (Fault::AveragedMomentum, "momentum-recurrence", "error in a step"),
    (Fault::RateAlwaysRootBeta, "momentum-rate", "spectral radius"),
    (Fault::UnsortedEigenvectors, "momentum-decoupled", "decoupled run"),
];

fn check(fault: Fault, name: &str) -> Outcome {
    let subject = Subject::new(&fault, &NalgebraOracle).with_dynamics(&fault).with_peer(&Nalgebra);
    Suite { cases: 100, ..Suite::default() }.check(Property::named(name).unwrap(), subject)
}

#[test]
fn each_planted_fault_is_caught_by_its_property() {
    let missed = CAUGHT.iter().filter_map(|&(fault, name, words)| {
        let outcome = check(fault, name);
        let caught = outcome.failure.as_ref().is_some_and(|failure| failure.message.contains(words));
        (!caught).then(|| format!("{fault:?}: {outcome}"))
    });
    assert_eq!(missed.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_same_cases_pass_without_a_fault() {
    for (_, name, _) in CAUGHT {
        let outcome = check(Fault::None, name);
        assert!(outcome.passed(), "{outcome}");
    }
}
