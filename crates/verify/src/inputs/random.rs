//! Seeded random matrices of any size.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use spectral_sphere::{Error, Matrix, Oracle, Result};

use crate::algebra::Algebra;

/// A seeded source of test matrices. The oracle supplies products and orthonormal frames.
///
/// ```
/// use spectral_sphere::Oracle;
/// use spectral_sphere_nalgebra::NalgebraOracle;
/// use spectral_sphere_verify::inputs::Random;
///
/// let weights = Random::new(&NalgebraOracle, 1).tied(6, 4, 2)?;
/// let values = NalgebraOracle.singular_values(weights.view())?;
/// assert!(values[0] - values[1] < 1e-14 && values[2] < 0.91);
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
pub struct Random<'a> {
    pub(super) algebra: Algebra<'a>,
    stream: ChaCha8Rng,
}

impl<'a> Random<'a> {
    /// The same seed gives the same matrices, up to the oracle's rounding.
    pub fn new(oracle: &'a dyn Oracle, seed: u64) -> Self {
        Self { algebra: Algebra(oracle), stream: ChaCha8Rng::seed_from_u64(seed) }
    }

    /// Independent standard normal entries.
    pub fn gaussian(&mut self, rows: usize, columns: usize) -> Matrix {
        Matrix::from_fn(rows, columns, |_, _| self.stream.sample(StandardNormal))
    }

    /// `min(rows, columns)` orthonormal columns, uniformly distributed.
    pub fn frame(&mut self, rows: usize, columns: usize) -> Result<Matrix> {
        self.algebra.frame(&self.gaussian(rows, columns))
    }

    /// These nonzero singular values, at most `min(rows, columns)` of them, with random vectors.
    pub fn with_spectrum(&mut self, rows: usize, columns: usize, values: &[f64]) -> Result<Matrix> {
        if values.len() > rows.min(columns) {
            let reason = format!("a {rows}×{columns} matrix cannot have {} singular values", values.len());
            return Err(Error::invalid("spectrum", reason));
        }
        let (left, right) = (self.frame(rows, values.len())?, self.frame(columns, values.len())?);
        Ok(self.algebra.compose(&left, values, &right))
    }

    /// Singular values `1/i^1.5`, which fall over orders of magnitude as those of real gradients do.
    pub fn power_law(&mut self, rows: usize, columns: usize) -> Result<Matrix> {
        let values: Vec<f64> = (1..=rows.min(columns)).map(|i| (i as f64).powf(-1.5)).collect();
        self.with_spectrum(rows, columns, &values)
    }

    /// The product of two Gaussian factors of this inner size, like the gradient of a small batch.
    pub fn low_rank(&mut self, rows: usize, columns: usize, rank: usize) -> Matrix {
        self.algebra.outer(&self.gaussian(rows, rank), &self.gaussian(columns, rank))
    }

    /// Weights with `multiplicity` singular values of 1, and the rest falling evenly from 0.9.
    pub fn tied(&mut self, rows: usize, columns: usize, multiplicity: usize) -> Result<Matrix> {
        let rest = rows.min(columns).saturating_sub(multiplicity);
        let mut values = vec![1.0; multiplicity];
        values.extend((0..rest).map(|i| 0.9 * (rest - i) as f64 / rest as f64));
        self.with_spectrum(rows, columns, &values)
    }

    /// A number between `low` and `high`.
    pub(super) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.stream.random::<f64>()
    }

    /// One of `0..count`.
    pub(super) fn below(&mut self, count: usize) -> usize {
        self.stream.random_range(0..count)
    }

    /// 1 or −1.
    pub(super) fn sign(&mut self) -> f64 {
        if self.stream.random() { 1.0 } else { -1.0 }
    }

    /// Whole numbers from `-largest` to `largest`.
    pub(super) fn integers(&mut self, rows: usize, columns: usize, largest: i32) -> Matrix {
        Matrix::from_fn(rows, columns, |_, _| self.stream.random_range(-largest..=largest).into())
    }
}
