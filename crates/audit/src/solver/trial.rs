//! One call of an implementation, and what is visibly wrong with its reply.

use spectral_sphere::{Matrix, Result, View};

use crate::algebra::{distance, is_finite, mean, scaled};
use crate::inputs::{Family, Recipe};
use crate::report::number;
use crate::{Case, CaseResult, Cause, Check, Judge, Part, Profile, Verdict};

/// What an implementation did with one input.
pub(crate) struct Reply {
    /// Its direction, or why there is none.
    pub direction: Result<Matrix, (Cause, String)>,
    /// How it changed its arguments.
    pub change: Option<String>,
}

/// What is known of a direction's length.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    /// It should have norm 1.
    Unit,
    /// It is known only up to a factor, as an optimizer's update is.
    Free,
}

pub(crate) struct Examiner<'a> {
    pub judge: Judge<'a>,
    pub profile: Profile,
    pub length: Length,
    pub call: &'a mut dyn FnMut(&Case) -> Reply,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Symptom {
    /// The cause is plain to see.
    Evident(Cause),
    Tangent,
    Spectrum,
    Shortfall,
}

pub(super) struct Finding {
    pub symptom: Symptom,
    /// The figure behind it; 1 if there is none.
    pub size: f64,
    pub evidence: String,
}

pub(super) struct Trial {
    pub recipe: Recipe,
    pub case: Case,
    /// The direction as judged, if it is finite and has the right shape.
    pub direction: Option<Matrix>,
    pub check: Option<Check>,
    pub findings: Vec<Finding>,
    pub result: CaseResult,
}

impl Trial {
    fn find(&mut self, symptom: Symptom, size: f64, evidence: String) {
        self.result.verdict = Verdict::Fail;
        self.findings.push(Finding { symptom, size, evidence });
    }

    fn find_evident(&mut self, cause: Cause, evidence: String) {
        self.find(Symptom::Evident(cause), 1.0, evidence);
    }
}

impl Examiner<'_> {
    pub(super) fn examine(&mut self, recipe: Recipe, case: Case) -> Result<Trial> {
        let Reply { direction, change } = self.ask(&case);
        let result =
            CaseResult { name: case.name.clone(), verdict: Verdict::Pass, figures: None, singular_values: None };
        let mut trial = Trial { recipe, case, direction: None, check: None, findings: Vec::new(), result };
        if let Some(change) = change {
            trial.find_evident(Cause::ArgumentOverwritten, change);
        }
        match direction {
            Err((Cause::Asymmetric, _)) if self.is_beside_jump(recipe) && trial.findings.is_empty() => {
                trial.result.verdict = Verdict::Undecided;
            }
            Err((cause, evidence)) => trial.find_evident(cause, evidence),
            Ok(direction) => {
                if recipe.decade != 0 {
                    self.compare_scales(&mut trial, direction.view());
                }
                self.judge_direction(&mut trial, direction)?;
            }
        }
        Ok(trial)
    }

    /// Calls the implementation, and refuses a direction that cannot be measured.
    fn ask(&mut self, case: &Case) -> Reply {
        let reply = (self.call)(case);
        let direction = reply.direction.and_then(|direction| match direction.shape() {
            (rows, columns) if (rows, columns) != case.weights.shape() => {
                Err((Cause::WrongShape, format!("the result is {rows}×{columns}")))
            }
            _ if !is_finite(direction.view()) => Err((Cause::NotFinite, "the result is not finite".to_owned())),
            _ => Ok(direction),
        });
        Reply { direction, ..reply }
    }

    fn compare_scales(&mut self, trial: &mut Trial, direction: View<'_>) {
        let gradient = scaled(trial.case.gradient.view(), 10f64.powi(-trial.recipe.decade));
        let Ok(unscaled) = self.ask(&Case { gradient, ..trial.case.clone() }).direction else { return };
        let moved = distance(direction, unscaled.view());
        if moved > self.profile.repeatability() {
            let evidence = format!("the direction differs from that for G/‖G‖ by {} of its size", number(moved));
            trial.find_evident(Cause::Clamp, evidence);
        }
    }

    fn judge_direction(&self, trial: &mut Trial, direction: Matrix) -> Result<()> {
        let family = trial.recipe.family;
        let values = self.judge.oracle.singular_values(direction.view())?;
        let length = self.presumed_length(family, &values);
        let direction = direction.view().map(|entry| entry / length);
        let (least, most) = (values[values.len() - 1] / length, values[0] / length);
        let check = self.judge.check(trial.case.weights.view(), trial.case.gradient.view(), direction.view())?;
        let (figures, ruling) = (check.figures, check.ruling(self.profile));
        let over = |name: &str, value: f64, limit: f64| format!("{name} {}, limit {limit:.0e}", number(value));
        let failed = |part| ruling.failed.contains(&part);
        let found = trial.findings.len();

        if family == Family::ZeroGradient {
            if most > ruling.limits.tangent_error {
                trial.find_evident(Cause::ArbitraryUpdate, format!("the update has norm {}", number(most)));
            }
        } else {
            if failed(Part::NormExcess) || (has_flat_answer(family) && least < 1.0 - self.profile.spread()) {
                let evidence = format!("singular values from {} to {}", number(least), number(most));
                trial.find(Symptom::Spectrum, figures.norm_excess.max(1.0 - least), evidence);
            }
            // The large multiplier's normal is e₁e₁ᵀ, and its jump lies on the side where h > 0.
            let excused = self.is_beside_jump(trial.recipe) && direction[(0, 0)] > ruling.limits.tangent_error;
            if failed(Part::TangentError) && !excused {
                let evidence = over("tangent error", figures.tangent_error, ruling.limits.tangent_error);
                trial.find(Symptom::Tangent, figures.tangent_error, evidence);
            }
            if failed(Part::Shortfall) && !excused && trial.findings.len() == found {
                let evidence = over("shortfall", figures.shortfall, ruling.limits.shortfall);
                trial.find(Symptom::Shortfall, figures.shortfall, evidence);
            }
            if trial.findings.is_empty() {
                trial.result.verdict = ruling.verdict.min(Verdict::Undecided);
            }
        }
        (trial.result.figures, trial.result.singular_values) = (Some(figures), Some((least, most)));
        (trial.direction, trial.check) = (Some(direction), Some(check));
        Ok(())
    }

    /// What to divide a direction with these singular values by. A free length gets the benefit of
    /// the doubt: its mean value becomes 1, unless that would make the norm excess fail.
    fn presumed_length(&self, family: Family, values: &[f64]) -> f64 {
        let longest = 1.0 + 0.9 * self.profile.limits(1, 1).norm_excess;
        match family {
            _ if self.length == Length::Unit || values[0] < f64::MIN_POSITIVE => 1.0,
            Family::ZeroGradient => 1.0,
            _ if has_flat_answer(family) => mean(values).max(values[0] / longest),
            _ => values[0],
        }
    }

    /// Whether the root of `h` is at the edge of a jump, which rounding may put a polynomial over.
    fn is_beside_jump(&self, recipe: Recipe) -> bool {
        recipe.family == Family::LargeMultiplier && self.profile.is_polynomial()
    }
}

/// Whether every singular value of a right answer is near 1.
fn has_flat_answer(family: Family) -> bool {
    !matches!(family, Family::LargeMultiplier | Family::Jump | Family::ZeroGradient)
}

/// How the matrix called `name` differs from what it was, if it does.
pub(crate) fn describe_change(name: &str, before: View<'_>, after: View<'_>) -> Option<String> {
    if before.shape() != after.shape() {
        return Some(format!("{name} is reshaped in place"));
    }
    if distance(after, before) == 0.0 {
        return None;
    }
    let factor = after.dot(before) / before.dot(before);
    // The bound allows for the rounding of `bf16`.
    Some(if distance(scaled(before, factor).view(), after) < 1e-2 {
        format!("{name} is multiplied by {} in place", number(factor))
    } else {
        format!("{name} is overwritten")
    })
}
