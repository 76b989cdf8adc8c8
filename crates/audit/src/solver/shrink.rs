//! A smaller input with the same fault. The recipe shrinks first, and then the digits.

use spectral_sphere::{Matrix, Result};

use super::diagnose::Baseline;
use super::trial::{Examiner, Finding, Trial};
use crate::inputs::{Family, Recipe};
use crate::{Case, Cause};

/// Tall shapes to try, smallest first. The sides are powers of two, as the blind start needs.
const SMALLER: [(usize, usize); 6] = [(2, 2), (4, 2), (4, 4), (8, 4), (8, 8), (16, 8)];

impl Examiner<'_> {
    pub(super) fn shrink(
        &mut self,
        trial: &Trial,
        finding: &Finding,
        cause: Cause,
        baseline: &Baseline,
    ) -> Result<Case> {
        let (mut recipe, mut case) = (trial.recipe, trial.case.clone());
        for smaller in smaller_recipes(recipe) {
            let candidate = self.judge.plant(smaller)?;
            if self.shows(smaller, &candidate, finding, cause, baseline)? {
                (recipe, case) = (smaller, candidate);
                break;
            }
        }
        for decimals in [2, 3, 5] {
            let weights = rounded(&case.weights, decimals);
            let gradient = rounded(&case.gradient, decimals - recipe.decade);
            let candidate = Case { name: case.name.clone(), weights, gradient };
            if self.shows(recipe, &candidate, finding, cause, baseline)? {
                return Ok(candidate);
            }
        }
        Ok(case)
    }

    /// Whether `case` shows the same fault at least half as strongly. The rounding noise of a tiny
    /// matrix must not stand in for it, or the test would still fail once the fault is mended.
    fn shows(
        &mut self,
        recipe: Recipe,
        case: &Case,
        original: &Finding,
        cause: Cause,
        baseline: &Baseline,
    ) -> Result<bool> {
        let trial = self.examine(recipe, case.clone())?;
        for finding in &trial.findings {
            if finding.symptom == original.symptom
                && finding.size >= original.size / 2.0
                && self.diagnose(&trial, finding, baseline)? == Some(cause)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn smaller_recipes(recipe: Recipe) -> impl Iterator<Item = Recipe> {
    let (rows, columns) = recipe.shape;
    let only_square = matches!(recipe.family, Family::BlindStart | Family::Jump);
    SMALLER
        .into_iter()
        .filter(move |&(long, short)| long * short < rows * columns && (long == short || !only_square))
        .map(move |(long, short)| Recipe {
            shape: if rows < columns { (short, long) } else { (long, short) },
            ..recipe
        })
}

/// Through decimal text, so that the entries print as briefly as they were rounded.
fn rounded(matrix: &Matrix, decimals: i32) -> Matrix {
    matrix.view().map(|entry| {
        let digits = (entry * 10f64.powi(decimals)).round() + 0.0;
        format!("{digits}e{}", -decimals).parse().unwrap_or(entry)
    })
}
