//! The `exact` route: everything from one decomposition `G = PΣRᵀ`.

use faer::{Mat, MatRef, Par};
use spectral_sphere::{Answer, Multiplier, Route, Work};

use super::quadrature::{Node, Root, dual_change};
use crate::linalg::{Svd, add_product, borrow_mut, normalise, plus, product, product_like, project_out, tabulate};
use crate::normals::Pairs;
use crate::routes::Problem;
use crate::routes::nodes::Nodes;

/// δ relative to σ₁: at rounding level, so that it changes only what is noise anyway.
const SMOOTHING: f64 = 1e-15;
/// The quadrature's error is then `4·exp(−π²/0.26) = 1e-16`.
const SPACING: f64 = 0.26;
/// The last node relative to the largest possible singular value; its cube is `1/ε`.
const END: f64 = 2e5;

pub(crate) fn solve(problem: &Problem<'_>, pair: Pairs<'_>, svd: Svd) -> Answer {
    let (rank, unit, par) = (svd.values.len(), svd.values[0], problem.par);
    // One more pair, with singular value 0, holds the parts of u and v outside P and R.
    let (p, beyond_left) = coordinates(pair.left, svd.left.as_ref());
    let (q, beyond_right) = coordinates(pair.right, svd.right.as_ref());
    let s: Vec<f64> = svd.values.iter().map(|value| value / unit).chain([0.0]).collect();

    // The dual at λ is at least |λ| − ‖G‖_*, so its minimum lies within twice that norm.
    let reach = 2.0 * svd.nuclear_norm() / unit + 1.0;
    let Nodes { taus, weights } = Nodes::new(SMOOTHING, SPACING, END * reach);
    let mut d = Mat::zeros(rank + 1, taus.len());
    for (j, tau) in taus.iter().enumerate() {
        tabulate(d.col_as_slice_mut(j), [&s], |[s]| (s * s + tau * tau).recip());
    }
    let moments = Mat::from_fn(rank + 1, 3, |i, which| [p[i] * p[i], q[i] * q[i], p[i] * q[i] * s[i]][which]);
    let sums = product(moments.transpose(), d.as_ref(), Par::Seq);
    let node =
        |j: usize| Node { weight: weights[j], a: taus[j] * sums[(0, j)], b: taus[j] * sums[(1, j)], c: sums[(2, j)] };
    let nodes: Vec<Node> = (0..taus.len()).map(node).collect();
    let root = Root::find(&nodes, reach, SMOOTHING);

    // Φ = P·core·Rᵀ, where each node changes core = I by a matrix of rank two.
    let mut core = Mat::from_fn(rank + 1, rank + 1, |i, j| if i == j { s[i] / s[i].hypot(SMOOTHING) } else { 0.0 });
    let (mut xs, mut ys) = (Mat::zeros(rank + 1, 2 * nodes.len()), Mat::zeros(rank + 1, 2 * nodes.len()));
    for (j, (node, &tau)) in nodes.iter().zip(&taus).enumerate() {
        let ([a, b, e], columns) = (root.correction(node), [d.col_as_slice(j), &s, &p, &q]);
        tabulate(xs.col_as_slice_mut(2 * j), columns, move |[d, s, p, q]| d * (b * tau * p + e * s * q));
        tabulate(ys.col_as_slice_mut(2 * j), columns, move |[d, s, p, _]| d * s * p);
        tabulate(xs.col_as_slice_mut(2 * j + 1), columns, move |[d, s, p, q]| d * (a * s * q - e * tau * p));
        tabulate(ys.col_as_slice_mut(2 * j + 1), columns, move |[d, _, _, q]| d * tau * q);
    }
    add_product(core.as_mut(), -1.0, xs.as_ref(), ys.transpose(), par);

    let mut factor = product(core.get(.., ..rank), svd.right.transpose(), par);
    add_product(factor.as_mut(), 1.0, core.get(.., rank..), beyond_right.transpose(), par);
    let mut direction = product_like(problem.gradient, svd.left.as_ref(), factor.get(..rank, ..), par);
    add_product(borrow_mut(&mut direction), 1.0, beyond_left.as_ref(), factor.get(rank.., ..), par);
    problem.normals.remove(&mut direction, par);

    let lambda = root.lambda();
    let dual_bound = svd.nuclear_norm() + unit * dual_change(&nodes, lambda);
    drop((svd, core, factor));
    problem.answer(direction, Multiplier::Scalar(lambda * unit), dual_bound, Work::new(Route::OneSvd, 1, root.trials))
}

/// A unit vector's coordinates in `basis` followed by the length of the rest, and the rest's direction.
fn coordinates(vector: MatRef<'_, f64>, basis: MatRef<'_, f64>) -> (Vec<f64>, Mat<f64>) {
    let mut rest = vector.to_owned();
    let first = project_out(rest.as_mut(), basis, Par::Seq);
    let inside = plus(&first, 1.0, &project_out(rest.as_mut(), basis, Par::Seq));
    let length = normalise(rest.col_as_slice_mut(0));
    let is_noise = basis.ncols() == basis.nrows() || length < 4.0 * f64::EPSILON;
    (inside.col_as_slice(0).iter().copied().chain([if is_noise { 0.0 } else { length }]).collect(), rest)
}
