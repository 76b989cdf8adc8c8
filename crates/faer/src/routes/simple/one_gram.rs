//! The `fast` route: everything from the tridiagonal form `GᵀG = QTQᵀ`, with no eigenvectors.
//!
//! It finds `S = (ZᵀZ + δ²I)^−½` in the basis `Q`, and then `Φ = ZS`. `G` is taken at `‖G‖_F = 1`.

use faer::{Mat, Par};
use spectral_sphere::{Answer, Multiplier, Route, Work};

use super::direction::{Checked, Factors};
use super::quadrature::{Node, Root, dual_change};
use crate::linalg::{
    Reduction, Resolvents, Tridiagonal, add_lower_product, add_product, borrow, converted, product, tabulate,
};
use crate::normals::Pairs;
use crate::routes::Problem;
use crate::routes::nodes::Nodes;

/// The quadrature's error is then `4·exp(−π²/0.7) = 3e-6`.
const SPACING: f64 = 0.7;
/// The last node relative to the largest possible singular value, for an error below that one.
const END: f64 = 40.0;
/// Covers both errors, so that the dual bound is one.
const QUADRATURE_ERROR: f64 = 1e-5;
/// The part of the dual that the smoothing may cost: a tenth of what `fast` allows.
const BIAS: f64 = 1e-4;
/// δ runs over `σ₁/2ʲ` for `j` below this. At 2⁻²², δ² is still far above the Gram matrix's rounding.
const OCTAVES: usize = 23;
/// δ is never above this: more smoothing would save no time.
const LARGEST_SMOOTHING: f64 = 5e-4;
/// The part of the norm that `f32` products may cost: half of what `fast` allows.
const SINGLE_PRECISION_BUDGET: f64 = 5e-4;

pub(crate) fn solve(problem: &Problem<'_>, pair: Pairs<'_>, reduction: &Reduction) -> Answer {
    let (gradient, par) = (borrow(problem.gradient), problem.par);
    let size = gradient.ncols();
    // x = QᵀGᵀu and q = Qᵀv.
    let mut vectors = Mat::zeros(size, 2);
    add_product(vectors.get_mut(.., ..1), problem.norm.recip(), gradient.transpose(), pair.left, par);
    vectors.get_mut(.., 1..).copy_from(pair.right);
    reduction.apply_transposed(vectors.as_mut(), Par::Seq);

    let largest = (1.01 * reduction.tridiagonal.norm_bound()).sqrt();
    let (smoothing, nuclear_bound) = choose_smoothing(&reduction.tridiagonal, largest);
    let reach = 2.0 * nuclear_bound;
    let Nodes { taus, weights } = Nodes::new(smoothing, SPACING, END * reach);
    let resolvents = Resolvents::new(&reduction.tridiagonal, &taus);
    let [xs, qs] = [0, 1].map(|which| resolvents.solve(vectors.col_as_slice(which)));
    let [with_x, with_q] = [&xs, &qs].map(|solved| product(solved.as_ref(), vectors.as_ref(), Par::Seq));
    let node = |j: usize| Node {
        weight: weights[j],
        a: (1.0 - with_x[(j, 0)]).max(0.0),
        b: with_q[(j, 1)],
        c: with_x[(j, 1)],
    };
    let nodes: Vec<Node> = (0..taus.len()).map(node).collect();
    let root = Root::find(&nodes, reach, smoothing);
    let lambda = root.lambda();

    let mut inverse_root = resolvents.weighted_sum(&weights, par);
    let corrections = Mat::from_fn(nodes.len(), 3, |j, which| root.correction(&nodes[j])[which]);
    let mut mixed = Mat::zeros(nodes.len(), size);
    // With Woodbury's [a, b, e] at each node: S += (bx − eq)·xᵀ − (ex + aq)·qᵀ.
    for (solved, [of_x, of_q], sign) in [(&xs, [1, 2], 1.0), (&qs, [2, 0], -1.0)] {
        for i in 0..size {
            let columns = [
                corrections.col_as_slice(of_x),
                xs.col_as_slice(i),
                corrections.col_as_slice(of_q),
                qs.col_as_slice(i),
            ];
            tabulate(mixed.col_as_slice_mut(i), columns, move |[of_x, x, of_q, q]| sign * of_x * x - of_q * q);
        }
        add_lower_product(inverse_root.as_mut(), 1.0, mixed.transpose(), solved.as_ref(), par);
    }

    let factors = Factors { problem, pair, lambda };
    let Checked { mut direction, norm_bound } = match single_precision_error(&inverse_root) {
        Some(error) => {
            factors.multiply(&reduction.congruence(converted::<f64, f32>(1.0, inverse_root.as_ref()), par), error)
        }
        None => factors.multiply(&reduction.congruence(inverse_root, par), 0.0),
    };
    let removed = problem.normals.remove(&mut direction, par)[(0, 0)];

    // Σ√(σᵢ² + δ²) = mδ + (1/π)∫ log det(I + GᵀG/τ²) dt is at least the nuclear norm.
    let logs = resolvents.log_determinants();
    let at_zero =
        size as f64 * smoothing + logs.iter().zip(&weights).map(|(log, weight)| log * weight).sum::<f64>() / 2.0;
    Answer {
        objective: problem.gradient.dot(direction.view()),
        tangent_error: problem.normals.tangent_error(direction.view(), par),
        norm_bound: norm_bound + removed.abs(),
        direction,
        multiplier: Multiplier::Scalar(lambda * problem.norm),
        dual_bound: (at_zero + dual_change(&nodes, lambda)) * (1.0 + QUADRATURE_ERROR) * problem.norm,
        work: Work::new(Route::OneGram, 1, root.trials),
        history: Vec::new(),
    }
}

/// What `f32` products would add to `‖Φ‖₂`, if `fast` can afford that. Their errors are like a
/// random matrix, of norm up to `4e-7·‖S‖_F/√m` as measured on real and Gaussian gradients.
fn single_precision_error(inverse_root: &Mat<f64>) -> Option<f64> {
    let error = 6e-7 * inverse_root.norm_l2() / (inverse_root.ncols() as f64).sqrt();
    (error <= SINGLE_PRECISION_BUDGET).then_some(error)
}

/// The largest δ within [`BIAS`], and a bound on `‖G‖_*`, from a count of the singular values in
/// each octave below `top`. A large δ keeps `S` small enough for `f32`.
fn choose_smoothing(gram: &Tridiagonal, top: f64) -> (f64, f64) {
    let edges: [f64; OCTAVES] = std::array::from_fn(|j| top / f64::from(1u32 << j));
    let above = gram.count_above(edges.map(|edge| edge * edge));
    let sum = |f: &dyn Fn(f64) -> f64| {
        let octaves = (1..OCTAVES).map(|j| (above[j] - above[j - 1]) * f(edges[j] * std::f64::consts::SQRT_2));
        octaves.sum::<f64>() + (gram.size() as f64 - above[OCTAVES - 1]) * f(0.0)
    };
    let nuclear = sum(&|sigma| sigma);
    // The smoothed dual exceeds the objective by Σδ²/√(σᵢ² + δ²), and λuvᵀ can add one σ = 0.
    let bias = |delta: f64| delta + sum(&|sigma| delta * delta / (sigma * sigma + delta * delta).sqrt());
    let fits = |&delta: &f64| delta <= LARGEST_SMOOTHING && bias(delta) <= BIAS * nuclear;
    (edges.into_iter().find(fits).unwrap_or(edges[OCTAVES - 1]), 2.0 * nuclear)
}
