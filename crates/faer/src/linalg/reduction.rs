//! Householder reduction of a symmetric matrix to tridiagonal form, `A = QTQᵀ`.

use faer::linalg::triangular_solve::solve_unit_upper_triangular_in_place;
use faer::reborrow::*;
use faer::{Mat, MatMut, MatRef, Par};
use spectral_sphere::Result;

use super::{Packed, Real, Tridiagonal, Vector, add_product, convert, converted, dot, gram, product, set_product};

/// Reflectors applied together: enough for products to run near their peak.
const BLOCK: usize = 48;

/// The product of consecutive reflectors, `I − YVᵀ`, which acts on the rows from `first` on.
struct Block {
    first: usize,
    v: Mat<f64>,
    y: Mat<f64>,
}

impl Block {
    /// For reflectors `I − vvᵀ`, `Y = V·(I + strictly upper part of VᵀV)⁻¹`.
    fn new(first: usize, v: Mat<f64>) -> Self {
        let mut inverse = Mat::identity(v.ncols(), v.ncols());
        solve_unit_upper_triangular_in_place(gram(v.as_ref(), 1.0, Par::Seq).transpose(), inverse.as_mut(), Par::Seq);
        Self { first, y: product(v.as_ref(), inverse.as_ref(), Par::Seq), v }
    }
}

/// `A = QTQᵀ`, with `Q` kept as its reflectors.
pub(crate) struct Reduction {
    pub(crate) tridiagonal: Tridiagonal,
    blocks: Vec<Block>,
}

impl Reduction {
    /// Reduces `matrixᵀ·matrix / unit²`, where `unit` is about as large as the matrix.
    pub(crate) fn of_gram(matrix: MatRef<'_, f64>, unit: f64, par: Par) -> Self {
        Self::new(gram(matrix, unit.powi(-2), par))
    }

    /// Reduces the matrix with this lower triangle, whose norm must not be far from 1.
    pub(crate) fn new(lower: Mat<f64>) -> Self {
        let size = lower.nrows();
        let mut matrix = Packed::new(lower.as_ref());
        drop(lower);
        let (mut diagonal, mut off) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let mut blocks = Vec::new();
        // Each step's update `A − uwᵀ − wuᵀ` is applied during the next step's product `y = Ax`.
        let [mut u, mut w, mut x, mut y] = [(); 4].map(|()| Vector::zeros(size));
        for start in (0..size).step_by(BLOCK) {
            let mut reflectors = Mat::zeros(size - start, BLOCK.min(size - start));
            for k in start..start + reflectors.ncols() {
                matrix.read_column(k, &mut x);
                let (u_k, w_k) = (u[k], w[k]);
                x[k..].iter_mut().zip(u[k..].iter().zip(&w[k..])).for_each(|(x, (u, w))| *x -= u * w_k + w * u_k);
                diagonal.push(x[k]);
                if k + 1 == size {
                    break;
                }
                x[..=k].fill(0.0);
                off.push(make_reflector(&mut x[k + 1..]));
                reflectors.col_as_slice_mut(k - start).copy_from_slice(&x[start..]);

                matrix.update_and_multiply(k + 1, [&u, &w, &x], &mut y);
                y[..=k].fill(0.0);
                let half = dot(&x[k + 1..], &y[k + 1..]) / 2.0;
                y[k + 1..].iter_mut().zip(&x[k + 1..]).for_each(|(y, x)| *y -= half * x);
                std::mem::swap(&mut u, &mut x);
                std::mem::swap(&mut w, &mut y);
            }
            blocks.push(Block::new(start, reflectors));
        }
        Self { tridiagonal: Tridiagonal { diagonal, off }, blocks }
    }

    /// `target ← Q·target`.
    pub(crate) fn apply(&self, mut target: MatMut<'_, f64>, par: Par) {
        for Block { first, v, y } in self.blocks.iter().rev() {
            subtract_through(target.rb_mut().get_mut(*first.., ..), y.as_ref(), v.as_ref(), par);
        }
    }

    /// `target ← Qᵀ·target`.
    pub(crate) fn apply_transposed(&self, mut target: MatMut<'_, f64>, par: Par) {
        for Block { first, v, y } in &self.blocks {
            subtract_through(target.rb_mut().get_mut(*first.., ..), v.as_ref(), y.as_ref(), par);
        }
    }

    /// The whole of `QMQᵀ`, from the lower triangle of a symmetric `M`.
    ///
    /// A block changes `M` by `−PYᵀ − YPᵀ` with `P = MV − ½Y(VᵀMV)`, which takes two thirds of
    /// the work of applying it to each side in turn.
    pub(crate) fn congruence<T: Real>(&self, mut matrix: Mat<T>, par: Par) -> Mat<T> {
        // Measured: below this size, moving the matrix between caches costs what a thread saves.
        let par = if matrix.nrows() <= 256 { Par::Seq } else { par };
        for Block { first, v, y } in self.blocks.iter().rev() {
            let (rows, width) = v.shape();
            let v: Mat<T> = converted(1.0, v.as_ref());
            let (_, _, beside, mut corner) = matrix.as_mut().split_at_mut(*first, *first);
            mirror_columns(corner.rb_mut(), width);

            // [Y P Y], so that [Y P] and [P Y] are both views.
            let mut panel = Mat::<T>::zeros(rows, 3 * width);
            convert(panel.as_mut().subcols_mut(0, width), 1.0, y.as_ref());
            convert(panel.as_mut().subcols_mut(2 * width, width), 1.0, y.as_ref());
            let (y, mut p) = panel.as_mut().subcols_mut(0, 2 * width).split_at_col_mut(width);
            subtract_through(beside, y.rb(), v.as_ref(), par);
            set_product(p.rb_mut(), corner.rb(), v.as_ref(), par);
            let middle = product(v.transpose(), p.rb(), Par::Seq);
            add_product(p, -0.5, y.rb(), middle.as_ref(), Par::Seq);
            add_product(corner, -1.0, panel.subcols(0, 2 * width), panel.subcols(width, 2 * width).transpose(), par);
        }
        matrix
    }

    /// The eigenvalues of `A`, largest first, and the eigenvectors of the first `count(values)`.
    pub(crate) fn eigen(&self, count: impl FnOnce(&[f64]) -> usize, par: Par) -> Result<(Vec<f64>, Mat<f64>)> {
        let (values, mut vectors) = self.tridiagonal.eigen(par)?;
        vectors.truncate(values.len(), count(&values));
        self.apply(vectors.as_mut(), par);
        Ok((values, vectors))
    }
}

/// `target ← (I − left·rightᵀ)·target`.
fn subtract_through<T: Real>(target: MatMut<'_, T>, left: MatRef<'_, T>, right: MatRef<'_, T>, par: Par) {
    let coefficients = product(right.transpose(), target.rb(), par);
    add_product(target, -1.0, left, coefficients.as_ref(), par);
}

/// Copies the lower part of the first `count` columns to the first `count` rows.
fn mirror_columns<T: Real>(matrix: MatMut<'_, T>, count: usize) {
    let (mut square, mut right, below, _) = matrix.split_at_mut(count, count);
    right.copy_from(below.rb().transpose());
    for j in 0..count {
        for i in 0..j {
            square[(i, j)] = square[(j, i)];
        }
    }
}

/// Turns `x` into the `v` for which `(I − vvᵀ)x = βe₁`, and returns β.
fn make_reflector(x: &mut [f64]) -> f64 {
    let (head, tail) = (x[0], dot(&x[1..], &x[1..]));
    // Entries this far below the matrix's norm are nothing, and their squares would underflow.
    if tail < 1e-80 {
        x.fill(0.0);
        return head;
    }
    let length = (head * head + tail).sqrt().copysign(head);
    x[0] += length;
    let scale = (length * x[0]).sqrt().recip();
    x.iter_mut().for_each(|entry| *entry *= scale);
    -length
}
