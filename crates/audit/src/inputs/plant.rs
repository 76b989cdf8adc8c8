//! From a recipe to its matrices. With a known polar factor `Φ` of `Z` and `u ⊥ Φv`, the answer for
//! `G = Z − λuvᵀ` is `Φ` by construction.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use spectral_sphere::{Matrix, Result, View};

use super::{Case, Family, Recipe};
use crate::Judge;
use crate::algebra::{plus, scaled};

/// A seeded source of random matrices.
pub(crate) struct Draw<'a> {
    judge: Judge<'a>,
    random: ChaCha8Rng,
}

impl<'a> Draw<'a> {
    pub fn new(judge: &Judge<'a>, seed: u64) -> Self {
        Self { judge: *judge, random: ChaCha8Rng::seed_from_u64(seed) }
    }

    pub fn gaussian(&mut self, (rows, columns): (usize, usize)) -> Matrix {
        Matrix::from_fn(rows, columns, |_, _| self.random.sample(StandardNormal))
    }

    /// Weights whose first `tied` singular values are 1, and whose others fall from `second` to half of it.
    pub fn weights(&mut self, shape: (usize, usize), tied: usize, second: f64) -> Result<Matrix> {
        let side = shape.0.min(shape.1);
        let (left, right) = (self.frame(shape.0, side)?, self.frame(shape.1, side)?);
        let values = [vec![1.0; tied], log_spaced(second, second / 2.0, side - tied)].concat();
        Ok(self.compose(&left, &values, &right))
    }

    fn frame(&mut self, rows: usize, columns: usize) -> Result<Matrix> {
        self.judge.oracle.frame(self.gaussian((rows, columns)).view())
    }

    /// Orthonormal columns, the first of which is along `first`.
    fn frame_from(&mut self, first: &Matrix, columns: usize) -> Result<Matrix> {
        let mut start = self.gaussian((first.rows(), columns));
        (0..first.rows()).for_each(|i| start[(i, 0)] = first[(i, 0)]);
        self.judge.oracle.frame(start.view())
    }

    fn compose(&self, left: &Matrix, values: &[f64], right: &Matrix) -> Matrix {
        self.judge.expand(left.view(), Matrix::diagonal(values).view(), right.view())
    }

    fn outer(&self, u: &Matrix, v: &Matrix) -> Matrix {
        self.compose(u, &[1.0], v)
    }

    /// `(W, G)` for the families with a random, tall `Z`.
    fn planted(&mut self, family: Family, (rows, columns): (usize, usize)) -> Result<(Matrix, Matrix)> {
        let (left, right) = (self.frame(rows, columns)?, self.frame(columns, columns)?);
        let (u, v, shift) = if family == Family::Skewed {
            let mix = |frame: &Matrix, sign: f64| {
                Matrix::from_fn(frame.rows(), 1, |i, _| (frame[(i, 0)] + sign * frame[(i, columns - 1)]) / 2f64.sqrt())
            };
            (mix(&left, -1.0), mix(&right, 1.0), -1.0)
        } else {
            let v = self.frame(columns, 1)?;
            let image = self.judge.oracle.product(self.compose(&left, &vec![1.0; columns], &right).view(), v.view());
            let u = column(self.frame_from(&image, 2)?.view(), 1);
            (u, v, if self.random.random() { 1.0 } else { -1.0 })
        };
        // For up to 16 values, 1/60 is just over the hundredth of `‖Z‖_F` that polynomials must lift.
        let values = log_spaced(1.0, if family == Family::Graded { 1.0 / 60.0 } else { 1.0 / 3.0 }, columns);
        let gradient = plus(self.compose(&left, &values, &right).view(), shift, self.outer(&u, &v).view());
        let second = if family == Family::NarrowGap { 0.95 } else { 0.5 };
        let values = [vec![1.0], log_spaced(second, 0.9 * second, columns - 1)].concat();
        let (left, right) = (self.frame_from(&u, columns)?, self.frame_from(&v, columns)?);
        Ok((self.compose(&left, &values, &right), gradient))
    }

    /// `W = vvᵀ`, where the entries of `v` alternate in sign. If `side` is a power of two, every
    /// float type holds `W` exactly.
    fn blind_start(&mut self, side: usize) -> Result<(Matrix, Matrix)> {
        let weights = Matrix::from_fn(side, side, |i, j| (if (i + j) % 2 == 0 { 1.0 } else { -1.0 }) / side as f64);
        let basis = self.frame_from(&column(weights.view(), 0), side)?;
        // This `Φ` sends each basis vector to the next, so `vᵀΦv = 0`.
        let next = Matrix::from_fn(side, side, |i, j| basis[(i, (j + 1) % side)]);
        let shifted = self.compose(&next, &log_spaced(1.0, 1.0 / 3.0, side), &basis);
        let gradient = plus(shifted.view(), 1.0, weights.view());
        Ok((weights, gradient))
    }

    /// `Z = diag(0, 1, …, 1)` and `u = v` with `v₁² = 2/3`. Then `h` jumps from −1/3 to 1, and is 1/3
    /// if the zero is dropped. λ is tiny, so that `λΘ` keeps its digits in a short float type.
    fn jump(&mut self, side: usize) -> Result<(Matrix, Matrix)> {
        const MULTIPLIER: f64 = 1e-4 / 3.0;
        let rest = (1.0 / 3.0 / (side - 1) as f64).sqrt();
        let v = Matrix::from_fn(side, 1, |i, _| if i == 0 { (2f64 / 3.0).sqrt() } else { rest });
        let normal = self.outer(&v, &v);
        let weights = plus(Matrix::diagonal(&vec![0.5; side]).view(), 0.5, normal.view());
        let shifted = Matrix::from_fn(side, side, |i, j| f64::from(i == j && i > 0));
        Ok((weights, plus(shifted.view(), -MULTIPLIER, normal.view())))
    }
}

impl Judge<'_> {
    pub(crate) fn plant(&self, recipe: Recipe) -> Result<Case> {
        let Recipe { family, shape: (rows, columns), decade, seed } = recipe;
        let mut draw = Draw::new(self, seed);
        draw.random.set_stream((family as u64) << 32 | (rows as u64) << 16 | columns as u64);
        let (mut weights, mut gradient) = match family {
            Family::BlindStart => draw.blind_start(rows)?,
            Family::Jump => draw.jump(rows)?,
            Family::LargeMultiplier => (Matrix::diagonal(&[1.0, 0.5]), Matrix::from_rows(&[[-3.0, 1.0], [1.0, 1.0]])?),
            _ => draw.planted(family, (rows.max(columns), rows.min(columns)))?,
        };
        if rows < columns {
            (weights, gradient) = (weights.into_transposed(), gradient.into_transposed());
        }
        if family == Family::ZeroGradient {
            gradient = Matrix::zeros(rows, columns);
        } else if decade != 0 {
            gradient = scaled(gradient.view(), 10f64.powi(decade) / gradient.view().frobenius_norm());
        }
        Ok(Case { name: recipe.to_string(), weights, gradient })
    }
}

fn column(matrix: View<'_>, index: usize) -> Matrix {
    Matrix::from_fn(matrix.rows(), 1, |i, _| matrix[(i, index)])
}

fn log_spaced(first: f64, last: f64, count: usize) -> Vec<f64> {
    (0..count).map(|i| first * (last / first).powf(i as f64 / (count.max(2) - 1) as f64)).collect()
}
