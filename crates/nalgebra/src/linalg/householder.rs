//! Householder reflections `I − τ·vvᵀ`, and products of them applied in blocks.

use nalgebra::DMatrixViewMut;
use spectral_sphere::Threads;

use super::dense::{accumulate, share_columns};
use super::vector::{add_scaled, dot, vectorised};
use super::{Dense, NEGLIGIBLE_SQUARE, plain, product, transposed};

/// Reflections in one block: enough for the product kernel, with a tall panel still in cache.
pub(super) const BLOCK: usize = 48;

/// With fewer columns than this to reflect, forming a block costs more than it saves.
const BLOCKED_COLUMNS: usize = 96;

/// Overwrites `x` with the `v` of the reflection that takes it to `β·e₁`. Returns `(τ, β)`.
#[inline(always)]
pub(super) fn reflection(x: &mut [f64]) -> (f64, f64) {
    let head = std::mem::replace(&mut x[0], 1.0);
    let tail = &mut x[1..];
    let squares = dot(tail, tail);
    if squares < NEGLIGIBLE_SQUARE {
        return (0.0, head);
    }
    let image = -(head * head + squares).sqrt().copysign(head);
    for entry in tail {
        *entry /= head - image;
    }
    ((image - head) / image, image)
}

/// Reflects the last `vector.len()` entries of each column in `columns`.
#[inline(always)]
pub(super) fn reflect(vector: &[f64], scale: f64, columns: &mut [f64], rows: usize) {
    for column in columns.chunks_exact_mut(rows) {
        let part = &mut column[rows - vector.len()..];
        add_scaled(part, -scale * dot(vector, part), vector);
    }
}

/// The orthogonal matrix `H₀H₁…`, where `Hⱼ` acts on the coordinates from `j + offset` on.
pub(crate) struct Reflectors {
    /// Column `j` holds `vⱼ` from row `j + offset` down. What is above that is ignored.
    pub(super) vectors: Dense,
    /// Each reflection's τ.
    pub(super) scales: Vec<f64>,
    pub(super) offset: usize,
}

impl Reflectors {
    /// The one reflection that takes the column `vector` to `β·e₁`, and that β.
    pub(crate) fn onto_first_axis(mut vector: Dense) -> (Self, f64) {
        let (scale, image) = reflection(vector.as_mut_slice());
        (Self { vectors: vector, scales: vec![scale], offset: 0 }, image)
    }

    /// `H₀H₁… · matrix`, after padding `matrix` with rows of zeros to the reflections' length.
    pub(crate) fn apply(&self, matrix: Dense, threads: Threads) -> Dense {
        let rows = self.vectors.nrows();
        let mut target = if matrix.nrows() < rows { matrix.resize_vertically(rows, 0.0) } else { matrix };
        if target.ncols() >= BLOCKED_COLUMNS && self.scales.len() >= BLOCK {
            for first in (0..self.scales.len()).step_by(BLOCK).rev() {
                let count = BLOCK.min(self.scales.len() - first);
                let panel = self.vectors.view_range(first + self.offset.., first..first + count).lower_triangle();
                Block::new(panel, &self.scales[first..]).apply(target.as_mut_slice(), rows, threads);
            }
        } else {
            vectorised(
                #[inline(always)]
                || {
                    for (j, &scale) in self.scales.iter().enumerate().rev() {
                        let vector = &self.vectors.as_slice()[j * rows + j + self.offset..(j + 1) * rows];
                        reflect(vector, scale, target.as_mut_slice(), rows);
                    }
                },
            );
        }
        target
    }

    /// `matrix · H₀H₁…`, one reflection at a time.
    pub(crate) fn apply_from_right(&self, mut matrix: Dense) -> Dense {
        for (j, &scale) in self.scales.iter().enumerate() {
            let vector = self.vectors.view_range(j + self.offset.., j);
            let mut part = matrix.columns_range_mut(j + self.offset..);
            let image = &part * vector;
            part.ger(-scale, &image, &vector, 1.0);
        }
        matrix
    }
}

/// A product of reflections in the compact form `I − V·T·Vᵀ`.
pub(super) struct Block {
    vectors: Dense,
    coupling: Dense,
}

impl Block {
    /// The product `H₀H₁…` of the reflections in the columns of `vectors`.
    pub(super) fn new(vectors: Dense, scales: &[f64]) -> Self {
        let count = vectors.ncols();
        let gram = product(transposed(&vectors), plain(&vectors), Threads::ONE);
        let mut coupling = Dense::zeros(count, count);
        for j in 0..count {
            let (done, column) = coupling.as_mut_slice().split_at_mut(j * count);
            for (i, earlier) in done.chunks_exact(count).enumerate() {
                add_scaled(&mut column[..=i], -scales[j] * gram[(i, j)], earlier);
            }
            column[j] = scales[j];
        }
        Self { vectors, coupling }
    }

    /// The same reflections in the opposite order.
    pub(super) fn reversed(self) -> Self {
        Self { coupling: self.coupling.transpose(), ..self }
    }

    /// Multiplies the last rows of `columns`, as many as the block has, by the block.
    pub(super) fn apply(&self, columns: &mut [f64], rows: usize, threads: Threads) {
        let (length, count) = self.vectors.shape();
        share_columns(columns, rows, columns.len() * count, threads, |_, part| {
            let width = part.len() / rows;
            let mut part = DMatrixViewMut::from_slice(part, rows, width);
            let mut part = part.rows_mut(rows - length, length);
            let mut weights = Dense::zeros(count, width);
            accumulate(weights.as_view_mut(), transposed(&self.vectors), part.as_view());
            part.gemm(-1.0, &self.vectors, &(&self.coupling * weights), 1.0);
        });
    }
}
