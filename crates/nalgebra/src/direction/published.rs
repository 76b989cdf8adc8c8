//! The article's fixed-point iteration, with one λ for each normal.

use nalgebra::DVector;
use spectral_sphere::{Answer, Iterate, Options, Published, Result, Route, Threads, Update, Work, tolerance};

use super::normals::Normals;
use super::{Proposal, measure};
use crate::linalg::{Dense, Svd, inner, plain, product, transposed};

/// A run that has diverged this far stops, while the squares of `G + λΘ` are still finite.
const RUNAWAY: f64 = 1e100;

/// Returns the last iterate's `msign` as it is, tangent or not.
pub(super) fn iterate(gradient: &Dense, normals: &Normals, settings: Published, options: &Options) -> Result<Answer> {
    let threads = options.threads;
    let mut multipliers = normals.component(gradient).diagonal().map(|along| settings.start.unwrap_or(-along));
    let mut change = DVector::zeros(multipliers.len());
    let goal = 0.1 * tolerance::residuals(options.accuracy, multipliers.len(), gradient.ncols()).tangent_error;
    let mut history = Vec::new();
    let (direction, dual_bound) = loop {
        let mut shifted = gradient.clone();
        normals.add(&mut shifted, &Dense::from_diagonal(&multipliers));
        let svd = Svd::new(shifted, threads)?;
        let direction = svd.polar(threads);
        let errors = normals.component(&direction).diagonal();
        history.push(Iterate {
            multipliers: multipliers.as_slice().to_vec(),
            objective: inner(gradient, &direction),
            tangent_error: errors[errors.iamax()],
        });
        change =
            change * settings.momentum - errors.component_mul(&step_sizes(&svd, normals, settings.update, threads));
        let next = &multipliers + &change;
        if errors.amax() <= goal || history.len() >= settings.iterations || !next.iter().all(|x| x.abs() < RUNAWAY) {
            break (direction, svd.nuclear_norm());
        }
        multipliers = next;
    };
    let work = Work::new(Route::Published, history.len(), history.len());
    let proposal = Proposal { direction, multiplier: Some(Dense::from_diagonal(&multipliers)), dual_bound, work };
    Ok(Answer { history, ..measure(proposal, gradient, normals, threads)? })
}

/// The factor of each `hᵢ` in the update: `tr(Q)/m`, or `1/tr(ΘᵢᵀΘᵢQ⁺)`, where `Q = (ZᵀZ)^½`.
fn step_sizes(svd: &Svd, normals: &Normals, update: Update, threads: Threads) -> DVector<f64> {
    let count = match normals {
        Normals::One(_) => 1,
        Normals::Pairs(pairs) => pairs.count(),
    };
    if update == Update::InverseFree {
        return DVector::from_element(count, svd.nuclear_norm() / svd.values.len() as f64);
    }
    // Entry (i, j) is ‖Θᵢ·rⱼ‖², for the right singular vector rⱼ.
    let squares = match normals {
        Normals::One(normal) => {
            product(plain(normal), plain(&svd.right), threads).map(|x| x * x).row_sum().resize(1, svd.values.len(), 0.0)
        }
        Normals::Pairs(pairs) => product(transposed(&pairs.right), plain(&svd.right), threads).map(|x| x * x),
    };
    DVector::from_fn(count, |i, _| {
        let trace: f64 = svd.significant().iter().enumerate().map(|(j, value)| squares[(i, j)] / value).sum();
        // Where Θᵢ lies in the null space of Q, hᵢ is 0 and λᵢ stays.
        if trace * svd.values[0] > f64::EPSILON.powi(2) { trace.recip() } else { 0.0 }
    })
}
