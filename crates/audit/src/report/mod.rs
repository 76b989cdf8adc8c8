//! The result of an audit, and its text.

mod conventions;
mod fault;
mod reproducer;

use std::fmt;

use serde::Serialize;

pub use self::conventions::{Conventions, MomentumForm, Retraction, Scaling};
pub use self::fault::{Cause, Fault, Kind, Stage};
use crate::{Figures, Profile, Verdict};

/// How an implementation did on one revealing input.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CaseResult {
    /// The name of the [`Case`](crate::Case).
    pub name: String,
    /// The verdict under the audit's profile.
    pub verdict: Verdict,
    /// `None` if there was no finite direction to measure.
    pub figures: Option<Figures>,
    /// The direction's smallest and largest singular value.
    pub singular_values: Option<(f64, f64)>,
}

/// What an audit found. It prints as a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// Whether there is no fault.
    pub passed: bool,
    /// The profile that was applied.
    pub profile: Profile,
    /// The seed of the inputs.
    pub seed: u64,
    /// One entry for each cause found.
    pub faults: Vec<Fault>,
    /// Choices that are not faults.
    pub conventions: Conventions,
    /// One entry for each revealing input.
    pub cases: Vec<CaseResult>,
}

impl Report {
    pub(crate) fn new(profile: Profile, seed: u64) -> Self {
        Self { passed: true, profile, seed, faults: Vec::new(), conventions: Conventions::default(), cases: Vec::new() }
    }

    pub(crate) fn has(&self, cause: Cause) -> bool {
        self.faults.iter().any(|fault| fault.cause == cause)
    }

    /// Records a fault, unless its cause is known already.
    pub(crate) fn add(&mut self, fault: Fault) {
        self.passed = false;
        if !self.has(fault.cause) {
            self.faults.push(fault);
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = match self.faults.len() {
            0 => "passed".to_owned(),
            1 => "1 fault".to_owned(),
            count => format!("{count} faults"),
        };
        writeln!(f, "{outcome} (profile {}, seed {})", self.profile, self.seed)?;
        for fault in &self.faults {
            writeln!(f, "\n{} (stage: {}, cause: {})", fault.kind, fault.stage, fault.cause)?;
            // The evidence can quote an exception, which must not drive the terminal.
            writeln!(f, "  {}\n  {}", fault.evidence.replace(char::is_control, " "), fault.explanation)?;
        }
        writeln!(f, "\nconventions")?;
        for (name, value) in self.conventions.lines() {
            writeln!(f, "  {name:<14}{value}")?;
        }
        write!(
            f,
            "\n{:<26}{:<11}{:>7}  {:>11}  {:>9}  singular values",
            "case", "verdict", "tangent", "norm excess", "shortfall"
        )?;
        for case in &self.cases {
            write!(f, "\n{:<26}", case.name)?;
            let (Some(figures), Some((least, most))) = (case.figures, case.singular_values) else {
                write!(f, "{}", case.verdict)?;
                continue;
            };
            let Figures { tangent_error, norm_excess, shortfall } = figures;
            write!(f, "{:<11}{tangent_error:>7.1e}  {norm_excess:>11.1e}  {shortfall:>9.1e}  ", case.verdict)?;
            write!(f, "{} to {}", number(least), number(most))?;
        }
        Ok(())
    }
}

/// Three decimals for a number near 1, and two digits with an exponent for any other.
pub(crate) fn number(value: f64) -> String {
    if value == 0.0 || (1e-2..1e3).contains(&value.abs()) { format!("{value:.3}") } else { format!("{value:.1e}") }
}
