//! Seeds, shards, shrinking and saved cases.

use std::collections::BTreeSet;

use spectral_sphere::Threads;
use spectral_sphere_nalgebra::NalgebraOracle;
use spectral_sphere_verify::inputs::Case;
use spectral_sphere_verify::{Error, Outcome, Property, Replay, Shard, Subject, Suite};

use crate::backends;
use crate::faulty::Fault;

fn check(suite: Suite, name: &str, subject: Subject<'_>) -> Outcome {
    suite.check(Property::named(name).unwrap(), subject)
}

#[test]
fn property_names_are_distinct() {
    assert_eq!(Property::all().map(|property| property.name).collect::<BTreeSet<_>>().len(), Property::all().count());
}

#[test]
fn a_run_depends_on_its_seed_and_not_on_its_threads() {
    let run =
        |seed, threads| check(Suite { cases: 50, seed, threads, ..Suite::default() }, "tangent", backends()[0].subject);
    assert_eq!(run(1, Threads::ONE), run(1, Threads::all()));
    assert_ne!(run(1, Threads::ONE), run(2, Threads::ONE));
}

#[test]
fn the_shards_together_are_the_whole_run() {
    let subject = Subject::new(&Fault::PlainMuon, &NalgebraOracle);
    let run =
        |shard: &str| check(Suite { cases: 50, shard: shard.parse().unwrap(), ..Suite::default() }, "tangent", subject);
    let (whole, parts) = (run("1/1"), ["1/3", "2/3", "3/3"].map(run));
    assert_eq!(parts.each_ref().map(|part| part.cases), [17, 17, 16]);
    assert_eq!(parts.iter().map(|part| part.failed).sum::<u64>(), whole.failed);
    assert!(parts.iter().any(|part| part.worst == whole.worst));
    assert_eq!(parts.iter().filter_map(|part| part.failure.clone()).min_by_key(|failure| failure.index), whole.failure);
    for (route, count) in &whole.routes {
        assert_eq!(parts.iter().filter_map(|part| part.routes.get(route)).sum::<u64>(), *count);
    }
    assert_eq!(run("51/60").cases, 0);
}

#[test]
fn a_shard_counts_from_one() {
    for text in ["0/2", "3/2", "1/0", "1", "a/b", "-1/2"] {
        assert!(matches!(text.parse::<Shard>(), Err(Error::Shard(_))), "{text}");
    }
}

#[test]
fn a_failure_shrinks_names_its_quantity_and_replays_bit_for_bit() {
    let faulty = Subject::new(&Fault::PlainMuon, &NalgebraOracle);
    let failure = check(Suite::default(), "tangent", faulty).failure.unwrap();
    assert!(failure.message.starts_with("the tangent error is ") && failure.message.contains("its allowance is"));

    let replay = failure.replay.unwrap();
    let Case::Problem(problem) = &replay.case else { panic!("the case is for a solver") };
    assert!(problem.weights.rows() * problem.weights.columns() <= 4, "{}", replay.recipe);
    let read = Replay::from_json(&replay.to_json()).unwrap();
    assert_eq!(read, replay);
    assert_eq!(read.run(faulty).unwrap().failure.unwrap().message, failure.message);
    assert!(read.run(backends()[0].subject).unwrap().passed());
}

#[test]
fn version_1_cases_still_replay() {
    for (text, fault) in [
        (include_str!("data/case-1.json"), Fault::WrongSign),
        (include_str!("data/motion-1.json"), Fault::NarrowRegion),
    ] {
        let replay = Replay::from_json(text).unwrap();
        for backend in backends() {
            let outcome = replay.run(backend.subject).unwrap();
            assert!(outcome.passed() && outcome.unjudged.is_empty(), "{outcome}");
        }
        assert!(!replay.run(Subject::new(&fault, &NalgebraOracle).with_dynamics(&fault)).unwrap().passed());
    }
}

#[test]
fn a_later_or_damaged_case_is_refused() {
    let text = include_str!("data/case-1.json");
    assert!(matches!(Replay::from_json(r#"{"version": 2, "other": 1}"#), Err(Error::Version(2))));
    for (from, to) in
        [("[0.0, 0.5]], \"g", "[0.0]], \"g"), ("[[0.0, 1.0], ", "["), ("0.5, 0.5]", "0.5, 1.0]"), ("}}}}", "")]
    {
        assert!(matches!(Replay::from_json(&text.replace(from, to)), Err(Error::Replay(_))), "{from}");
    }
    let mismatched = Replay { property: "momentum-rate".into(), ..Replay::from_json(text).unwrap() };
    assert!(matches!(mismatched.run(backends()[0].subject), Err(Error::Replay(_))));
}

#[test]
fn cases_that_need_a_missing_part_are_counted_as_unjudged() {
    let alone = Subject::new(backends()[0].solver, &NalgebraOracle);
    for name in ["agreement", "momentum-region"] {
        let outcome = check(Suite { cases: 7, ..Suite::default() }, name, alone);
        assert_eq!((outcome.cases, outcome.unjudged_cases()), (7, 7));
    }
}
