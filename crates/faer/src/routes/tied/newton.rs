//! Derivatives of the smoothed dual `Σ√(σᵢ² + δ²)` at one Λ, and Newton's equation for it.

use std::collections::VecDeque;

use faer::{Mat, MatRef, Par, unzip, zip};
use spectral_sphere::{Result, TieRule};

use crate::linalg::{
    Depth, Reduction, Svd, add_product, add_scaled, borrow, inner, plus, product, project_out, scale_rows,
};
use crate::normals::Pairs;
use crate::routes::Problem;

/// Conjugate gradients stop here at the latest; a truncated step still descends.
const MAX_STEPS: usize = 600;
/// Entries of earlier search directions that are kept: all of them up to `k = 40`.
const REMEMBERED_ENTRIES: usize = 1 << 20;

/// `Z = G + UΛVᵀ = PΣRᵀ`, with the pairs in its bases.
pub(super) struct Point<'a> {
    pub(super) multiplier: Mat<f64>,
    pub(super) svd: Svd,
    pub(super) pairs: Pairs<'a>,
    /// `PᵀU` and `RᵀV`.
    pub(super) inside: [Mat<f64>; 2],
    /// The Gram matrices of the parts of `U` outside `P`, and of `V` outside `R`.
    pub(super) outside: [Mat<f64>; 2],
    par: Par,
}

impl<'a> Point<'a> {
    pub(super) fn new(problem: &Problem<'_>, pairs: Pairs<'a>, multiplier: Mat<f64>) -> Result<Self> {
        let par = problem.par;
        let svd =
            Svd::new(borrow(problem.normals.shifted(problem.gradient, &multiplier, par).view()), Depth::Deep, par)?;
        let [(p, beyond_left), (q, beyond_right)] =
            [(pairs.left, &svd.left), (pairs.right, &svd.right)].map(|(vectors, basis)| {
                let mut rest = vectors.to_owned();
                (project_out(rest.as_mut(), basis.as_ref(), par), product(rest.transpose(), rest.as_ref(), par))
            });
        Ok(Self { multiplier, svd, pairs, inside: [p, q], outside: [beyond_left, beyond_right], par })
    }

    /// The smoothed dual, less its constant part `mδ`.
    pub(super) fn value(&self, smoothing: f64) -> f64 {
        self.svd.values.iter().map(|s| s.hypot(smoothing) - smoothing).sum()
    }

    /// The part of the dual that the smoothed direction gives up.
    pub(super) fn bias(&self, smoothing: f64) -> f64 {
        self.svd.values.iter().map(|s| s * (1.0 - s / s.hypot(smoothing))).sum::<f64>() / self.svd.nuclear_norm()
    }

    /// The smoothed dual's gradient in Λ.
    pub(super) fn slope(&self, smoothing: f64) -> Mat<f64> {
        self.component(|s| s / s.hypot(smoothing))
    }

    /// The constrained part of `UᵀP·f(Σ)·RᵀV`.
    pub(super) fn component(&self, f: impl Fn(f64) -> f64) -> Mat<f64> {
        let [p, q] = &self.inside;
        self.pairs.constrained(product(
            p.transpose(),
            scale_rows(q.as_ref(), |i| f(self.svd.values[i])).as_ref(),
            self.par,
        ))
    }

    /// Solves `Hessian·step = −slope` by preconditioned conjugate gradients.
    pub(super) fn newton_step(&self, slope: &Mat<f64>, smoothing: f64) -> Result<Mat<f64>> {
        let hessian = Hessian::new(self, smoothing);
        let preconditioner = hessian.preconditioner()?;
        let size = slope.norm_l2();
        // Tighter as the slope falls, which keeps Newton's convergence quadratic.
        let enough = (size * size.clamp(1e-5, 0.03)).max(1e-15);
        let mut step = Mat::zeros(slope.nrows(), slope.ncols());
        let mut residual = -slope;
        // With many singular values near 0 the Hessian's condition is 1/δ, and the usual short
        // recurrence loses conjugacy. So each search is made conjugate to all that fit in memory.
        let mut earlier: VecDeque<[Mat<f64>; 2]> = VecDeque::new();
        let capacity = (REMEMBERED_ENTRIES / slope.nrows().pow(2)).max(1);
        for _ in 0..MAX_STEPS {
            if residual.norm_l2() <= enough {
                break;
            }
            let mut search = self.pairs.constrained(preconditioner(&residual));
            for [direction, image] in &earlier {
                let overlap = inner(&search, image);
                add_scaled(&mut search, -overlap, direction);
            }
            let image = hessian.apply(&search);
            let scale = inner(&search, &image).sqrt().recip();
            if !scale.is_normal() {
                break;
            }
            let [search, image] = [search * scale, image * scale];
            let length = inner(&residual, &search);
            add_scaled(&mut step, length, &search);
            add_scaled(&mut residual, -length, &image);
            if earlier.len() == capacity {
                earlier.pop_front();
            }
            earlier.push_back([search, image]);
        }
        Ok(step)
    }
}

/// The second derivative as an operator on `k×k` matrices; the `k²×k²` matrix is never formed.
///
/// With `X = (PᵀU)·D·(RᵀV)ᵀ`, the direction changes by `same∘X + swapped∘Xᵀ` within the bases,
/// and by terms `A·D·B` across and outside them.
struct Hessian<'a> {
    point: &'a Point<'a>,
    smoothing: f64,
    same: Mat<f64>,
    swapped: Mat<f64>,
    /// Each `(A, B)`.
    beyond: [(Mat<f64>, Mat<f64>); 2],
}

impl<'a> Hessian<'a> {
    fn new(point: &'a Point<'a>, smoothing: f64) -> Self {
        let (s, delta2) = (&point.svd.values, smoothing * smoothing);
        let r: Vec<f64> = s.iter().map(|s| s.hypot(smoothing)).collect();
        // The divided differences of σ/r over σᵢ − σⱼ and over σᵢ + σⱼ, free of cancellation.
        let coefficients = |sign: f64| {
            Mat::from_fn(s.len(), s.len(), |i, j| {
                let (rr, ss) = (r[i] * r[j], s[i] * s[j]);
                let even = delta2 * (1.0 + (s[i] * s[i] + s[j] * s[j] + delta2) / (rr + ss));
                (even + sign * (delta2 + rr + ss)) / (2.0 * rr * (r[i] + r[j]))
            })
        };
        let [left, right] = point
            .inside
            .each_ref()
            .map(|x| product(x.transpose(), scale_rows(x.as_ref(), |i| r[i].recip()).as_ref(), point.par));
        let [beyond_left, beyond_right] = point.outside.clone();
        let beyond = [(beyond_left, plus(&right, smoothing.recip(), &beyond_right)), (left, beyond_right)];
        Self { point, smoothing, same: coefficients(1.0), swapped: coefficients(-1.0), beyond }
    }

    fn triple(&self, a: MatRef<'_, f64>, b: MatRef<'_, f64>, c: MatRef<'_, f64>) -> Mat<f64> {
        product(product(a, b, self.point.par).as_ref(), c, self.point.par)
    }

    fn apply(&self, change: &Mat<f64>) -> Mat<f64> {
        let ([p, q], par) = (&self.point.inside, self.point.par);
        let x = self.triple(p.as_ref(), change.as_ref(), q.transpose());
        let within = zip!(&self.same, &self.swapped, &x, x.transpose())
            .map(|unzip!(same, swapped, x, xt)| same * x + swapped * xt);
        let mut image = self.triple(p.transpose(), within.as_ref(), q.as_ref());
        for (a, b) in &self.beyond {
            add_product(image.as_mut(), 1.0, product(a.as_ref(), change.as_ref(), par).as_ref(), b.as_ref(), par);
        }
        self.point.pairs.constrained(image)
    }

    /// Division by the Hessian's diagonal, in a basis that separates its stiff directions.
    fn preconditioner(&self) -> Result<impl Fn(&Mat<f64>) -> Mat<f64>> {
        let (pairs, par) = (self.point.pairs, self.point.par);
        let [(_, right), (left, _)] = &self.beyond;
        let basis = match pairs.rule {
            TieRule::Diagonal => Mat::identity(pairs.count(), pairs.count()),
            TieRule::Symmetric => {
                let stiffness = plus(left, 1.0, right);
                Reduction::new(&stiffness / stiffness.norm_max()).eigen(<[f64]>::len, par)?.1
            }
        };
        let [a, b] = self.point.inside.each_ref().map(|x| product(x.as_ref(), basis.as_ref(), par));
        let times = |x: &Mat<f64>, y: &Mat<f64>| zip!(x, y).map(|unzip!(x, y)| x * y);
        let mut diagonal = self.triple(times(&a, &a).transpose(), self.same.as_ref(), times(&b, &b).as_ref());
        diagonal += self.triple(times(&a, &b).transpose(), self.swapped.as_ref(), times(&a, &b).as_ref());
        for (a, b) in &self.beyond {
            let [a, b] = [a, b].map(|x| self.triple(basis.transpose(), x.as_ref(), basis.as_ref()));
            add_product(
                diagonal.as_mut(),
                1.0,
                a.diagonal().column_vector().as_mat(),
                b.diagonal().column_vector().as_mat().transpose(),
                par,
            );
        }
        let diagonal = plus(&diagonal, 1.0, &diagonal.transpose().to_owned());
        let floor = 1e-6 * self.smoothing / self.point.svd.values[0] * diagonal.norm_max();
        Ok(move |residual: &Mat<f64>| {
            let rotated = self.triple(basis.transpose(), residual.as_ref(), basis.as_ref());
            let divided = zip!(&rotated, &diagonal).map(|unzip!(entry, diagonal)| entry / f64::max(*diagonal, floor));
            self.triple(basis.as_ref(), divided.as_ref(), basis.transpose())
        })
    }
}
