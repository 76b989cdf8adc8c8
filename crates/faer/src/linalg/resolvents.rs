//! `(T + τ²I)⁻¹` for a semidefinite tridiagonal `T` and many shifts at once, at `O(m)` a shift.

use faer::reborrow::*;
use faer::{Mat, MatMut, Par};

use super::{Tridiagonal, set_product};

/// `T + τ²I = LDLᵀ` for each τ. Row `j` of each matrix belongs to shift `j`, so loops over the
/// shifts vectorise.
pub(crate) struct Resolvents<'a> {
    taus: &'a [f64],
    /// `1/Dᵢ`.
    inverses: Mat<f64>,
    /// `−Lᵢ₊₁,ᵢ`, and 0 in the last column.
    ratios: Mat<f64>,
}

/// Products of many ratios decay, and subnormal numbers are slow even in `f32`.
fn flush(value: f64) -> f64 {
    if value.abs() < 1e-20 { 0.0 } else { value }
}

/// `target ← f(target, a, b)`, entry by entry.
fn update(target: &mut [f64], a: &[f64], b: &[f64], f: impl Fn(f64, f64, f64) -> f64) {
    target.iter_mut().zip(a.iter().zip(b)).for_each(|(target, (&a, &b))| *target = f(*target, a, b));
}

impl<'a> Resolvents<'a> {
    pub(crate) fn new(matrix: &Tridiagonal, taus: &'a [f64]) -> Self {
        let mut inverses = Mat::zeros(taus.len(), matrix.size());
        let mut ratios = inverses.clone();
        let mut carried = vec![0.0; taus.len()];
        for (i, (diagonal, off)) in matrix.diagonal.iter().zip(matrix.off.iter().chain(&[0.0])).enumerate() {
            let inverses = inverses.col_as_slice_mut(i);
            update(inverses, taus, &carried, |_, tau, carried| ((diagonal - carried) + tau * tau).recip());
            for ((ratio, carried), inverse) in ratios.col_as_slice_mut(i).iter_mut().zip(&mut carried).zip(inverses) {
                *ratio = -off * *inverse;
                *carried = -off * *ratio;
            }
        }
        Self { taus, inverses, ratios }
    }

    /// `log det(I + T/τ²)` for each τ.
    pub(crate) fn log_determinants(&self) -> Vec<f64> {
        let (mut logs, mut products) = (vec![0.0; self.taus.len()], vec![1.0; self.taus.len()]);
        for i in 0..self.inverses.ncols() {
            update(&mut products, self.inverses.col_as_slice(i), self.taus, |product, inverse, tau| {
                product * inverse * tau * tau
            });
            // No factor is under 1e-16, so sixteen of them cannot underflow.
            if i % 16 == 15 || i + 1 == self.inverses.ncols() {
                logs.iter_mut().zip(&products).for_each(|(log, product)| *log -= product.ln());
                products.fill(1.0);
            }
        }
        logs
    }

    /// `(T + τ²I)⁻¹·vector` for each τ, as rows.
    pub(crate) fn solve(&self, vector: &[f64]) -> Mat<f64> {
        let mut rows = Mat::zeros(self.taus.len(), vector.len());
        let mut carried = vec![0.0; self.taus.len()];
        for (i, entry) in vector.iter().enumerate() {
            update(rows.col_as_slice_mut(i), &carried, self.inverses.col_as_slice(i), |_, carried, inverse| {
                (entry + carried) * inverse
            });
            carried
                .iter_mut()
                .zip(self.ratios.col_as_slice(i))
                .for_each(|(carried, ratio)| *carried = (entry + *carried) * ratio);
        }
        for i in (0..vector.len()).rev() {
            update(&mut carried, rows.col_as_slice(i), self.ratios.col_as_slice(i), |next, row, ratio| {
                flush(row + ratio * next)
            });
            rows.col_as_slice_mut(i).copy_from_slice(&carried);
        }
        rows
    }

    /// The lower triangle of `Σ weight·(T + τ²I)⁻¹`.
    pub(crate) fn weighted_sum(&self, weights: &[f64], par: Par) -> Mat<f64> {
        let size = self.inverses.ncols();
        let mut diagonals = Mat::zeros(weights.len(), size);
        let mut carried = vec![0.0; weights.len()];
        for i in (0..size).rev() {
            update(&mut carried, self.inverses.col_as_slice(i), self.ratios.col_as_slice(i), |next, inverse, ratio| {
                inverse + ratio * ratio * next
            });
            update(diagonals.col_as_slice_mut(i), &carried, weights, |_, diagonal, weight| diagonal * weight);
        }
        let mut sum = Mat::zeros(size, size);
        self.fill(sum.as_mut(), 0, &diagonals, &mut (diagonals.clone(), carried), par);
        sum
    }

    /// Fills the diagonal block that starts at `first`.
    ///
    /// Entry `(i, j)` of one inverse is its entry `(i, i)` times the ratios `j..i`. Split at any
    /// point between, that is a factor in `i` times a factor in `j`; so the sum's block below the
    /// middle is one product, and the two blocks on the diagonal recurse.
    fn fill(
        &self,
        mut block: MatMut<'_, f64>,
        first: usize,
        diagonals: &Mat<f64>,
        scratch: &mut (Mat<f64>, Vec<f64>),
        par: Par,
    ) {
        let (half, end) = (block.nrows() / 2, first + block.nrows());
        if half == 0 {
            block[(0, 0)] = diagonals.col_as_slice(first).iter().sum();
            return;
        }
        let middle = first + half;
        let (factors, running) = scratch;
        let extend = |running: &mut [f64], i: usize| {
            running
                .iter_mut()
                .zip(self.ratios.col_as_slice(i))
                .for_each(|(running, ratio)| *running = flush(*running * ratio));
        };
        running.fill(1.0);
        for j in (first..middle).rev() {
            extend(running, j);
            factors.col_as_slice_mut(j).copy_from_slice(running);
        }
        running.fill(1.0);
        for i in middle..end {
            update(factors.col_as_slice_mut(i), running, diagonals.col_as_slice(i), |_, running, diagonal| {
                running * diagonal
            });
            extend(running, i);
        }
        let (upper, _, below, lower) = block.rb_mut().split_at_mut(half, half);
        set_product(below, factors.get(.., middle..end).transpose(), factors.get(.., first..middle), par);
        self.fill(upper, first, diagonals, scratch, par);
        self.fill(lower, middle, diagonals, scratch, par);
    }
}
