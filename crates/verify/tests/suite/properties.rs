//! Every property on both backends: the run of `sphere verify`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use spectral_sphere::{Route, Threads};
use spectral_sphere_verify::{Outcome, Report, Suite};

use crate::backends;

static REPORTS: LazyLock<[Report; 2]> =
    LazyLock::new(|| backends().map(|backend| Suite::default().run(backend.subject)));

#[test]
fn every_property_holds_on_faer() {
    assert!(REPORTS[0].passed(), "{}", REPORTS[0]);
}

#[test]
fn every_property_holds_on_nalgebra() {
    assert!(REPORTS[1].passed(), "{}", REPORTS[1]);
}

#[test]
fn every_property_judges_at_least_half_of_its_cases() {
    for outcome in REPORTS.iter().flat_map(|report| &report.outcomes) {
        let needs_more_cores = outcome.property == "threads" && Threads::all() == Threads::ONE;
        assert!(needs_more_cores || (outcome.cases > 0 && 2 * outcome.unjudged_cases() <= outcome.cases), "{outcome}");
    }
}

fn routes<'a, Counts>(report: &'a Report, counts: impl Fn(&'a Outcome) -> Counts) -> BTreeSet<Route>
where
    Counts: Iterator<Item = &'a Route>,
{
    report.outcomes.iter().flat_map(counts).copied().collect()
}

#[test]
fn the_generators_reach_every_route_and_fallback() {
    let all: BTreeSet<_> = Route::ALL.iter().copied().collect();
    let one_factorisation = BTreeSet::from([Route::OneGram, Route::OneSvd]);
    assert_eq!(routes(&REPORTS[0], |outcome| outcome.routes.keys()), all);
    assert_eq!(routes(&REPORTS[1], |outcome| outcome.routes.keys()), &all - &one_factorisation);
    // No known input fails the check of `one_gram`, so a test in the faer crate forces that fallback.
    let abandoned = routes(&REPORTS[0], |outcome| outcome.abandoned.keys());
    assert!(abandoned.contains(&Route::OneSvd), "{abandoned:?}");
}
