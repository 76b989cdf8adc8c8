//! One call of an implementation, and what is visibly wrong with its reply.

use spectral_sphere::{Matrix, Result, View};

use crate::algebra::{is_finite, mean, relative_distance, scaled};
use crate::inputs::{Family, Recipe};
use crate::report::number;
use crate::{Case, CaseResult, Cause, Check, Figures, Judge, Part, Profile, Verdict};

/// What an implementation did with one input.
pub(crate) struct Reply {
    /// Its direction, or why there is none.
    pub direction: Result<Matrix, (Cause, String)>,
    /// How it changed its arguments.
    pub change: Option<String>,
    /// How much of a tangent error or shortfall may come from the way that the direction was read.
    pub noise: f64,
}

/// What is known of a direction's length.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Length {
    /// It should have norm 1.
    Unit,
    /// It is known only up to a factor, as an optimizer's update is, and is judged with a mean singular
    /// value of 1.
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
    fn note(&mut self, verdict: Verdict) {
        self.result.verdict = self.result.verdict.max(verdict);
    }

    fn find(&mut self, symptom: Symptom, size: f64, evidence: String) {
        self.note(Verdict::Fail);
        self.findings.push(Finding { symptom, size, evidence });
    }

    fn find_evident(&mut self, cause: Cause, evidence: String) {
        self.find(Symptom::Evident(cause), 1.0, evidence);
    }
}

impl Examiner<'_> {
    pub(super) fn examine(&mut self, recipe: Recipe, case: Case) -> Result<Trial> {
        let Reply { direction, change, noise } = self.ask(&case);
        let result =
            CaseResult { name: case.name.clone(), verdict: Verdict::Pass, figures: None, singular_values: None };
        let mut trial = Trial { recipe, case, direction: None, check: None, findings: Vec::new(), result };
        if let Some(change) = change {
            // The case's verdict is on the direction alone.
            trial.findings.push(Finding {
                symptom: Symptom::Evident(Cause::ArgumentOverwritten),
                size: 1.0,
                evidence: change,
            });
        }
        match direction {
            Err((Cause::Asymmetric, _)) if self.is_beside_jump(recipe) => trial.note(Verdict::Undecided),
            Err((cause, evidence)) => trial.find_evident(cause, evidence),
            Ok(direction) => {
                if recipe.decade != 0 {
                    self.compare_scales(&mut trial, direction.view());
                }
                self.judge_direction(&mut trial, direction, noise)?;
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
            _ if !is_finite(direction.view()) => {
                Err((Cause::NotFinite, "the result holds NaN or overflows".to_owned()))
            }
            _ => Ok(direction),
        });
        Reply { direction, ..reply }
    }

    fn compare_scales(&mut self, trial: &mut Trial, direction: View<'_>) {
        let gradient = scaled(trial.case.gradient.view(), 10f64.powi(-trial.recipe.decade));
        let Ok(unscaled) = self.ask(&Case { gradient, ..trial.case.clone() }).direction else { return };
        let moved = relative_distance(direction, unscaled.view());
        if moved > self.profile.repeatability() {
            let evidence = format!("the direction differs from that for G/‖G‖ by {} of its size", number(moved));
            trial.find_evident(Cause::Clamp, evidence);
        }
    }

    fn judge_direction(&self, trial: &mut Trial, direction: Matrix, noise: f64) -> Result<()> {
        let family = trial.recipe.family;
        let values = self.judge.oracle.singular_values(direction.view())?;
        let length = match family {
            _ if self.length == Length::Unit || values[0] < f64::MIN_POSITIVE => 1.0,
            Family::ZeroGradient => 1.0,
            Family::Jump => values[0],
            _ => mean(&values),
        };
        let direction = direction.view().map(|entry| entry / length);
        let (least, most) = (values[values.len() - 1] / length, values[0] / length);
        let check = self.judge.check(trial.case.weights.view(), trial.case.gradient.view(), direction.view())?;
        let (figures, limits) = (check.figures, check.ruling(self.profile).limits);

        if family == Family::ZeroGradient {
            if check.ruling(self.profile).verdict == Verdict::Fail {
                trial.find_evident(Cause::ArbitraryUpdate, format!("the update has norm {}", number(most)));
            }
        } else if self.is_beside_jump(trial.recipe) && direction[(0, 0)] > limits.tangent_error {
            // There the normal is e₁e₁ᵀ, and the jump lies on the side where h > 0.
            trial.note(Verdict::Undecided);
        } else {
            // The polynomial profiles are not calibrated on 2×2 matrices, so only the tangent error counts there.
            let calibrated = !self.is_beside_jump(trial.recipe);
            let misshapen = calibrated && self.is_misshapen(family, least, most, &limits);
            if misshapen {
                let evidence = format!("singular values from {} to {}", number(least), number(most));
                trial.find(Symptom::Spectrum, (most - 1.0).max(1.0 - least), evidence);
            }
            let failed = &check.ruling(self.profile).failed;
            let mut judge = |part: Part, symptom, is_news: bool| {
                let (value, limit) = (figures.get(part), limits.get(part));
                if is_news && failed.contains(&part) && value > limit + noise {
                    trial.find(symptom, value, format!("{} {}, limit {limit:.0e}", part.label(), number(value)));
                } else if value > limit {
                    trial.note(Verdict::Undecided);
                }
            };
            judge(Part::TangentError, Symptom::Tangent, true);
            if self.length == Length::Unit {
                judge(Part::NormExcess, Symptom::Spectrum, false);
            }
            // Either of the other two faults costs objective as well.
            judge(
                Part::Shortfall,
                Symptom::Shortfall,
                calibrated && !misshapen && !failed.contains(&Part::TangentError),
            );
        }
        (trial.result.figures, trial.result.singular_values) = (Some(figures), Some((least, most)));
        (trial.direction, trial.check) = (Some(direction), Some(check));
        Ok(())
    }

    /// Whether the smallest or the largest singular value is outside what the profile allows.
    fn is_misshapen(&self, family: Family, least: f64, most: f64, limits: &Figures) -> bool {
        let (floor, ceiling) = (1.0 - self.profile.spread(), 1.0 + limits.norm_excess);
        let has_flat_answer = !matches!(family, Family::LargeMultiplier | Family::Jump);
        match self.length {
            Length::Unit => most > ceiling || (has_flat_answer && least < floor),
            // The values are relative to their mean, which a right answer has above `1 − shortfall`.
            Length::Free => {
                has_flat_answer && (most > ceiling / (1.0 - limits.shortfall) || least <= most * floor / ceiling)
            }
        }
    }

    /// Whether the root of `h` is at the edge of a jump, which rounding may put a polynomial over.
    fn is_beside_jump(&self, recipe: Recipe) -> bool {
        recipe.family == Family::LargeMultiplier && self.profile.is_polynomial()
    }
}

/// How the matrix called `name` differs from what it was, if it does.
pub(crate) fn describe_change(name: &str, before: View<'_>, after: View<'_>) -> Option<String> {
    if before.shape() != after.shape() {
        return Some(format!("{name} is reshaped in place"));
    }
    if relative_distance(after, before) == 0.0 {
        return None;
    }
    let factor = after.dot(before) / before.dot(before);
    // The bound allows for the rounding of `bf16`.
    Some(if relative_distance(scaled(before, factor).view(), after) < 1e-2 {
        format!("{name} is multiplied by {} in place", number(factor))
    } else {
        format!("{name} is overwritten")
    })
}
