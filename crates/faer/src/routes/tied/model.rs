//! The smoothed dual of a small tie from one factorisation, by Woodbury's identity on `2k×2k`
//! blocks. Its minimiser is only a start: the search certifies it with a factorisation of its own.
//!
//! At each node, `[U V]` sees the resolvent of `Z` as `𝒢 = [[A, −C], [Cᵀ, B]]`. Adding `UDVᵀ` to
//! `Z` turns that into `(I + 𝒢J)⁻¹𝒢` with `J = [[0, D], [−D, 0]]`, and adds `½·log det(I + 𝒢J)` to
//! the integrand of the dual. The slope is then `Σw·C` and the Hessian `E ↦ Σw·(AEB − CEC)`.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::lu::partial_pivoting::{factor, solve};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Mat, Par};
use spectral_sphere::TieRule;

use super::newton::Point;
use crate::linalg::{add_product, cholesky, dot, inner, plus, product, scale_rows};
use crate::routes::nodes::Nodes;

/// Enough for δ to shrink to rounding level.
const MAX_LEVELS: usize = 20;
/// The quadrature's error is then `4·exp(−π²/0.45) = 1e-9`.
const SPACING: f64 = 0.45;
/// The last node relative to the nuclear norm, for an error below that one.
const END: f64 = 1e3;
/// Evaluations at one δ, after which the search does better with its own steps.
const MAX_EVALUATIONS: usize = 40;

/// Whether the model is cheaper than the factorisations that it saves.
pub(super) fn pays(multiplicity: usize, columns: usize) -> bool {
    multiplicity <= 16 && 16 * multiplicity <= columns
}

/// Follows the model's minimum while δ shrinks from `smoothing` by the factor `shrink`, until the
/// bias is within `bias`. Returns the change of Λ, and the last δ.
pub(super) fn minimise(point: &Point<'_>, mut smoothing: f64, shrink: f64, bias: f64) -> (Mat<f64>, f64) {
    let count = point.pairs.count();
    let mut change = Mat::zeros(count, count);
    for _ in 0..MAX_LEVELS {
        // The change can bring k singular values near δ, and each of those costs up to 0.3·δ.
        let is_last = point.bias(smoothing) + 0.3 * count as f64 * smoothing / point.svd.nuclear_norm() <= bias;
        let enough = if is_last { bias } else { 0.01 };
        if !Model::new(point, smoothing).descend(&mut change, enough) || is_last {
            break;
        }
        smoothing /= shrink;
    }
    (change, smoothing)
}

struct Model<'a> {
    point: &'a Point<'a>,
    weights: Vec<f64>,
    /// `𝒢` at each node.
    resolvents: Vec<Mat<f64>>,
}

/// The model at one change of Λ.
struct Evaluation {
    value: f64,
    /// `A`, `B` and `C` after the change: one row for each node, one column for each entry.
    blocks: [Mat<f64>; 3],
}

impl<'a> Model<'a> {
    fn new(point: &'a Point<'a>, smoothing: f64) -> Self {
        let (k, s) = (point.pairs.count(), &point.svd.values);
        let Nodes { taus, weights } = Nodes::new(smoothing, SPACING, END * point.svd.nuclear_norm());
        let d = Mat::from_fn(s.len(), taus.len(), |i, node| (s[i] * s[i] + taus[node] * taus[node]).recip());
        let ([p, q], [beyond_left, beyond_right]) = (&point.inside, &point.outside);
        let sq = scale_rows(q.as_ref(), |i| s[i]);
        let [a, b, c] = [(p, p), (q, q), (p, &sq)].map(|(x, y)| {
            let moments = Mat::from_fn(s.len(), k * k, |i, entry| x[(i, entry / k)] * y[(i, entry % k)]);
            product(d.transpose(), moments.as_ref(), Par::Seq)
        });
        let resolvent = |(node, &tau): (usize, &f64)| {
            Mat::from_fn(2 * k, 2 * k, |i, j| match (i.checked_sub(k), j.checked_sub(k)) {
                (None, None) => tau * a[(node, i * k + j)] + beyond_left[(i, j)] / tau,
                (Some(i), Some(j)) => tau * b[(node, i * k + j)] + beyond_right[(i, j)] / tau,
                (None, Some(j)) => -c[(node, i * k + j)],
                (Some(i), None) => c[(node, j * k + i)],
            })
        };
        Self { point, weights, resolvents: taus.iter().enumerate().map(resolvent).collect() }
    }

    fn evaluate(&self, change: &Mat<f64>) -> Evaluation {
        let k = change.nrows();
        let mut evaluation = Evaluation { value: 0.0, blocks: [(); 3].map(|()| Mat::zeros(self.weights.len(), k * k)) };
        let scratch = factor::lu_in_place_scratch::<usize, f64>(2 * k, 2 * k, Par::Seq, Default::default());
        let mut memory =
            MemBuffer::new(scratch.or(solve::solve_in_place_scratch::<usize, f64>(2 * k, 2 * k, Par::Seq)));
        let (stack, mut forward, mut backward) = (MemStack::new(&mut memory), vec![0_usize; 2 * k], vec![0; 2 * k]);
        for (node, (resolvent, weight)) in self.resolvents.iter().zip(&self.weights).enumerate() {
            let mut system = Mat::identity(2 * k, 2 * k);
            add_product(system.get_mut(.., ..k), -1.0, resolvent.get(.., k..), change.as_ref(), Par::Seq);
            add_product(system.get_mut(.., k..), 1.0, resolvent.get(.., ..k), change.as_ref(), Par::Seq);
            let (_, rows) =
                factor::lu_in_place(system.as_mut(), &mut forward, &mut backward, Par::Seq, stack, Default::default());
            let mut changed = resolvent.clone();
            solve::solve_in_place(system.as_ref(), system.as_ref(), rows, changed.as_mut(), Par::Seq, stack);
            evaluation.value += weight / 2.0 * (0..2 * k).map(|i| system[(i, i)].abs().ln()).sum::<f64>();
            let [a, b, c] = &mut evaluation.blocks;
            for (i, j) in (0..k).flat_map(|i| (0..k).map(move |j| (i, j))) {
                let at = (node, i * k + j);
                (a[at], b[at], c[at]) = (changed[(i, j)], changed[(k + i, k + j)], -changed[(i, k + j)]);
            }
        }
        evaluation
    }

    fn slope(&self, at: &Evaluation) -> Mat<f64> {
        let (k, c) = (self.point.pairs.count(), &at.blocks[2]);
        self.point.pairs.constrained(Mat::from_fn(k, k, |i, j| dot(c.col_as_slice(i * k + j), &self.weights)))
    }

    /// Solves Newton's equation for the free entries of Λ; `None` if rounding has made it indefinite.
    fn newton_step(&self, at: &Evaluation, slope: &Mat<f64>) -> Option<Mat<f64>> {
        let (k, [a, b, c]) = (slope.nrows(), &at.blocks);
        let weighted = |block: &Mat<f64>| scale_rows(block.as_ref(), |node| self.weights[node]);
        let mut tensor = product(a.transpose(), weighted(b).as_ref(), Par::Seq);
        add_product(tensor.as_mut(), -1.0, c.transpose(), weighted(c).as_ref(), Par::Seq);
        let is_free = |&(i, j): &(usize, usize)| i == j || self.point.pairs.rule == TieRule::Symmetric;
        let free: Vec<_> = (0..k).flat_map(|i| (0..=i).map(move |j| (i, j))).filter(is_free).collect();
        let mut hessian = Mat::from_fn(free.len(), free.len(), |row, column| {
            let ((i, j), (l, m)) = (free[row], free[column]);
            [(i, j, l, m), (j, i, l, m), (i, j, m, l), (j, i, m, l)]
                .iter()
                .map(|(i, j, l, m)| tensor[(i * k + l, m * k + j)])
                .sum::<f64>()
        });
        cholesky(hessian.as_mut(), Par::Seq).then_some(())?;
        let mut solved = Mat::from_fn(free.len(), 1, |row, _| -2.0 * slope[free[row]]);
        solve_lower_triangular_in_place(hessian.as_ref(), solved.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(hessian.transpose(), solved.as_mut(), Par::Seq);
        let mut step = Mat::zeros(k, k);
        for (&(i, j), entry) in free.iter().zip(solved.col_as_slice(0)) {
            step[(i, j)] += entry;
            step[(j, i)] += entry;
        }
        Some(step)
    }

    /// Takes damped Newton steps, and says whether the slope came within `enough`.
    fn descend(&self, change: &mut Mat<f64>, enough: f64) -> bool {
        // The far nodes multiply the rounding of their logarithms by their large weights.
        let rounding = 100.0 * f64::EPSILON * END * self.point.svd.nuclear_norm();
        let (mut current, mut length) = (self.evaluate(change), 1.0);
        for _ in 0..MAX_EVALUATIONS {
            let slope = self.slope(&current);
            if slope.norm_l2() <= enough {
                return true;
            }
            let Some(step) = self.newton_step(&current, &slope) else { break };
            let moved = plus(change, length, &step);
            let trial = self.evaluate(&moved);
            if trial.value <= current.value + 0.1 * length * inner(&slope, &step) + rounding {
                (*change, current, length) = (moved, trial, 1.0);
            } else {
                length /= 4.0;
            }
        }
        false
    }
}
