//! Eigenvalues and eigenvectors of a symmetric tridiagonal matrix.

use faer::diag::{DiagMut, DiagRef};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd_scratch, tridiagonal_self_adjoint_evd};
use faer::{Mat, MatMut, Par};
use spectral_sphere::{Error, Result};

use super::normalise;

/// Shifts tried at once by [`Tridiagonal::eigenvalue`]; their divisions overlap in the processor.
const SECTIONS: usize = 8;

/// A symmetric tridiagonal matrix whose norm is not far from 1.
#[derive(Default)]
pub(crate) struct Tridiagonal {
    pub(crate) diagonal: Vec<f64>,
    /// One entry fewer than the diagonal.
    pub(crate) off: Vec<f64>,
}

impl Tridiagonal {
    pub(crate) fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// Gershgorin's bound on the norm.
    pub(crate) fn norm_bound(&self) -> f64 {
        let largest = |entries: &[f64]| entries.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
        largest(&self.diagonal) + 2.0 * largest(&self.off)
    }

    /// How many eigenvalues are above each shift: the negative pivots of `shift·I − T`.
    pub(crate) fn count_above<const N: usize>(&self, shifts: [f64; N]) -> [f64; N] {
        let (mut counts, mut pivots) = ([0.0; N], [1.0; N]);
        for (diagonal, off) in self.diagonal.iter().zip([0.0].iter().chain(&self.off)) {
            // Kept above 0, so that a zero pivot gives an infinite one and not NaN.
            let square = (off * off).max(f64::MIN_POSITIVE);
            for j in 0..N {
                pivots[j] = (shifts[j] - diagonal) - square / pivots[j];
                counts[j] += if pivots[j] < 0.0 { 1.0 } else { 0.0 };
            }
        }
        counts
    }

    /// The eigenvalue with `rank` others above it, rounded up by at most `precision` of the norm.
    pub(crate) fn eigenvalue(&self, rank: usize, precision: f64) -> f64 {
        let parts = (SECTIONS + 1) as f64;
        let mut high = self.norm_bound();
        let mut low = -high;
        for _ in 0..(8.0 / precision).log(parts).ceil() as usize {
            let shifts: [f64; SECTIONS] = std::array::from_fn(|j| low + (high - low) * (j + 1) as f64 / parts);
            let below = self.count_above(shifts).iter().take_while(|&&count| count > rank as f64).count();
            low = if below > 0 { shifts[below - 1] } else { low };
            high = if below < SECTIONS { shifts[below] } else { high };
        }
        high
    }

    /// The largest eigenvalue of a positive semidefinite matrix and its vector, by inverse iteration.
    pub(crate) fn top_pair(&self) -> (f64, Vec<f64>) {
        let value = self.eigenvalue(0, f64::EPSILON);
        // `shift·I − T` is definite even after rounding, so it needs no pivoting.
        let shift = value * (1.0 + 16.0 * f64::EPSILON);
        let (mut inverses, mut ratios) = (Vec::with_capacity(self.size()), Vec::with_capacity(self.size()));
        let mut carried = 0.0;
        for (diagonal, off) in self.diagonal.iter().zip(self.off.iter().chain(&[0.0])) {
            let inverse = ((shift - diagonal) - carried).recip();
            inverses.push(inverse);
            ratios.push(off * inverse);
            carried = off * off * inverse;
        }
        // The top vector has these signs (Perron), so the start cannot be orthogonal to it.
        let mut vector = vec![1.0; self.size()];
        for (i, off) in self.off.iter().enumerate() {
            vector[i + 1] = vector[i] * off.signum();
        }
        for _ in 0..5 {
            for i in 1..self.size() {
                vector[i] += ratios[i - 1] * vector[i - 1];
            }
            let mut next = 0.0;
            for i in (0..self.size()).rev() {
                next = vector[i] * inverses[i] + ratios[i] * next;
                vector[i] = next;
            }
            normalise(&mut vector);
        }
        (value, vector)
    }

    /// All eigenvalues, largest first.
    pub(crate) fn eigenvalues(&self) -> Result<Vec<f64>> {
        self.decompose(None, Par::Seq)
    }

    /// All eigenvalues, largest first, with their vectors.
    pub(crate) fn eigen(&self, par: Par) -> Result<(Vec<f64>, Mat<f64>)> {
        let mut vectors = Mat::zeros(self.size(), self.size());
        Ok((self.decompose(Some(vectors.as_mut()), par)?, vectors))
    }

    fn decompose(&self, vectors: Option<MatMut<'_, f64>>, par: Par) -> Result<Vec<f64>> {
        // faer's thresholds are absolute, and its order is ascending: so it gets −T at norm 1.
        let unit = -self.norm_bound().max(f64::MIN_POSITIVE);
        // Its iteration fails on the ever smaller entries of a low-rank matrix, so those go.
        let scale = |entry: &f64| Some(entry / unit).filter(|entry| entry.abs() > f64::EPSILON / 16.0).unwrap_or(0.0);
        let scaled = |entries: &[f64]| entries.iter().chain(&[0.0]).take(self.size()).map(scale).collect();
        let (diagonal, off): (Vec<f64>, Vec<f64>) = (scaled(&self.diagonal), scaled(&self.off));
        let mut values = vec![0.0; self.size()];
        let scratch = self_adjoint_evd_scratch::<f64>(self.size(), ComputeEigenvectors::Yes, par, Default::default());
        tridiagonal_self_adjoint_evd(
            DiagRef::from_slice(&diagonal),
            DiagRef::from_slice(&off),
            DiagMut::from_slice_mut(&mut values),
            vectors,
            par,
            MemStack::new(&mut MemBuffer::new(scratch)),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence("symmetric eigendecomposition"))?;
        Ok(values.iter().map(|value| value * unit).collect())
    }
}
