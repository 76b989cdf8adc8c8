//! The audit of a function from weights and a gradient to a direction.

mod diagnose;
mod shrink;
mod trial;

use spectral_sphere::{Matrix, Options, Result};

use self::diagnose::Baseline;
pub(crate) use self::trial::{Examiner, Length, Reply, describe_change};
use crate::inputs::{Draw, Family, Recipe, SHAPES};
use crate::{Case, Cause, Fault, Judge, Part, Profile, Report, Verdict};

/// A solver under audit. It gets copies of the weights and the gradient, so that changes to them
/// can be seen, and returns the direction or the text of its error.
pub type Candidate<'a> = dyn FnMut(&mut Matrix, &mut Matrix) -> Result<Matrix, String> + 'a;

impl<'a> Judge<'a> {
    /// Runs `candidate` on the [`cases`](Self::cases) of this seed, names its faults, and shrinks
    /// each to a small input. The crate's page has an example.
    pub fn audit_solver(&self, profile: Profile, seed: u64, candidate: &mut Candidate<'_>) -> Result<Report> {
        let mut call = |case: &Case| {
            let (mut weights, mut gradient) = (case.weights.clone(), case.gradient.clone());
            let direction = candidate(&mut weights, &mut gradient).map_err(|error| (Cause::Exception, error));
            let change = describe_change("the gradient", case.gradient.view(), gradient.view())
                .or_else(|| describe_change("the weight matrix", case.weights.view(), weights.view()));
            Reply { direction, change, noise: 0.0 }
        };
        let mut examiner = Examiner { judge: self.for_audit(), profile, length: Length::Unit, call: &mut call };
        let mut report = Report::new(profile, seed);
        examiner.audit(&mut report)?;
        Ok(report)
    }

    /// This judge on the spectral sphere with the default ties, which the inputs are built for.
    pub(crate) fn for_audit(&self) -> Judge<'a> {
        Judge { options: Options { threads: self.options.threads, ..Options::default() }, ..*self }
    }
}

impl Examiner<'_> {
    /// Adds the revealing inputs, their faults and the tie convention to `report`.
    pub fn audit(&mut self, report: &mut Report) -> Result<()> {
        let mut baseline = Baseline::default();
        for recipe in Recipe::all(report.seed) {
            let trial = self.examine(recipe, self.judge.plant(recipe)?)?;
            for finding in &trial.findings {
                let Some(cause) = self.diagnose(&trial, finding, &baseline)?.filter(|&cause| !report.has(cause)) else {
                    continue;
                };
                let mut fault = Fault::new(cause, format!("{recipe}: {}", finding.evidence));
                if self.length == Length::Unit {
                    fault.case = Some(self.shrink(&trial, finding, cause, &baseline)?);
                }
                report.add(fault);
                baseline.has_no_search |= matches!(cause, Cause::NoMultiplier | Cause::ProjectedGradient);
            }
            baseline.record(&trial);
            report.cases.push(trial.result);
        }
        report.conventions.ties = Some(self.tie_convention(report.seed)?);
        Ok(())
    }

    /// The faults that one plain input shows.
    pub fn faults_on(&mut self, recipe: Recipe) -> Result<Vec<Fault>> {
        let (trial, mut faults) = (self.examine(recipe, self.judge.plant(recipe)?)?, Vec::new());
        for finding in &trial.findings {
            let cause = self.diagnose(&trial, finding, &Baseline::default())?;
            faults.extend(cause.map(|cause| Fault::new(cause, finding.evidence.clone())));
        }
        Ok(faults)
    }

    fn tie_convention(&mut self, seed: u64) -> Result<&'static str> {
        let (mut draw, shape) = (Draw::new(&self.judge, seed), SHAPES[0]);
        let weights = draw.weights(shape, 3, 0.5)?;
        // A gradient that pulls along every tied pair, so that no rule holds by accident.
        let gradient = weights.view().zip_with(draw.gaussian(shape).view(), |w, noise| w + 0.1 * noise);
        let case = Case { name: "tied".to_owned(), weights, gradient };
        let Some(check) = self.examine(Recipe::new(Family::Plain, shape, seed), case)?.check else {
            return Ok("no direction");
        };
        let ruling = check.ruling(Profile::Coarse);
        Ok(match ruling.verdict {
            _ if check.figures.tangent_error <= ruling.limits.tangent_error => "tangent to every tied pair",
            Verdict::Fail if ruling.failed.contains(&Part::TangentError) => "tangent to no tied pair",
            _ => "tangent to some of the tied pairs",
        })
    }
}
