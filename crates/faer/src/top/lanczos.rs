//! A simple top eigenvector by Lanczos, with a proof that it is the top one and has no tie.

use faer::reborrow::*;
use faer::{Mat, MatMut, MatRef, Par};
use spectral_sphere::Ties;

use super::{Leading, root};
use crate::linalg::{Packed, Tridiagonal, Vector, add_to_diagonal, cholesky, normalise, product, project_out};

/// Steps between two tests for convergence.
const STRIDE: usize = 8;

/// The top eigenvector of the Gram matrix with this lower triangle and trace 1.
///
/// `None` if it may be tied, or if Lanczos would take longer than a full reduction.
pub(super) fn simple_top(lower: &Mat<f64>, ties: &Ties, start: Option<&[f64]>, par: Par) -> Option<Leading> {
    let size = lower.nrows();
    let (top, next, vector) = converge(Packed::new(lower.as_ref()), size, start)?;
    let gap = 1.0 - root(next / top);
    let may_all_tie = size as f64 * (1.0 - ties.spread).powi(2) * top <= 1.0 + f64::EPSILON.sqrt();
    if may_all_tie {
        return None;
    }
    // The next Ritz value is only a lower bound, so a part of its gap is proved as well.
    // (1 − t)²σ₁²I − (A − σ₁²vvᵀ) is definite exactly when no other value is within t of σ₁.
    let clearance = ties.width().max(gap / 16.0);
    let v = vector.col_as_slice(0);
    let mut slack = Mat::zeros(size, size);
    for j in 0..size {
        let entries = lower.col_as_slice(j)[j..].iter().zip(&v[j..]).map(|(entry, v_i)| top * v[j] * v_i - entry);
        slack.col_as_slice_mut(j)[j..].iter_mut().zip(entries).for_each(|(slack, entry)| *slack = entry);
    }
    add_to_diagonal(slack.as_mut(), (1.0 - clearance).powi(2) * top);
    cholesky(slack.as_mut(), par).then_some(Leading { vectors: vector, gap })
}

/// The two largest Ritz values and the top Ritz vector, once its residual is at rounding level.
fn converge(mut matrix: Packed, size: usize, start: Option<&[f64]>) -> Option<(f64, f64, Mat<f64>)> {
    let (mut x, mut y) = (Vector::zeros(size), Vector::zeros(size));
    match start {
        Some(start) => x.copy_from_slice(start),
        // A fixed sequence with no pattern that real weights could share.
        None => x
            .iter_mut()
            .enumerate()
            .for_each(|(i, x)| *x = ((i * i + 1) as f64 * std::f64::consts::SQRT_2).fract() - 0.5),
    }
    normalise(&mut x);
    let mut basis = Vec::new();
    let mut tridiagonal = Tridiagonal::default();
    for steps in 1..=(size / 2).min(400) + 2 * STRIDE {
        basis.extend_from_slice(&x);
        let basis = MatRef::from_column_major_slice(&basis, size, steps);
        matrix.multiply(&x, &mut y);
        // Against the last two vectors for the recurrence, then against all for their rounding.
        let mut image = MatMut::from_column_major_slice_mut(&mut y, size, 1);
        let recent = project_out(image.rb_mut(), basis.get(.., steps.saturating_sub(2)..), Par::Seq);
        project_out(image, basis, Par::Seq);
        tridiagonal.diagonal.push(recent[(recent.nrows() - 1, 0)]);
        let remainder = normalise(&mut y);
        // An invariant subspace, or a start that was 0 or overflowed.
        if remainder.is_nan() || remainder <= 1e-14 * tridiagonal.norm_bound() {
            return None;
        }
        if steps.is_multiple_of(STRIDE) && steps > STRIDE {
            let (top, coordinates) = tridiagonal.top_pair();
            if remainder * coordinates[steps - 1].abs() <= f64::EPSILON * top {
                let mut vector = product(basis, MatRef::from_column_major_slice(&coordinates, steps, 1), Par::Seq);
                normalise(vector.col_as_slice_mut(0));
                return Some((top, tridiagonal.eigenvalue(1, 1e-7), vector));
            }
        }
        tridiagonal.off.push(remainder);
        std::mem::swap(&mut x, &mut y);
    }
    None
}
