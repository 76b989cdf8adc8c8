//! The Newton equations of the barrier dual.
//!
//! A few unknowns are solved for by Cholesky. Many are solved for by conjugate directions, from
//! products with the Hessian alone, so the cost does not grow like `k⁶`.

use nalgebra::{Cholesky, DVector, Dyn};
use spectral_sphere::{Result, TieRule};

use super::point::{Linearisation, weighted_product};
use crate::linalg::{Dense, eigen, inner, plain, product, scale_columns, symmetric_part, transposed};

/// Up to here (eight pairs under the symmetric rule) the Hessian costs no more to form than an
/// iterative solve does on a degenerate problem.
const DENSE_UNKNOWNS: usize = 36;

/// The most conjugate directions: enough to span the unknowns of 32 pairs.
const MAX_DIRECTIONS: usize = 528;

/// The most entries of earlier directions and their images to keep: 128 MB.
const MEMORY: usize = 1 << 23;

/// The preconditioned residual must fall by this factor, for the step to be nearly Newton's.
const REDUCTION: f64 = 1e-2;

pub(super) enum Newton<'a> {
    Factored { entries: Vec<(usize, usize)>, factor: Cholesky<f64, Dyn> },
    Iterative { model: &'a Linearisation<'a>, basis: Dense, diagonal: Dense },
}

impl<'a> Newton<'a> {
    pub(super) fn new(model: &'a Linearisation<'a>) -> Result<Self> {
        let count = model.pairs.count();
        let entries: Vec<(usize, usize)> = match model.pairs.rule {
            TieRule::Symmetric => (0..count).flat_map(|j| (0..=j).map(move |i| (i, j))).collect(),
            TieRule::Diagonal => (0..count).map(|i| (i, i)).collect(),
        };
        if entries.len() <= DENSE_UNKNOWNS
            && let Some(factor) = factorise(model, &entries)
        {
            return Ok(Self::Factored { entries, factor });
        }
        let basis = match model.pairs.rule {
            TieRule::Symmetric => decoupling_basis(model)?,
            TieRule::Diagonal => Dense::identity(count, count),
        };
        Ok(Self::Iterative { model, diagonal: hessian_diagonal(model, &basis), basis })
    }

    /// The change of Λ that cancels `slope` to first order, but for at most `remainder` in norm.
    pub(super) fn cancel(&self, slope: &Dense, remainder: f64) -> Dense {
        match self {
            Self::Factored { entries, factor } => unpack(entries, &-factor.solve(&pack(entries, slope)), slope.nrows()),
            Self::Iterative { model, basis, diagonal } => conjugate_directions(model, -slope, remainder, |residual| {
                if model.pairs.rule == TieRule::Diagonal {
                    return residual.component_div(diagonal);
                }
                let times = |a, b| product(a, b, model.pairs.threads);
                let half = times(transposed(basis), plain(residual));
                let scaled = product(plain(&half), plain(basis), model.pairs.threads).component_div(diagonal);
                let half = product(plain(basis), plain(&scaled), model.pairs.threads);
                symmetric_part(&product(plain(&half), transposed(basis), model.pairs.threads))
            }),
        }
    }
}

/// The inner products of `matrix` with the basis that [`unpack`] uses.
fn pack(entries: &[(usize, usize)], matrix: &Dense) -> DVector<f64> {
    DVector::from_iterator(entries.len(), entries.iter().map(|&(i, j)| matrix[(i, j)] + matrix[(j, i)]))
}

/// `Σ x·(eᵢeⱼᵀ + eⱼeᵢᵀ)`.
fn unpack(entries: &[(usize, usize)], coordinates: &DVector<f64>, size: usize) -> Dense {
    let mut matrix = Dense::zeros(size, size);
    for (&(i, j), value) in entries.iter().zip(coordinates) {
        matrix[(i, j)] += value;
        matrix[(j, i)] += value;
    }
    matrix
}

/// Curvatures range from μ to 1/μ, so rounding can leave the Hessian indefinite. The smallest
/// ridge that repairs it is added.
fn factorise(model: &Linearisation<'_>, entries: &[(usize, usize)]) -> Option<Cholesky<f64, Dyn>> {
    let size = entries.len();
    let mut hessian = Dense::zeros(size, size);
    for j in 0..size {
        let unit = unpack(entries, &DVector::from_fn(size, |i, _| f64::from(i == j)), model.pairs.count());
        hessian.set_column(j, &pack(entries, &model.curvature(&unit)));
    }
    let noise = f64::EPSILON * hessian.diagonal().max();
    [1.0, 1e1, 1e2, 1e4].into_iter().find_map(|ridge| {
        (symmetric_part(&hessian) + Dense::from_diagonal_element(size, size, ridge * noise)).cholesky()
    })
}

/// Preconditioned conjugate gradients, with each direction made conjugate to all that are kept.
/// The short recurrence alone loses conjugacy at these condition numbers.
fn conjugate_directions(
    model: &Linearisation<'_>,
    mut residual: Dense,
    remainder: f64,
    precondition: impl Fn(&Dense) -> Dense,
) -> Dense {
    let mut solution = Dense::zeros(residual.nrows(), residual.ncols());
    let mut earlier = std::collections::VecDeque::<(Dense, Dense)>::new();
    let mut goal = None;
    for _ in 0..MAX_DIRECTIONS {
        let mut direction = precondition(&residual);
        let size = inner(&direction, &residual);
        if size <= *goal.get_or_insert(REDUCTION * REDUCTION * size) && residual.norm() <= remainder {
            break;
        }
        for (old, image) in &earlier {
            let overlap = inner(image, &direction);
            direction.zip_apply(old, |entry, old| *entry -= overlap * old);
        }
        let mut image = model.curvature(&direction);
        let length = inner(&direction, &image).sqrt();
        if !length.is_normal() {
            break;
        }
        direction /= length;
        image /= length;
        let distance = inner(&direction, &residual);
        solution.zip_apply(&direction, |entry, along| *entry += distance * along);
        residual.zip_apply(&image, |entry, along| *entry -= distance * along);
        if earlier.len() * residual.len() > MEMORY {
            earlier.pop_front();
        }
        earlier.push_back((direction, image));
    }
    solution
}

/// The stiff part of the Hessian is close to `D ↦ sym(A·D·B)`, where `A` and `B` weigh the small
/// singular directions on the left and on the right. This basis makes both diagonal.
fn decoupling_basis(model: &Linearisation<'_>) -> Result<Dense> {
    let threads = model.pairs.threads;
    let steepest = model.gains[model.gains.len() - 1];
    let left_gain =
        weighted_product(&model.left, |i| model.gains[i], &model.left, model.pairs) + &model.outside_gram * steepest;
    let (values, vectors) = eigen(&symmetric_part(&(&left_gain + &model.right_gain)), threads)?;
    let whitening = scale_columns(vectors, |j| values[j].max(model.gains[0]).sqrt().recip());
    let half = product(transposed(&whitening), plain(&model.right_gain), threads);
    let (_, vectors) = eigen(&symmetric_part(&product(plain(&half), plain(&whitening), threads)), threads)?;
    Ok(product(plain(&whitening), plain(&vectors), threads))
}

/// The curvature along each `yᵢyⱼᵀ + yⱼyᵢᵀ`, without the cross terms between its two halves.
fn hessian_diagonal(model: &Linearisation<'_>, basis: &Dense) -> Dense {
    let threads = model.pairs.threads;
    let between = |a: &Dense, kernel: &Dense, b: &Dense| {
        product(transposed(a), plain(&product(plain(kernel), plain(b), threads)), threads)
    };
    let left = product(plain(&model.left), plain(basis), threads);
    let right = product(plain(&model.right), plain(basis), threads);
    let both = left.component_mul(&right);
    let direct = between(&left.component_mul(&left), &model.direct, &right.component_mul(&right));
    let outside = between(basis, &model.outside_gram, basis).diagonal().abs()
        * between(basis, &model.right_gain, basis).diagonal().transpose();
    let diagonal = symmetric_part(&(&direct + between(&both, &model.mirrored, &both) + outside));
    // The two inside terms can cancel; what is left of them is then rounding error.
    diagonal.zip_map(&symmetric_part(&direct), |entry, direct| entry.max(1e-12 * direct).max(f64::MIN_POSITIVE))
}
