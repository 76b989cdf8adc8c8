//! The barrier problem at one multiplier: its solution `Φ`, and how `Φ` moves with Λ and μ.
//!
//! `⟨Z, Φ⟩ + μ·ln det(I − ΦᵀΦ)` is largest when `Φ` has the singular vectors of `Z = G + UΛVᵀ`
//! and the values `φ = σ/(μ + r)`, where `r = √(μ² + σ²)`. That maximum is the barrier dual.

use spectral_sphere::Result;

use super::normals::Pairs;
use crate::linalg::{Dense, Svd, add_product, plain, product, scale_columns, transposed};

/// A multiplier with the decomposition `Z = PΣRᵀ`.
pub(super) struct Point {
    pub(super) multiplier: Dense,
    pub(super) svd: Svd,
}

impl Point {
    pub(super) fn new(gradient: &Dense, pairs: &Pairs, multiplier: Dense) -> Result<Self> {
        let mut shifted = gradient.clone();
        pairs.add(&mut shifted, &multiplier);
        let mut svd = Svd::new(shifted, pairs.threads)?;
        let rank = svd.significant().len();
        svd.values[rank..].fill(0.0);
        Ok(Self { multiplier, svd })
    }

    /// The barrier dual, up to a term in μ alone.
    pub(super) fn barrier_dual(&self, weight: f64) -> f64 {
        self.svd.values.iter().map(|value| value.hypot(weight)).map(|r| r - weight * (r / weight).ln_1p()).sum()
    }
}

/// The derivative of `Φ` at a point, for one barrier weight μ.
pub(super) struct Linearisation<'a> {
    pub(super) pairs: &'a Pairs,
    svd: &'a Svd,
    weight: f64,
    /// `PᵀU`.
    pub(super) left: Dense,
    /// `RᵀV`.
    pub(super) right: Dense,
    /// `U − PPᵀU`.
    outside: Dense,
    /// The Gram matrix of `outside`.
    pub(super) outside_gram: Dense,
    /// `φ/σ`: the response to a change of `Z` outside the span of `P`.
    pub(super) gains: Vec<f64>,
    /// `VᵀR·diag(gains)·RᵀV`.
    pub(super) right_gain: Dense,
    /// Within that span, a change `X` gives the change `direct∘X + mirrored∘Xᵀ`.
    pub(super) direct: Dense,
    pub(super) mirrored: Dense,
}

impl<'a> Linearisation<'a> {
    pub(super) fn new(point: &'a Point, pairs: &'a Pairs, weight: f64) -> Self {
        let (svd, threads) = (&point.svd, pairs.threads);
        let left = product(transposed(&svd.left), plain(&pairs.left), threads);
        let right = product(transposed(&svd.right), plain(&pairs.right), threads);
        let outside = &pairs.left - product(plain(&svd.left), plain(&left), threads);
        let outside_gram = product(transposed(&outside), plain(&outside), threads);
        let gains: Vec<f64> = svd.values.iter().map(|value| (weight + value.hypot(weight)).recip()).collect();
        let right_gain = weighted_product(&right, |i| gains[i], &right, pairs);

        // The divided differences (φᵢ ∓ φⱼ)/(σᵢ ∓ σⱼ), in forms that do not cancel.
        let size = gains.len();
        let (mut direct, mut mirrored) = (Dense::zeros(size, size), Dense::zeros(size, size));
        for j in 0..size {
            for i in 0..size {
                let (a, b) = (svd.values[i] * gains[i], svd.values[j] * gains[j]);
                let common = weight * gains[i] * gains[j];
                let symmetric = common / (1.0 + a * b);
                let skew = common / (weight * (gains[i] + gains[j]) + 0.5 * (a - b).powi(2));
                (direct[(i, j)], mirrored[(i, j)]) = (symmetric + skew, symmetric - skew);
            }
        }
        Self { pairs, svd, weight, left, right, outside, outside_gram, gains, right_gain, direct, mirrored }
    }

    /// The `i`th singular value of `Φ`, extrapolated linearly to the weight `(1 − cut)·μ`.
    fn value(&self, i: usize, cut: f64) -> f64 {
        let value = self.svd.values[i];
        value * self.gains[i] * (1.0 + cut * self.weight / value.hypot(self.weight))
    }

    /// The normal part of that `Φ`. With no cut it is the barrier dual's gradient.
    pub(super) fn slope(&self, cut: f64) -> Dense {
        self.pairs.restrict(&weighted_product(&self.left, |i| self.value(i, cut), &self.right, self.pairs))
    }

    /// The change of the slope for a change of Λ: the barrier dual's Hessian times `step`.
    pub(super) fn curvature(&self, step: &Dense) -> Dense {
        let threads = self.pairs.threads;
        let inside = product(plain(&self.response(step)), plain(&self.right), threads);
        let mut block = product(transposed(&self.left), plain(&inside), threads);
        let outside = product(plain(&self.outside_gram), plain(step), threads);
        add_product(&mut block, plain(&outside), plain(&self.right_gain), threads);
        self.pairs.restrict(&block)
    }

    /// `Φ` extrapolated linearly by `step` in Λ and by `cut` in μ.
    pub(super) fn direction(&self, step: &Dense, cut: f64) -> Dense {
        let threads = self.pairs.threads;
        let mut core = self.response(step);
        for i in 0..core.nrows() {
            core[(i, i)] += self.value(i, cut);
        }
        let mut turned = product(plain(&self.svd.left), plain(&core), threads);
        let gained = scale_columns(product(plain(step), transposed(&self.right), threads), |j| self.gains[j]);
        add_product(&mut turned, plain(&self.outside), plain(&gained), threads);
        product(plain(&turned), transposed(&self.svd.right), threads)
    }

    /// The change of `PᵀΦR` for a change of Λ.
    fn response(&self, step: &Dense) -> Dense {
        let threads = self.pairs.threads;
        let moved = product(plain(&self.left), plain(step), threads);
        let change = product(plain(&moved), transposed(&self.right), threads);
        change
            .transpose()
            .zip_zip_map(&self.mirrored, &change.component_mul(&self.direct), |x, factor, y| factor * x + y)
    }
}

/// `aᵀ·diag(weight)·b`.
pub(super) fn weighted_product(a: &Dense, weight: impl Fn(usize) -> f64, b: &Dense, pairs: &Pairs) -> Dense {
    product(plain(&scale_columns(a.transpose(), weight)), plain(b), pairs.threads)
}

#[cfg(test)]
mod tests {
    use spectral_sphere::{Threads, TieRule};

    use super::*;
    use crate::linalg::{Qr, scattered};

    #[test]
    fn the_linearisation_matches_finite_differences() {
        let frame = |rows| Qr::new(scattered(rows, 3), Threads::ONE).q.apply(Dense::identity(3, 3), Threads::ONE);
        let (gradient, weight, length) = (scattered(7, 2) * scattered(2, 5), 0.2, 1e-6);
        for rule in [TieRule::Symmetric, TieRule::Diagonal] {
            let pairs = Pairs { left: frame(7), right: frame(5), rule, threads: Threads::ONE };
            let (zero, step) = (Dense::zeros(3, 3), pairs.restrict(&scattered(3, 3)) * length);
            let here = Point::new(&gradient, &pairs, zero.clone()).unwrap();
            let there = Point::new(&gradient, &pairs, step.clone()).unwrap();
            let (model, moved) =
                (Linearisation::new(&here, &pairs, weight), Linearisation::new(&there, &pairs, weight));
            let lighter = Linearisation::new(&there, &pairs, weight * (1.0 - length));

            let rise = there.barrier_dual(weight) - here.barrier_dual(weight);
            assert!((rise - model.slope(0.0).dot(&step)).abs() < 1e-4 * length);
            assert!((moved.slope(0.0) - model.slope(0.0) - model.curvature(&step)).amax() < 1e-4 * length);
            assert!((lighter.direction(&zero, 0.0) - model.direction(&step, length)).amax() < 1e-4 * length);
        }
    }
}
