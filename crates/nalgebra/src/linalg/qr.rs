//! The blocked Householder QR factorisation.

use spectral_sphere::Threads;

use super::householder::{BLOCK, Block, reflect, reflection};
use super::vector::vectorised;
use super::{Dense, Reflectors};

/// `A = Q·R` for any shape and rank.
pub(crate) struct Qr {
    pub(crate) q: Reflectors,
    /// The rows of `R` that can be nonzero.
    pub(crate) r: Dense,
}

impl Qr {
    pub(crate) fn new(matrix: Dense, threads: Threads) -> Self {
        Self::below(0, matrix, threads)
    }

    /// Leaves the first `offset` rows as they are, so that `R` has that many subdiagonals.
    pub(super) fn below(offset: usize, mut matrix: Dense, threads: Threads) -> Self {
        let (rows, columns) = matrix.shape();
        let count = columns.min(rows - offset);
        let (mut scales, mut images) = (vec![0.0; count], vec![0.0; count]);
        for first in (0..count).step_by(BLOCK) {
            let last = count.min(first + BLOCK);
            // A narrow remainder joins the panel.
            let end = if columns - last < BLOCK { columns } else { last };
            let (panel, rest) = matrix.as_mut_slice().split_at_mut(end * rows);
            vectorised(
                #[inline(always)]
                || {
                    for j in first..last {
                        let (column, later) = panel[j * rows..].split_at_mut(rows);
                        let vector = &mut column[j + offset..];
                        (scales[j], images[j]) = reflection(vector);
                        reflect(vector, scales[j], later, rows);
                    }
                },
            );
            if !rest.is_empty() {
                let vectors = matrix.view_range(first + offset.., first..last).lower_triangle();
                let block = Block::new(vectors, &scales[first..]).reversed();
                block.apply(&mut matrix.as_mut_slice()[end * rows..], rows, threads);
            }
        }
        let r = Dense::from_fn(count + offset, columns, |i, j| match i.cmp(&(j + offset)) {
            std::cmp::Ordering::Less => matrix[(i, j)],
            std::cmp::Ordering::Equal => images[j],
            std::cmp::Ordering::Greater => 0.0,
        });
        Self { q: Reflectors { vectors: matrix, scales, offset }, r }
    }
}
