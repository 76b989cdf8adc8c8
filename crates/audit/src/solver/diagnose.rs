//! From a symptom to its cause. Each family of inputs differs from the plain one in one respect, so
//! a symptom that the plain inputs do not show is blamed on that respect.

use spectral_sphere::{Matrix, Result, View};

use super::trial::{Examiner, Finding, Symptom, Trial};
use crate::Cause;
use crate::algebra::{cosine, reject};
use crate::inputs::Family;

/// A symptom is new if it is this many times larger than on any plain input.
const NEW: f64 = 3.0;

/// The polar factor of a plain input has a cosine of 0.95 with its gradient; no polynomial leaves this.
const PARALLEL: f64 = 0.995;

/// What earlier inputs have shown.
#[derive(Default)]
pub(super) struct Baseline {
    /// The symptoms on the plain inputs, with their sizes.
    symptoms: Vec<(Symptom, f64)>,
    /// Whether λ is not searched for at all, which explains every tangent error.
    pub has_no_search: bool,
}

impl Baseline {
    pub fn record(&mut self, trial: &Trial) {
        if is_plain(trial) {
            self.symptoms.extend(trial.findings.iter().map(|finding| (finding.symptom, finding.size)));
        }
    }

    fn explains(&self, finding: &Finding) -> bool {
        (self.has_no_search && finding.symptom == Symptom::Tangent)
            || self.symptoms.iter().any(|&(symptom, size)| match (symptom, finding.symptom) {
                // Wrong singular values cost objective, and vary with the spectrum.
                (Symptom::Spectrum, Symptom::Spectrum | Symptom::Shortfall) => true,
                _ => symptom == finding.symptom && finding.size <= NEW * size,
            })
    }
}

fn is_plain(trial: &Trial) -> bool {
    trial.recipe.family == Family::Plain && trial.recipe.decade == 0
}

impl Examiner<'_> {
    /// The cause of a finding, or `None` if it only repeats another finding.
    pub(super) fn diagnose(&self, trial: &Trial, finding: &Finding, baseline: &Baseline) -> Result<Option<Cause>> {
        use Symptom::{Evident, Shortfall, Spectrum, Tangent};
        if !is_plain(trial) && baseline.explains(finding) {
            return Ok(None);
        }
        let rescaled = trial.recipe.decade != 0;
        let clamped = trial.findings.iter().any(|finding| finding.symptom == Evident(Cause::Clamp));
        Ok(Some(match (trial.recipe.family, finding.symptom, &trial.direction) {
            (_, Evident(cause @ (Cause::ArgumentOverwritten | Cause::WrongShape)), _) => cause,
            _ if clamped => Cause::Clamp,
            (_, Evident(Cause::NotFinite | Cause::Asymmetric), _) if rescaled => Cause::Clamp,
            (Family::ZeroGradient, Evident(Cause::NotFinite), _) => Cause::ZeroDivision,
            (Family::BlindStart, Tangent | Evident(_), _) => Cause::PowerIterationStart,
            (Family::NarrowGap, Tangent | Evident(Cause::Asymmetric), _) => Cause::PowerIterationStopsEarly,
            (Family::LargeMultiplier, Tangent, Some(direction)) if direction[(0, 0)] < 0.0 => Cause::ShortBracket,
            (Family::LargeMultiplier | Family::Jump, Tangent | Evident(Cause::Asymmetric), _) => Cause::NoRoot,
            (_, Evident(cause), _) => cause,
            (_, _, None) => return Ok(None),
            (_, Spectrum | Shortfall, Some(direction)) => self.misshapen(trial, finding, direction.view())?,
            (_, Tangent, Some(_)) => self.not_tangent(trial, finding.size)?,
        }))
    }

    /// Names the shortcut for λ that gives about this tangent `error`, if there is one.
    fn not_tangent(&self, trial: &Trial, error: f64) -> Result<Cause> {
        let (normal, gradient) = (self.normal(trial)?, trial.case.gradient.view());
        let projected = reject(gradient, normal.view());
        for (cause, shifted) in [(Cause::NoMultiplier, gradient), (Cause::ProjectedGradient, projected.view())] {
            let expected =
                self.judge.solver.msign(shifted, self.judge.options.threads)?.view().dot(normal.view()).abs();
            // Coarse polynomials change the figure by up to a third.
            if (error - expected).abs() <= expected / 3.0 {
                return Ok(cause);
            }
        }
        Ok(Cause::WrongMultiplier)
    }

    /// `Θ = uvᵀ`.
    fn normal(&self, trial: &Trial) -> Result<Matrix> {
        let top = self.judge.solver.top_vectors(trial.case.weights.view(), &self.judge.options)?;
        Ok(self.judge.oracle.product(top.left.view(), top.right.view().transposed()))
    }

    /// Why a direction has the wrong singular values or too low an objective.
    fn misshapen(&self, trial: &Trial, finding: &Finding, direction: View<'_>) -> Result<Cause> {
        let normal = self.normal(trial)?;
        let tangent_part = |matrix: View<'_>| reject(matrix, normal.view());
        let alignment = cosine(tangent_part(direction).view(), tangent_part(trial.case.gradient.view()).view());
        Ok(match finding.symptom {
            _ if alignment < -0.5 => Cause::WrongSign,
            Symptom::Spectrum if alignment > PARALLEL => Cause::NoOrthogonalisation,
            _ if self.is_sharded(direction)? => Cause::SplitShards,
            Symptom::Spectrum => Cause::SingularValues,
            _ if trial.recipe.family == Family::Graded => Cause::SingularValues,
            _ => Cause::WrongDirection,
        })
    }

    /// Whether a leading half, third or quarter of the rows or columns is orthogonal by itself, while
    /// the whole is not what that would make it. Such blocks of a right answer are far from
    /// orthogonal along its long side, and along its short side the whole is orthogonal too.
    fn is_sharded(&self, direction: View<'_>) -> Result<bool> {
        let flatness = |matrix: View<'_>| -> Result<f64> {
            let values = self.judge.oracle.singular_values(matrix)?;
            Ok(values[values.len() - 1] / values[0])
        };
        let (flat, of_whole) = (1.0 - self.profile.spread(), flatness(direction)?);
        for whole in [direction, direction.transposed()] {
            let (rows, columns) = whole.shape();
            // A block of a few rows can be flat by chance.
            for height in [2, 3, 4].map(|shards| rows.div_ceil(shards)).into_iter().filter(|&height| height >= 4) {
                let block = Matrix::from_fn(height, columns, |i, j| whole[(i, j)]);
                if flatness(block.view())? >= flat && (rows > columns || of_whole < 0.8 * flat) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
