//! What a run found.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use spectral_sphere::Route;

use super::Replay;
use crate::{Judgement, Measure, Property, Subject, Verdict};

/// The first case of a property that failed, after shrinking.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Failure {
    /// The number of the case in the whole run, from 0.
    pub index: u64,
    /// The quantity, its value and its bound.
    pub message: String,
    /// The smallest failing input that was found; `None` if the oracle could not build one.
    #[serde(skip)]
    pub replay: Option<Replay>,
}

/// One property on one subject.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    /// The name of the property.
    #[serde(rename = "name")]
    pub property: &'static str,
    /// The name of the subject.
    pub backend: String,
    /// The cases run, the failed and the unjudged included.
    pub cases: u64,
    /// How many failed.
    pub failed: u64,
    /// How many the property could not judge, by reason.
    pub unjudged: BTreeMap<&'static str, u64>,
    /// The measure with the largest ratio; `None` if every check was a yes or no.
    pub worst: Option<Measure>,
    /// How many solves each route answered.
    pub routes: BTreeMap<Route, u64>,
    /// How often each route was tried, failed its own check, and gave way to another.
    pub abandoned: BTreeMap<Route, u64>,
    /// The first failure.
    pub failure: Option<Failure>,
}

impl Outcome {
    pub(super) fn new(property: &Property, subject: Subject<'_>) -> Self {
        Self {
            property: property.name,
            backend: subject.name().into(),
            cases: 0,
            failed: 0,
            unjudged: BTreeMap::new(),
            worst: None,
            routes: BTreeMap::new(),
            abandoned: BTreeMap::new(),
            failure: None,
        }
    }

    /// Adds one case, and returns its message if it failed.
    pub(super) fn count(&mut self, judgement: Judgement) -> Option<String> {
        self.cases += 1;
        self.worst = self.worst.into_iter().chain(judgement.worst).reduce(Measure::worse);
        for work in judgement.works {
            *self.routes.entry(work.route).or_default() += 1;
            work.abandoned.into_iter().for_each(|route| *self.abandoned.entry(route).or_default() += 1);
        }
        match judgement.verdict {
            Verdict::Passed => {}
            Verdict::Unjudged(reason) => *self.unjudged.entry(reason).or_default() += 1,
            Verdict::Failed(message) => {
                self.failed += 1;
                return Some(message);
            }
        }
        None
    }

    /// Whether no case failed.
    pub fn passed(&self) -> bool {
        self.failed == 0
    }

    /// The number of cases that the property could not judge.
    pub fn unjudged_cases(&self) -> u64 {
        self.unjudged.values().sum()
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { property, backend, cases, failed, .. } = self;
        write!(f, "{property} on {backend}: {cases} cases, {failed} failed, {} unjudged", self.unjudged_cases())?;
        if let Some(worst) = self.worst {
            write!(f, ", worst ratio {:.2e} ({})", worst.ratio(), worst.quantity)?;
        }
        if let Some(Failure { index, message, replay }) = &self.failure {
            write!(f, "\n  case {index}: {message}")?;
            replay.iter().try_for_each(|replay| write!(f, "\n  shrunk to: {}", replay.recipe))?;
        }
        Ok(())
    }
}

/// A whole run on one subject. It prints as one line for each property.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The seed that repeats the run.
    pub seed: u64,
    /// One for each property.
    pub outcomes: Vec<Outcome>,
}

impl Report {
    /// Whether no case of any property failed.
    pub fn passed(&self) -> bool {
        self.outcomes.iter().all(Outcome::passed)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {}", self.seed)?;
        self.outcomes.iter().try_for_each(|outcome| write!(f, "\n{outcome}"))
    }
}
