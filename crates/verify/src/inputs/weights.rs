//! The weights of a recipe: their top vectors, then everything else.

use spectral_sphere::{Matrix, Result, tolerance};

use super::{Alignment, Basis, Gap, Random, Recipe, Tie};
use crate::algebra::{add, columns, shorter};

impl Recipe {
    /// `U` and `V`, with one column for each tied value.
    pub(super) fn top_vectors(&self, gradient: &Matrix, random: &mut Random<'_>) -> Result<(Matrix, Matrix)> {
        let most = shorter(self.shape);
        let count = if self.tie == Tie::Stored { most } else { self.multiplicity.clamp(1, most) };
        if self.alignment != Alignment::SingularPair {
            return Ok((self.vectors(self.shape.0, count, random)?, self.vectors(self.shape.1, count, random)?));
        }
        let (svd, first) = (random.algebra.svd(gradient)?, random.below(most - count + 1));
        let mut disturbed = |vectors: &Matrix| {
            let noise = random.gaussian(vectors.rows(), count);
            random.algebra.frame(&add(&columns(vectors, first..first + count), self.nearness(), &noise))
        };
        Ok((disturbed(&svd.left)?, disturbed(&svd.right)?))
    }

    fn vectors(&self, length: usize, count: usize, random: &mut Random<'_>) -> Result<Matrix> {
        match self.basis {
            Basis::Axes => {
                let first = random.below(length);
                Ok(Matrix::from_fn(length, count, |i, j| if i == (first + j) % length { random.sign() } else { 0.0 }))
            }
            Basis::Balanced if count < length => {
                let ones = Matrix::from_fn(length, 1, |_, _| (length as f64).sqrt().recip());
                random.algebra.frame(&random.algebra.outside(&ones, &random.gaussian(length, count)))
            }
            _ => random.frame(length, count),
        }
    }

    /// Weights with these top vectors; [`Basis::Integers`] alone ignores them.
    pub(super) fn weights(&self, left: &Matrix, right: &Matrix, random: &mut Random<'_>) -> Result<Matrix> {
        let shape = (left.rows(), right.rows());
        if self.basis == Basis::Integers {
            let mut weights = random.integers(shape.0, shape.1, 1);
            weights[(0, 0)] = 1.0;
            return Ok(weights);
        }
        let (count, most) = (left.columns(), shorter(shape));
        let values: Vec<f64> = (0..most).map(|index| self.singular_value(index, count, most)).collect();
        let mut completed = |top: &Matrix| {
            let length = top.rows();
            let rest = match self.basis {
                Basis::Axes => {
                    let first = (0..length).position(|i| top[(i, 0)] != 0.0).unwrap_or(0);
                    Matrix::from_fn(length, most, |i, j| f64::from(i == (first + j) % length))
                }
                _ => random.gaussian(length, most),
            };
            random.algebra.frame(&Matrix::from_fn(length, most, |i, j| if j < count { top } else { &rest }[(i, j)]))
        };
        let (left, right) = (completed(left)?, completed(right)?);
        Ok(random.algebra.compose(&left, &values, &right))
    }

    /// Singular value number `index` of `most`, where the first `count` are tied.
    fn singular_value(&self, index: usize, count: usize, most: usize) -> f64 {
        // From 10% to 1e-6 of the tie tolerance away from its edge, which rounding cannot cross.
        let margin = 10f64.powi(-1 - i32::from(self.level % 6));
        if index < count {
            let width = match self.tie {
                Tie::Exact => 0.0,
                Tie::Near => tolerance::TIE,
                Tie::Stored => tolerance::BF16_SPREAD,
            };
            return 1.0 - width * (1.0 - margin) * index as f64 / (count.max(2) - 1) as f64;
        }
        let falling = (most - index) as f64 / (most - count) as f64;
        match self.gap {
            Gap::Wide => 0.5 * falling,
            Gap::Close => 0.95 * falling,
            Gap::Empty => 0.0,
            Gap::Narrow => 0.999,
            Gap::Marginal => (1.0 - tolerance::TIE * (1.0 + margin)) * falling,
        }
    }
}
