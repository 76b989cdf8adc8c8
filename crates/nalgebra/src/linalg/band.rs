//! The singular value decomposition of a tridiagonal matrix, by plane rotations in `O(m²)`.

use spectral_sphere::{Error, Result, Threads};

use super::Dense;
use super::rotation::{Follower, Log, Rotation};

/// The most QR sweeps for one singular value. Two or three are usual.
const MAX_SWEEPS: usize = 100;

/// A value that takes this many sweeps is stuck in rounding noise, so its threshold doubles.
const PATIENCE: usize = 20;

/// A tridiagonal matrix that is square or has one more row than columns.
#[derive(Clone, Default)]
pub(crate) struct Band {
    pub(crate) diagonal: Vec<f64>,
    pub(super) below: Vec<f64>,
    pub(super) above: Vec<f64>,
}

impl Band {
    pub(crate) fn rows(&self) -> usize {
        self.below.len() + 1
    }

    /// Rotates the matrix to diagonal form, and returns that diagonal: the singular values, with
    /// any sign and in any order. The rotations do not depend on who follows them.
    pub(crate) fn diagonalise(&self, left: &mut impl Follower, right: &mut impl Follower) -> Result<Vec<f64>> {
        let (mut diagonal, mut above) = self.bidiagonalise(left, right);
        let largest = diagonal.iter().chain(&above).fold(0.0, |largest, entry| entry.abs().max(largest));
        for last in (1..diagonal.len()).rev() {
            for sweeps in 0.. {
                let noise = f64::EPSILON * largest * f64::from(1 << (sweeps / PATIENCE));
                if above[last - 1].abs() <= noise {
                    break;
                }
                if sweeps == MAX_SWEEPS {
                    return Err(Error::NoConvergence("singular value decomposition"));
                }
                match (0..last).rev().find(|&i| above[i].abs() <= noise || diagonal[i].abs() <= noise) {
                    None => sweep(&mut diagonal, &mut above, (0, last), left, right),
                    Some(i) if above[i].abs() <= noise => {
                        above[i] = 0.0;
                        sweep(&mut diagonal, &mut above, (i + 1, last), left, right);
                    }
                    Some(i) => clear_row(&mut diagonal, &mut above, (i, last), left),
                }
            }
        }
        Ok(diagonal)
    }

    /// The decomposition with its vectors, ready to be formed.
    pub(crate) fn decompose(&self) -> Result<Decomposition> {
        let (mut left, mut right) = (Log::default(), Log::default());
        let signed = self.diagonalise(&mut left, &mut right)?;
        let mut order: Vec<usize> = (0..signed.len()).collect();
        order.sort_by(|&i, &j| signed[j].abs().total_cmp(&signed[i].abs()));
        let values = order.iter().map(|&i| signed[i].abs()).collect();
        Ok(Decomposition { values, signed, order, rows: self.rows(), left, right })
    }

    /// Removes the subdiagonal, and then chases the second superdiagonal that this creates off the
    /// end of the matrix. Returns the diagonal and the superdiagonal.
    fn bidiagonalise(&self, left: &mut impl Follower, right: &mut impl Follower) -> (Vec<f64>, Vec<f64>) {
        let columns = self.diagonal.len();
        // The diagonal and the two above it, padded with zeros so that the last rows need no cases.
        let padded = |entries: &[f64]| -> Vec<f64> { entries.iter().copied().chain([0.0; 3]).collect() };
        let (mut d, mut e, mut f) = (padded(&self.diagonal), padded(&self.above), vec![0.0; columns + 1]);
        for (i, &below) in self.below.iter().enumerate() {
            let (rotation, length) = Rotation::zeroing(d[i], below);
            d[i] = length;
            (e[i], d[i + 1]) = rotation.turn(e[i], d[i + 1]);
            (f[i], e[i + 1]) = rotation.turn_second(e[i + 1]);
            left.follow(i, i + 1, rotation);
        }
        for row in 0..columns.saturating_sub(2) {
            let mut rotation;
            (rotation, e[row]) = Rotation::zeroing(e[row], f[row]);
            for i in (row + 1..columns - 1).step_by(2) {
                let (bulge, beyond);
                right.follow(i, i + 1, rotation);
                (d[i], e[i]) = rotation.turn(d[i], e[i]);
                (bulge, d[i + 1]) = rotation.turn_second(d[i + 1]);

                (rotation, d[i]) = Rotation::zeroing(d[i], bulge);
                left.follow(i, i + 1, rotation);
                (e[i], d[i + 1]) = rotation.turn(e[i], d[i + 1]);
                (f[i], e[i + 1]) = rotation.turn(f[i], e[i + 1]);
                if i + 3 < columns {
                    (beyond, f[i + 1]) = rotation.turn_second(f[i + 1]);
                    (rotation, f[i]) = Rotation::zeroing(f[i], beyond);
                    (e[i + 1], f[i + 1]) = rotation.turn(e[i + 1], f[i + 1]);
                }
            }
        }
        d.truncate(columns);
        e.truncate(columns - 1);
        (d, e)
    }
}

/// One implicit QR step of Golub and Kahan on rows `first..=last` of a bidiagonal matrix `B`.
///
/// The shift is Wilkinson's for `BᵀB`. The cheaper one from the last 2×2 block of `B` can fall
/// midway between two values, and the iteration then stands still.
fn sweep(
    d: &mut [f64],
    e: &mut [f64],
    (first, last): (usize, usize),
    left: &mut impl Follower,
    right: &mut impl Follower,
) {
    let before = if last - 1 > first { e[last - 2] } else { 0.0 };
    let (upper, corner) = (d[last - 1].powi(2) + before * before, d[last].powi(2) + e[last - 1].powi(2));
    let (half, coupling) = ((upper - corner) / 2.0, d[last - 1] * e[last - 1]);
    let shift = corner - coupling * (coupling / (half + half.hypot(coupling).copysign(half)));
    let (mut rotation, _) = Rotation::zeroing(d[first] - shift / d[first], e[first]);
    for i in first..last {
        let (bulge, beyond);
        right.follow(i, i + 1, rotation);
        (d[i], e[i]) = rotation.turn(d[i], e[i]);
        (bulge, d[i + 1]) = rotation.turn_second(d[i + 1]);

        (rotation, d[i]) = Rotation::zeroing(d[i], bulge);
        left.follow(i, i + 1, rotation);
        (e[i], d[i + 1]) = rotation.turn(e[i], d[i + 1]);
        if i + 1 < last {
            (beyond, e[i + 1]) = rotation.turn_second(e[i + 1]);
            (rotation, e[i]) = Rotation::zeroing(e[i], beyond);
        }
    }
}

/// Zeroes a row whose diagonal entry is negligible, which splits the matrix.
fn clear_row(d: &mut [f64], e: &mut [f64], (row, last): (usize, usize), left: &mut impl Follower) {
    d[row] = 0.0;
    let mut stray = std::mem::take(&mut e[row]);
    for i in row + 1..=last {
        let rotation;
        (rotation, d[i]) = Rotation::zeroing(d[i], stray);
        left.follow(i, row, rotation);
        if i < last {
            (e[i], stray) = rotation.turn(e[i], 0.0);
        }
    }
}

/// The singular values of a [`Band`], with the rotations that give its singular vectors.
pub(crate) struct Decomposition {
    /// Largest first.
    pub(crate) values: Vec<f64>,
    signed: Vec<f64>,
    order: Vec<usize>,
    rows: usize,
    left: Log,
    right: Log,
}

impl Decomposition {
    /// The first `count` left singular vectors.
    pub(crate) fn left(&self, count: usize, threads: Threads) -> Dense {
        let entry = |i: usize, j: usize| if i == self.order[j] { self.signed[i].signum() } else { 0.0 };
        let mut vectors = Dense::from_fn(self.rows, count, entry);
        self.left.undo(&mut vectors, threads);
        vectors
    }

    /// The first `count` right singular vectors.
    pub(crate) fn right(&self, count: usize, threads: Threads) -> Dense {
        let mut vectors = Dense::from_fn(self.values.len(), count, |i, j| f64::from(i == self.order[j]));
        self.right.undo(&mut vectors, threads);
        vectors
    }
}
