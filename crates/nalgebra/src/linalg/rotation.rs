//! Plane rotations, and the three things to do with a sequence of them: forget it, follow one
//! vector through it, or record it.

use spectral_sphere::Threads;

use super::dense::share_columns;
use super::vector::vectorised;
use super::{Dense, NEGLIGIBLE_SQUARE};

/// Square roots next to 1 round down more often than up. Singular values of 1 are the usual case
/// here, and thousands of rotations would add up that bias; any irrational scale avoids it.
const DETUNING: f64 = std::f64::consts::FRAC_PI_4;

#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    cos: f64,
    sin: f64,
}

impl Rotation {
    /// The rotation that takes `(x, y)` to `(r, 0)`, and that `r`.
    #[inline(always)]
    pub(super) fn zeroing(x: f64, y: f64) -> (Self, f64) {
        let (a, b) = (DETUNING * x, DETUNING * y);
        let squares = a * a + b * b;
        if squares < NEGLIGIBLE_SQUARE {
            return (Self { cos: 1.0, sin: 0.0 }, x);
        }
        let length = squares.sqrt();
        let (cos, sin) = (a / length, b / length);
        (Self { cos, sin }, cos * x + sin * y)
    }

    #[inline(always)]
    pub(super) fn turn(self, x: f64, y: f64) -> (f64, f64) {
        (self.cos * x + self.sin * y, self.cos * y - self.sin * x)
    }

    /// `turn(0, y)`.
    #[inline(always)]
    pub(super) fn turn_second(self, y: f64) -> (f64, f64) {
        (self.sin * y, self.cos * y)
    }
}

/// Receives the rotations applied to one side of a matrix.
pub(crate) trait Follower {
    /// Coordinates `i` and `j` were turned by `rotation`.
    fn follow(&mut self, i: usize, j: usize, rotation: Rotation);
}

impl Follower for () {
    #[inline(always)]
    fn follow(&mut self, _: usize, _: usize, _: Rotation) {}
}

impl Follower for Vec<f64> {
    #[inline(always)]
    fn follow(&mut self, i: usize, j: usize, rotation: Rotation) {
        (self[i], self[j]) = rotation.turn(self[i], self[j]);
    }
}

/// A record of rotations. Playing it back later serves only the vectors that are wanted, and lets
/// many of them share each rotation.
#[derive(Default)]
pub(crate) struct Log(Vec<(u32, u32, Rotation)>);

impl Follower for Log {
    #[inline(always)]
    fn follow(&mut self, i: usize, j: usize, rotation: Rotation) {
        // A matrix with 2³² columns and as many rows does not fit in memory.
        self.0.push((i as u32, j as u32, rotation));
    }
}

/// One coordinate of several vectors, on a cache line's boundary.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes<const WIDTH: usize>([f64; WIDTH]);

impl Log {
    /// Takes each column of `matrix` back through the rotations.
    pub(super) fn undo(&self, matrix: &mut Dense, threads: Threads) {
        let (rows, columns) = matrix.shape();
        if columns <= 8 {
            return self.undo_group::<8>(matrix.as_mut_slice(), rows);
        }
        // Each rotation needs the previous one's result; 64 columns hide that wait.
        share_columns(matrix.as_mut_slice(), rows, self.0.len() * columns, threads, |_, part| {
            part.chunks_mut(64 * rows).for_each(|group| self.undo_group::<64>(group, rows));
        });
    }

    fn undo_group<const WIDTH: usize>(&self, columns: &mut [f64], rows: usize) {
        let mut lanes = vec![Lanes([0.0; WIDTH]); rows];
        for (lane, column) in columns.chunks_exact(rows).enumerate() {
            lanes.iter_mut().zip(column).for_each(|(row, &entry)| row.0[lane] = entry);
        }
        vectorised(
            #[inline(always)]
            || {
                for &(i, j, rotation) in self.0.iter().rev() {
                    let [x, y] = lanes.get_disjoint_mut([i as usize, j as usize]).expect("a plane has two axes");
                    turn_back(rotation, x, y);
                }
            },
        );
        for (lane, column) in columns.chunks_exact_mut(rows).enumerate() {
            lanes.iter().zip(column).for_each(|(row, entry)| *entry = row.0[lane]);
        }
    }
}

/// Exchanging the axes inverts a rotation.
#[inline(always)]
fn turn_back<const WIDTH: usize>(rotation: Rotation, x: &mut Lanes<WIDTH>, y: &mut Lanes<WIDTH>) {
    for lane in 0..WIDTH {
        (y.0[lane], x.0[lane]) = rotation.turn(y.0[lane], x.0[lane]);
    }
}
