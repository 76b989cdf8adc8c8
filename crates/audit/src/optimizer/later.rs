//! The direction at a later step, where state that was kept from earlier ones can spoil it.

use super::experiment::{Bench, Probed};
use super::recover::LATER_STEP;
use crate::inputs::{Family, Recipe, SHAPES};
use crate::solver::{Examiner, Length};
use crate::{Case, Cause, Fault, Kind, Report, Stage, Verdict};

impl Bench<'_, '_> {
    pub fn probe_later_step(&mut self, report: &mut Report) -> Probed {
        // The plain cases come first. A fault in them, or in the momentum, would only be repeated here.
        let first_step_fails = report.cases[..SHAPES.len()].iter().any(|case| case.verdict == Verdict::Fail);
        if first_step_fails || report.faults.iter().any(|fault| fault.stage == Stage::Momentum) {
            return Ok(());
        }
        let (judge, profile) = (self.judge, self.profile);
        for shape in SHAPES {
            let (recipe, elsewhere) = (Recipe::new(Family::Plain, shape, self.seed), self.draw.weights(shape, 1, 0.5)?);
            let mut call = |case: &Case| self.later_reply(case, &elsewhere);
            for fault in (Examiner { judge, profile, length: Length::Free, call: &mut call }).faults_on(recipe)? {
                let cause = if fault.kind == Kind::NotTangent { Cause::StaleState } else { fault.cause };
                report.add(Fault::new(cause, format!("{recipe} at step {LATER_STEP}: {}", fault.evidence)));
            }
        }
        Ok(())
    }
}
