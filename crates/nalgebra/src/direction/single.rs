//! One normal: a polar factor for each trial λ, and their mix where `h` jumps.

use spectral_sphere::{Options, Result, Threads, Work, tolerance};

use super::Proposal;
use super::normals::Pairs;
use super::root::{self, Root, Trial};
use crate::linalg::{Band, Dense, Reflectors, Svd, Tridiagonal, add_product, inner, plain, transposed};

/// For any `Θ` with `‖Θ‖_F = 1`. Each trial is a dense factorisation.
pub(super) fn for_normal(gradient: &Dense, normal: &Dense, options: &Options) -> Result<Proposal> {
    let threads = options.threads;
    // The latest polar factor on each side of the minimum.
    let mut latest: [Option<(f64, Dense)>; 2] = [None, None];
    let root = root::find(-inner(gradient, normal), gradient.ncols(), options.accuracy, |multiplier| {
        let svd = Svd::new(gradient.zip_map(normal, |g, theta| g + multiplier * theta), threads)?;
        let polar = svd.polar(threads);
        let slope = inner(normal, &polar);
        latest[usize::from(slope > 0.0)] = Some((multiplier, polar));
        let noise = tolerance::rank(gradient.shape()) * svd.values[0];
        Ok(Trial { multiplier, dual: svd.nuclear_norm(), slope, noise })
    })?;
    let mut direction = Dense::zeros(gradient.nrows(), gradient.ncols());
    for (multiplier, polar) in latest.into_iter().flatten() {
        if let Some((_, share)) = root.shares.iter().find(|(end, _)| *end == multiplier) {
            direction += polar * *share;
        }
    }
    Ok(propose(direction, root.multiplier, &root))
}

/// For `Θ = uvᵀ`. In bases that start with `u` and `v` the gradient is tridiagonal and λ moves only
/// its first entry, so each trial takes `O(m²)`.
pub(super) fn for_pair(gradient: &Dense, pair: &Pairs, options: &Options) -> Result<Proposal> {
    let threads = options.threads;
    let (left, left_length) = Reflectors::onto_first_axis(pair.left.clone());
    let (right, right_length) = Reflectors::onto_first_axis(pair.right.clone());
    let reduced = Tridiagonal::new(right.apply_from_right(left.apply(gradient.clone(), threads)), threads);
    let mut pencil = Pencil { band: reduced.band.clone(), rank_tolerance: tolerance::rank(gradient.shape()) };

    // The search is over the first entry itself, so it starts at 0.
    let root = root::find(0.0, gradient.ncols(), options.accuracy, |entry| pencil.trial(entry))?;
    let mut mix = Dense::zeros(gradient.ncols(), reduced.band.rows());
    for &(entry, share) in &root.shares {
        pencil.add_transposed_polar(&mut mix, entry, share, threads)?;
    }
    let mix = right.apply(reduced.lift_right(mix, threads), threads).transpose();
    let direction = left.apply(reduced.lift_left(mix, threads), threads);
    let multiplier = (root.multiplier - reduced.band.diagonal[0]) / (left_length * right_length);
    Ok(propose(direction, multiplier, &root))
}

fn propose(direction: Dense, multiplier: f64, root: &Root) -> Proposal {
    Proposal {
        direction,
        multiplier: Some(Dense::from_element(1, 1, multiplier)),
        dual_bound: root.dual_bound,
        work: Work::new(root.route, root.trials, root.trials),
    }
}

/// A tridiagonal matrix with a free first entry.
struct Pencil {
    band: Band,
    rank_tolerance: f64,
}

impl Pencil {
    /// `h` is the polar factor's first entry, which needs only the first row of each set of vectors.
    fn trial(&mut self, entry: f64) -> Result<Trial> {
        self.band.diagonal[0] = entry;
        let first_axis = |length| -> Vec<f64> { (0..length).map(|i| f64::from(i == 0)).collect() };
        let (mut left, mut right) = (first_axis(self.band.rows()), first_axis(self.band.diagonal.len()));
        let values = self.band.diagonalise(&mut left, &mut right)?;
        let noise = self.rank_tolerance * values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let mut trial = Trial { multiplier: entry, dual: 0.0, slope: 0.0, noise };
        for (i, value) in values.iter().enumerate().filter(|(_, value)| value.abs() > noise) {
            trial.dual += value.abs();
            trial.slope += value.signum() * left[i] * right[i];
        }
        Ok(trial)
    }

    /// Repeats a trial's rotations exactly, so the factor has that trial's slope however
    /// ill-conditioned it is.
    fn add_transposed_polar(&mut self, sum: &mut Dense, entry: f64, share: f64, threads: Threads) -> Result<()> {
        self.band.diagonal[0] = entry;
        let decomposition = self.band.decompose()?;
        let noise = self.rank_tolerance * decomposition.values[0];
        let rank = decomposition.values.partition_point(|&value| value > noise);
        let (left, right) = (decomposition.left(rank, threads), decomposition.right(rank, threads) * share);
        add_product(sum, plain(&right), transposed(&left), threads);
        Ok(())
    }
}
