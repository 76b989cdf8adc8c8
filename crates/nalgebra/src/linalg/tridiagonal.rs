//! Reduction to tridiagonal form by reflections that leave the first row and column in place.
//!
//! It is the Householder form of the two-sided process of Saunders, Simon and Yip. A change to the
//! first entry of the matrix is the same change to the first entry of the result.

use spectral_sphere::Threads;

use super::householder::reflection;
use super::vector::{add_scaled, dot, vectorised};
use super::{Band, Dense, Qr, Reflectors};

/// From this many columns on, a matrix twice as tall as wide is shortened by QR first, which runs
/// on the product kernel.
const SHORTEN_COLUMNS: usize = 96;

/// `A = P·T·Rᵀ` for a tall or square `A`, with `P·e₁ = e₁` and `R·e₁ = e₁`.
pub(crate) struct Tridiagonal {
    pub(crate) band: Band,
    shortening: Option<Reflectors>,
    left: Reflectors,
    right: Reflectors,
}

impl Tridiagonal {
    pub(crate) fn new(matrix: Dense, threads: Threads) -> Self {
        if matrix.ncols() >= SHORTEN_COLUMNS && matrix.nrows() >= 2 * matrix.ncols() {
            let Qr { q, r } = Qr::below(1, matrix, threads);
            return Self { shortening: Some(q), ..Self::new(r, threads) };
        }
        vectorised(
            #[inline(always)]
            || Self::reduce(matrix),
        )
    }

    /// `P·matrix`, for a matrix with as many rows as the band.
    pub(crate) fn lift_left(&self, matrix: Dense, threads: Threads) -> Dense {
        let lifted = self.left.apply(matrix, threads);
        match &self.shortening {
            Some(shortening) => shortening.apply(lifted, threads),
            None => lifted,
        }
    }

    /// `R·matrix`.
    pub(crate) fn lift_right(&self, matrix: Dense, threads: Threads) -> Dense {
        self.right.apply(matrix, threads)
    }

    /// Step `j` reflects column `j` by `a` and row `j` by `b`, which adds `a·yᵀ + z·bᵀ` to the rest.
    /// That update waits for the next step, so that each step passes over the matrix once.
    #[inline(always)]
    fn reduce(mut matrix: Dense) -> Self {
        let (rows, columns) = matrix.shape();
        let mut band = Band::default();
        let (mut left_scales, mut right_scales) = (Vec::with_capacity(columns), Vec::with_capacity(columns));
        let mut right = Dense::zeros(columns, columns);
        let (mut a, mut z, mut next_z) = (vec![0.0; rows], vec![0.0; rows], vec![0.0; rows]);
        let (mut y, mut b) = (vec![0.0; columns], vec![0.0; columns]);
        for j in 0..columns {
            let (column, rest) = matrix.as_mut_slice()[j * rows..].split_at_mut(rows);
            add_scaled(&mut column[j..], y[j], &a[j..]);
            add_scaled(&mut column[j..], b[j], &z[j..]);
            band.diagonal.push(column[j]);
            if j + 1 == rows {
                break;
            }
            let next_a = &mut column[j + 1..];
            let (left_scale, below) = reflection(next_a);
            left_scales.push(left_scale);
            band.below.push(below);
            if j + 1 == columns {
                break;
            }
            let next_b = &mut right.as_mut_slice()[j * columns + j + 1..(j + 1) * columns];
            let (y, later_b) = (&mut y[j + 1..], &mut b[j + 1..]);
            for (c, entry) in next_b.iter_mut().enumerate() {
                *entry = rest[c * rows + j] + y[c] * a[j] + later_b[c] * z[j];
            }
            let (right_scale, above) = reflection(next_b);
            right_scales.push(right_scale);
            band.above.push(above);

            let (a, image) = (&mut a[j + 1..], &mut next_z[j + 1..]);
            image.fill(0.0);
            for (c, column) in rest.chunks_exact_mut(rows).enumerate() {
                let part = &mut column[j + 1..];
                update(part, (y[c], a), (later_b[c], &z[j + 1..]), (-right_scale * next_b[c], image));
                y[c] = -left_scale * dot(next_a, part);
            }
            add_scaled(image, -right_scale * dot(y, next_b), next_a);
            a.copy_from_slice(next_a);
            later_b.copy_from_slice(next_b);
            std::mem::swap(&mut z, &mut next_z);
        }
        let left = Reflectors { vectors: matrix, scales: left_scales, offset: 1 };
        Self { band, shortening: None, left, right: Reflectors { vectors: right, scales: right_scales, offset: 1 } }
    }
}

/// `column += y·a + b·z`, and then `image += weight·column`.
#[inline(always)]
fn update(column: &mut [f64], (y, a): (f64, &[f64]), (b, z): (f64, &[f64]), (weight, image): (f64, &mut [f64])) {
    for (((entry, a), z), image) in column.iter_mut().zip(a).zip(z).zip(image) {
        *entry += y * a + b * z;
        *image += weight * *entry;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::linalg::scattered;

    #[test]
    fn only_the_first_entry_of_the_band_depends_on_that_of_the_matrix() {
        for (rows, columns) in [(1, 1), (4, 1), (7, 7), (200, 96)] {
            let mut matrix = scattered(rows, columns);
            let mut expected = Tridiagonal::new(matrix.clone(), Threads::ONE).band;
            (matrix[0], expected.diagonal[0]) = (17.0, 17.0);
            let band = Tridiagonal::new(matrix, Threads::ONE).band;
            assert_eq!((band.diagonal, band.below, band.above), (expected.diagonal, expected.below, expected.above));
        }
    }
}
