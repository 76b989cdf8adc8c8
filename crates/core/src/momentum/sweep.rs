//! Rates measured by simulation, never taken from the theory.

use super::{Dynamics, HeavyBall, Quadratic, RunStatus, State};
use crate::{Matrix, Result, Threads};

/// The state is rescaled after this many steps, so that rates from 1e-9 to 1e3 stay in range.
const STRETCH: usize = 32;

/// The observed growth for each step of heavy ball with α = 1 on `f = ½·alpha_lambda·w²`.
///
/// The run takes about `steps` steps; the first half is left to the transient. The error of the
/// estimate falls like `1/steps`.
pub fn measured_rate(dynamics: &dyn Dynamics, alpha_lambda: f64, beta: f64, steps: usize) -> Result<f64> {
    let quadratic = Quadratic::diagonal(&[alpha_lambda])?;
    let stretches = steps.div_ceil(2 * STRETCH).max(1);
    // Not at rest, which at αλ = 0 is a fixed point that hides the growth at the rate β.
    let mut state = State { position: vec![1f64.cos()], velocity: vec![1f64.sin()] };
    let mut growth = 0.0;
    for stretch in 0..2 * stretches {
        let run = dynamics.run(&quadratic, HeavyBall { alpha: 1.0, beta }, &state, STRETCH)?;
        let (position, velocity) = (run.last.position[0], run.last.velocity[0]);
        let size = position.hypot(velocity);
        if run.status == RunStatus::Diverged || size == 0.0 {
            let taken = run.losses.len() - 1;
            return Ok(if taken == 0 { State::BOUND } else { size.powf(1.0 / taken as f64) });
        }
        state = State { position: vec![position / size], velocity: vec![velocity / size] };
        if stretch >= stretches {
            growth += size.ln();
        }
    }
    Ok((growth / (stretches * STRETCH) as f64).exp())
}

/// [`measured_rate`] on a grid, in parallel: one row for each β, one column for each `αλ`.
pub fn sweep(
    dynamics: &dyn Dynamics,
    alpha_lambdas: &[f64],
    betas: &[f64],
    steps: usize,
    threads: Threads,
) -> Result<Matrix> {
    let rows = threads.map(betas.len(), |row| {
        alpha_lambdas.iter().map(|&s| measured_rate(dynamics, s, betas[row], steps)).collect::<Result<Vec<_>>>()
    });
    Matrix::from_rows(&rows.into_iter().collect::<Result<Vec<_>>>()?)
}
