//! The claims that the suite checks. Each file holds one group, with the inputs of each claim.

mod agreement;
mod certificate;
mod execution;
mod momentum;
mod optimizer;
mod planted;
mod polar;
mod published;
mod step;
mod symmetry;
mod ties;
mod trial;

use std::panic::{AssertUnwindSafe, catch_unwind};

use spectral_sphere::Work;
use spectral_sphere::momentum::Dynamics;
use trial::{Checked, Stop, Trial};

use crate::inputs::{Case, Family, Motion, Place, Problem};
use crate::{Measure, Subject};

type ProblemCheck = fn(&mut Trial<'_>, &Problem) -> Checked;
type MotionCheck = fn(&mut Trial<'_>, &dyn Dynamics, &Motion) -> Checked;

/// The inputs of a property, and the function that checks one of them.
pub(crate) enum Check {
    Problem(Family, ProblemCheck),
    Motion(&'static [Place], MotionCheck),
}

/// One claim about an implementation.
pub struct Property {
    /// Its name in reports and saved cases.
    pub name: &'static str,
    /// The claim, in one line.
    pub claim: &'static str,
    /// A run of `N` cases gives it `⌈N/cost⌉`. It is 1 except where one case takes very long.
    pub cost: u64,
    pub(crate) check: Check,
}

/// What a property made of one case.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// The claim holds.
    Passed,
    /// The claim says nothing about this case, for this reason.
    Unjudged(&'static str),
    /// The claim is false. The message names the quantity, its value and its bound.
    Failed(String),
}

/// A verdict with its evidence.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// Whether the claim holds.
    pub verdict: Verdict,
    /// The measure with the largest ratio, if the property took any.
    pub worst: Option<Measure>,
    /// What each solve by the subject cost.
    pub works: Vec<Work>,
}

impl Property {
    /// Every property, in the order of a report.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [
            certificate::PROPERTIES,
            planted::PROPERTIES,
            agreement::PROPERTIES,
            step::PROPERTIES,
            ties::PROPERTIES,
            symmetry::PROPERTIES,
            execution::PROPERTIES,
            polar::PROPERTIES,
            published::PROPERTIES,
            momentum::PROPERTIES,
            optimizer::PROPERTIES,
        ]
        .into_iter()
        .flatten()
    }

    /// The property of this name.
    pub fn named(name: &str) -> Result<&'static Self, crate::Error> {
        Self::all().find(|property| property.name == name).ok_or_else(|| crate::Error::UnknownProperty(name.into()))
    }

    /// Checks the claim on one case. A panic in the subject is a failure like any other.
    pub fn judge(&self, subject: Subject<'_>, case: &Case) -> Judgement {
        let mut trial = Trial::new(subject);
        let ended = catch_unwind(AssertUnwindSafe(|| match (&self.check, case) {
            (Check::Problem(_, check), Case::Problem(problem)) => check(&mut trial, problem),
            (Check::Motion(_, check), Case::Motion(motion)) => {
                check(&mut trial, subject.dynamics.ok_or(Stop::Unjudged("the subject has no dynamics"))?, motion)
            }
            _ => Err(Stop::Unjudged("the case is for another kind of property")),
        }));
        let verdict = match (trial.worst.filter(|worst| !worst.passes()), ended) {
            (Some(worst), _) => Verdict::Failed(worst.to_string()),
            (None, Ok(Ok(()))) => Verdict::Passed,
            (None, Ok(Err(Stop::Unjudged(reason)))) => Verdict::Unjudged(reason),
            (None, Ok(Err(Stop::Failed(message)))) => Verdict::Failed(message),
            (None, Err(panic)) => {
                let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Verdict::Failed(format!("panicked: {}", text.unwrap_or("no message")))
            }
        };
        Judgement { verdict, worst: trial.worst, works: trial.works }
    }

    const fn solver(name: &'static str, claim: &'static str, family: Family, check: ProblemCheck) -> Self {
        Self { name, claim, cost: 1, check: Check::Problem(family, check) }
    }

    const fn dynamics(name: &'static str, claim: &'static str, places: &'static [Place], check: MotionCheck) -> Self {
        Self { name, claim, cost: 1, check: Check::Motion(places, check) }
    }

    const fn costing(self, cost: u64) -> Self {
        Self { cost, ..self }
    }
}
