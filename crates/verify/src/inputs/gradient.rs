//! The gradient of a recipe: its spectrum, then its alignment.

use spectral_sphere::{Matrix, Result, Sphere};

use super::{Alignment, Random, Recipe, Spectrum};
use crate::algebra::{add, normalised, shorter, symmetric_part, transposed};

impl Recipe {
    pub(super) fn gradient(&self, random: &mut Random<'_>) -> Result<Matrix> {
        let ((rows, columns), near) = (self.shape, self.nearness());
        let count = shorter(self.shape);
        let (rank, draw) = (1 + random.below(count.max(2) - 1), random.between(0.0, 1.0));
        let mut spectrum = |value: &dyn Fn(f64) -> f64| {
            random.with_spectrum(rows, columns, &(0..count).map(|i| value(i as f64)).collect::<Vec<_>>())
        };
        match self.spectrum {
            Spectrum::Flat => spectrum(&|_| 1.0),
            Spectrum::Geometric => spectrum(&|i| near.powf(i / (count.max(2) - 1) as f64)),
            Spectrum::PowerLaw => spectrum(&|i| (1.0 + i).powf(-0.5 - 3.0 * draw)),
            Spectrum::Clustered => spectrum(&|i| 0.1f64.powf(i % 3.0) * (1.0 + near * i)),
            Spectrum::FlatTail => spectrum(&|i| if i == 0.0 { 1.0 } else { near * 10f64.powf(draw) }),
            Spectrum::Gaussian => Ok(random.gaussian(rows, columns)),
            Spectrum::RankDeficient => {
                Ok(random.algebra.outer(&random.integers(rows, rank, 3), &random.integers(columns, rank, 3)))
            }
            Spectrum::NearlyRankDeficient => {
                Ok(add(&random.low_rank(rows, columns, rank), near, &random.gaussian(rows, columns)))
            }
            Spectrum::AllOnes => Ok(Matrix::from_fn(rows, columns, |_, _| 1.0)),
            Spectrum::SmallIntegers => Ok(random.integers(rows, columns, 2)),
            Spectrum::ZeroLines => {
                let (kept_rows, kept_columns) = (random.integers(rows, 1, 1), random.integers(columns, 1, 1));
                let mask = random.algebra.outer(&kept_rows, &kept_columns);
                Ok(random.gaussian(rows, columns).view().zip_with(mask.view(), |entry, kept| entry * kept))
            }
            Spectrum::Zero => Ok(Matrix::zeros(rows, columns)),
        }
    }

    /// Moves the gradient into place. A singular pair is arranged by the choice of top vectors.
    pub(super) fn align(
        &self,
        gradient: Matrix,
        weights: &Matrix,
        (left, right): (&Matrix, &Matrix),
        random: &mut Random<'_>,
    ) -> Result<Matrix> {
        let algebra = random.algebra;
        let tangent_share = match self.alignment {
            Alignment::Random | Alignment::SingularPair => return Ok(gradient),
            Alignment::NullSpace => {
                let without_right = |matrix: &Matrix| algebra.outside(right, &transposed(matrix)).into_transposed();
                return Ok(match random.below(3) {
                    0 => algebra.outside(left, &gradient),
                    1 => without_right(&gradient),
                    _ => without_right(&algebra.outside(left, &gradient)),
                });
            }
            Alignment::NearlyNormal => self.nearness(),
            Alignment::Normal => 0.0,
        };
        let normal = match self.sphere {
            Sphere::Frobenius => weights.clone(),
            Sphere::Spectral => {
                algebra.expand(left, &symmetric_part(&random.gaussian(left.columns(), left.columns())), right)
            }
        };
        Ok(add(&normalised(&normal)?, tangent_share, &normalised(&gradient)?))
    }
}
