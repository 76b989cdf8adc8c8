//! The update and the normalisation that follow a solve.

use super::{Solver, Tall, solve};
use crate::error::require;
use crate::{Error, Input, Options, Radius, Result, Solution, Sphere, Step, TopSpace, View};

/// Fails unless a step can be taken with this learning rate.
pub fn check_learning_rate(learning_rate: f64) -> Result<()> {
    require((0.0..=1e300).contains(&learning_rate), "learning rate", "between 0 and 1e300", learning_rate)
}

/// `R·(Ŵ − ηΦ)/‖Ŵ − ηΦ‖` with `Ŵ = W/‖W‖`, in the norm of the sphere.
pub(super) fn retract<S: Solver + ?Sized>(
    solver: &S,
    weights: View<'_>,
    solution: Solution,
    learning_rate: f64,
    radius: Radius,
    options: &Options,
) -> Result<Step> {
    let old_norm = solution.top.as_ref().map_or_else(|| weights.frobenius_norm(), |top| top.norm);
    if !(Radius::SMALLEST..f64::INFINITY).contains(&old_norm) {
        return Err(Error::OutOfRange("norm of the weights"));
    }
    let mut moved = weights.zip_with(solution.direction.view(), |w, phi| w / old_norm - learning_rate * phi);
    let (norm, top) = match options.sphere {
        Sphere::Frobenius => {
            let tall = Tall::nonzero(moved.view(), Input::Weights)?;
            (tall.unscale(tall.frobenius_norm(), "norm of the weights")?, None)
        }
        Sphere::Spectral => {
            let top = solve::top_vectors(solver, moved.view(), options, solution.top.as_ref())?;
            (top.norm, Some(top))
        }
    };
    let radius = radius.resolve(weights.shape(), old_norm);
    for entry in moved.data_mut() {
        // No entry exceeds the norm; the clamp stops rounding from overflowing the largest radius.
        *entry = (*entry / norm).clamp(-1.0, 1.0) * radius;
    }
    let top = top.map(|top| TopSpace { norm: radius, ..top });
    Ok(Step { weights: moved, solution, old_norm, radius, drift: norm - 1.0, top })
}
