//! A symmetric matrix laid out for the one loop that products cannot replace: `y = Ax`, fused
//! with a rank-two update. It is the inner loop of both Lanczos and the tridiagonal reduction.

use faer::MatRef;
use pulp::{Arch, Simd, WithSimd};

/// Rows in a tile: a cache line, and the widest SIMD register.
const HEIGHT: usize = 8;
/// Columns in a tile: their sums and coefficients fill half of the AVX-512 registers.
const WIDTH: usize = 4;

type Line = [f64; HEIGHT];

/// Zeros that start on a cache line.
struct Aligned {
    buffer: Vec<f64>,
    lines: usize,
}

impl Aligned {
    fn zeros(lines: usize) -> Self {
        Self { buffer: vec![0.0; (lines + 1) * HEIGHT], lines }
    }

    fn range(&self) -> std::ops::Range<usize> {
        let start = (self.buffer.as_ptr().addr() / size_of::<f64>()).wrapping_neg() % HEIGHT;
        start..start + self.lines * HEIGHT
    }

    fn lines(&self) -> &[Line] {
        self.buffer[self.range()].as_chunks().0
    }

    fn lines_mut(&mut self) -> &mut [Line] {
        let range = self.range();
        self.buffer[range].as_chunks_mut().0
    }
}

/// An operand of [`Packed`], padded with zeros to whole tiles.
pub(crate) struct Vector {
    storage: Aligned,
    length: usize,
}

impl Vector {
    pub(crate) fn zeros(length: usize) -> Self {
        Self { storage: Aligned::zeros(length.div_ceil(HEIGHT)), length }
    }
}

impl std::ops::Deref for Vector {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.storage.lines().as_flattened()[..self.length]
    }
}

impl std::ops::DerefMut for Vector {
    fn deref_mut(&mut self) -> &mut [f64] {
        &mut self.storage.lines_mut().as_flattened_mut()[..self.length]
    }
}

/// The lower triangle as strips of `WIDTH` columns, each a run of tiles from the diagonal down.
/// The tiles on the diagonal hold both of their halves.
pub(crate) struct Packed {
    storage: Aligned,
    /// The first tile of each strip, and the end of the last.
    starts: Vec<usize>,
    /// Sweeps alternate in direction, so that each starts on what the last left in the cache.
    backwards: bool,
}

impl Packed {
    pub(crate) fn new(lower: MatRef<'_, f64>) -> Self {
        let size = lower.nrows();
        let lines = size.div_ceil(HEIGHT);
        let mut starts = vec![0];
        for strip in 0..size.div_ceil(WIDTH) {
            starts.push(starts[strip] + lines - strip * WIDTH / HEIGHT);
        }
        let mut storage = Aligned::zeros(starts[starts.len() - 1] * WIDTH);
        let tiles = storage.lines_mut().as_chunks_mut::<WIDTH>().0;
        for j in 0..size {
            let strip = &mut tiles[starts[j / WIDTH]..starts[j / WIDTH + 1]];
            let top = j / HEIGHT * HEIGHT;
            let column = lower.col(j).try_as_col_major().expect("a column-major matrix").as_slice();
            let (whole, rest) = column[top..].as_chunks::<HEIGHT>();
            for (tile, line) in strip.iter_mut().zip(whole) {
                tile[j % WIDTH] = *line;
            }
            if let Some(tile) = strip.get_mut(whole.len()) {
                tile[j % WIDTH][..rest.len()].copy_from_slice(rest);
            }
            for i in top..j {
                strip[0][j % WIDTH][i - top] = lower[(j, i)];
            }
        }
        Self { storage, starts, backwards: false }
    }

    /// Copies column `j` from the diagonal down. A few entries above that are overwritten too.
    pub(crate) fn read_column(&self, j: usize, target: &mut Vector) {
        let strip = &self.storage.lines().as_chunks::<WIDTH>().0[self.starts[j / WIDTH]..self.starts[j / WIDTH + 1]];
        for (line, tile) in target.storage.lines_mut()[j / HEIGHT..].iter_mut().zip(strip) {
            *line = tile[j % WIDTH];
        }
    }

    /// `y ← Ax`.
    pub(crate) fn multiply(&mut self, x: &Vector, y: &mut Vector) {
        Arch::new().dispatch(Sweep::<false> { matrix: self, first: 0, u: x, w: x, x, y });
    }

    /// `A ← A − uwᵀ − wuᵀ` and then `y ← Ax`, on the rows and columns from `first` on.
    ///
    /// `x` must be 0 before `first`. What `A` and `y` hold there afterwards has no meaning.
    pub(crate) fn update_and_multiply(&mut self, first: usize, [u, w, x]: [&Vector; 3], y: &mut Vector) {
        Arch::new().dispatch(Sweep::<true> { matrix: self, first, u, w, x, y });
    }
}

struct Sweep<'a, const UPDATE: bool> {
    matrix: &'a mut Packed,
    first: usize,
    u: &'a Vector,
    w: &'a Vector,
    x: &'a Vector,
    y: &'a mut Vector,
}

impl<const UPDATE: bool> WithSimd for Sweep<'_, UPDATE> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Packed { storage, starts, backwards } = self.matrix;
        let tiles = storage.lines_mut().as_chunks_mut::<WIDTH>().0;
        let (u, w, x) = (self.u.storage.lines(), self.w.storage.lines(), self.x.storage.lines());
        let y = self.y.storage.lines_mut();
        y[self.first / HEIGHT..].fill([0.0; HEIGHT]);
        let (first, end) = (self.first / WIDTH, starts.len() - 1);
        *backwards = !*backwards;
        for turn in first..end {
            let index = if *backwards { first + end - 1 - turn } else { turn };
            let (top, offset) = (index * WIDTH / HEIGHT, index * WIDTH % HEIGHT);
            let zero = simd.splat_f64s(0.0);
            let mut strip =
                Strip::<S, UPDATE> { simd, u: [zero; WIDTH], w: [zero; WIDTH], x: [zero; WIDTH], sums: [zero; WIDTH] };
            for j in 0..WIDTH {
                strip.u[j] = simd.splat_f64s(-u[top][offset + j]);
                strip.w[j] = simd.splat_f64s(-w[top][offset + j]);
                strip.x[j] = simd.splat_f64s(x[top][offset + j]);
            }
            let (diagonal, below) = tiles[starts[index]..starts[index + 1]].split_at_mut(1);
            // The diagonal tile holds its own mirror image, so it adds to the sums alone.
            strip.visit(&mut diagonal[0], [&u[top], &w[top], &x[top]], &mut [0.0; HEIGHT]);
            let rows = top + 1..top + 1 + below.len();
            let operands = u[rows.clone()].iter().zip(&w[rows.clone()]).zip(&x[rows.clone()]);
            for ((tile, ((u, w), x)), y) in below.iter_mut().zip(operands).zip(&mut y[rows]) {
                strip.visit(tile, [u, w, x], y);
            }
            for j in 0..WIDTH {
                y[top][offset + j] += simd.reduce_sum_f64s(strip.sums[j]);
            }
        }
    }
}

/// For each column of a strip: `−u`, `−w` and `x` at that column, and its running product with `x`.
struct Strip<S: Simd, const UPDATE: bool> {
    simd: S,
    u: [S::f64s; WIDTH],
    w: [S::f64s; WIDTH],
    x: [S::f64s; WIDTH],
    sums: [S::f64s; WIDTH],
}

impl<S: Simd, const UPDATE: bool> Strip<S, UPDATE> {
    #[inline(always)]
    fn visit(&mut self, tile: &mut [Line; WIDTH], [u, w, x]: [&Line; 3], y: &mut Line) {
        let simd = self.simd;
        let (u, w, x) = (S::as_simd_f64s(u).0, S::as_simd_f64s(w).0, S::as_simd_f64s(x).0);
        for (lane, y) in S::as_mut_simd_f64s(y).0.iter_mut().enumerate() {
            let (u, w, x, mut sum) = (u[lane], w[lane], x[lane], *y);
            for (j, line) in tile.iter_mut().enumerate() {
                let stored = &mut S::as_mut_simd_f64s(line).0[lane];
                let mut entries = *stored;
                if UPDATE {
                    entries = simd.mul_add_e_f64s(u, self.w[j], simd.mul_add_e_f64s(w, self.u[j], entries));
                    *stored = entries;
                }
                self.sums[j] = simd.mul_add_e_f64s(entries, x, self.sums[j]);
                sum = simd.mul_add_e_f64s(entries, self.x[j], sum);
            }
            *y = sum;
        }
    }
}
