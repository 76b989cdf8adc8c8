//! Heavy ball on a dense quadratic.

use nalgebra::{DVector, Matrix2};
use spectral_sphere::momentum::{Decoupled, Dynamics, HeavyBall, Quadratic, Run, RunStatus, State};
use spectral_sphere::{Error, Layout, Matrix, Oracle, Result};

use crate::linalg::import;
use crate::{Nalgebra, NalgebraOracle};

type Vector = DVector<f64>;

impl Dynamics for Nalgebra {
    fn run(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Run> {
        quadratic.check_run(pair, start, steps)?;
        let (hessian, linear) = (import(quadratic.hessian()), Vector::from_column_slice(quadratic.linear()));
        let (position, velocity) = vectors(start);
        simulate(pair, position, velocity, steps, |position, gradient| {
            gradient.gemv(1.0, &hessian, position, 0.0);
            let loss = 0.5 * position.dot(gradient) - position.dot(&linear);
            *gradient -= &linear;
            loss
        })
    }

    fn run_decoupled(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Decoupled> {
        quadratic.check_run(pair, start, steps)?;
        let eigen = NalgebraOracle.eigen(quadratic.hessian())?;
        if eigen.values[0] <= 0.0 {
            let reason = format!("A must be positive definite, but has the eigenvalue {:?}", eigen.values[0]);
            return Err(Error::invalid("quadratic", reason));
        }
        let (basis, curvatures) = (import(eigen.vectors.view()), Vector::from_column_slice(&eigen.values));
        let minimiser =
            &basis * basis.tr_mul(&Vector::from_column_slice(quadratic.linear())).component_div(&curvatures);
        if !minimiser.iter().all(|entry| entry.is_finite()) {
            return Err(Error::OutOfRange("minimiser"));
        }
        let (position, velocity) = vectors(start);
        let (position, velocity) = (basis.tr_mul(&(position - &minimiser)), basis.tr_mul(&velocity));
        let run = simulate(pair, position, velocity, steps, |position, gradient| {
            gradient.cmpy(1.0, &curvatures, position, 0.0);
            0.5 * position.dot(gradient)
        })?;
        Ok(Decoupled { run, eigen, minimiser: minimiser.data.into() })
    }

    /// In the eigenbasis of `A` the iteration matrix falls into 2×2 blocks.
    fn spectral_radius(&self, quadratic: &Quadratic, pair: HeavyBall) -> Result<f64> {
        pair.check()?;
        let HeavyBall { alpha, beta } = pair;
        NalgebraOracle.eigenvalues(quadratic.hessian())?.into_iter().try_fold(0.0, |largest: f64, curvature| {
            // The block for (αz, w): scaling a coordinate keeps the eigenvalues.
            let step = alpha * curvature;
            match block_radius(Matrix2::new(beta, step, -beta, 1.0 - step)) {
                radius if radius.is_finite() => Ok(largest.max(radius)),
                _ => Err(Error::OutOfRange("spectral radius")),
            }
        })
    }
}

/// The largest modulus of an eigenvalue of a nonzero 2×2 matrix.
fn block_radius(block: Matrix2<f64>) -> f64 {
    let scale = block.amax();
    let unit = block / scale;
    let centre = 0.5 * unit.trace().abs();
    let spread = (0.5 * (unit.m11 - unit.m22)).powi(2) + unit.m12 * unit.m21;
    scale * if spread < 0.0 { centre.hypot((-spread).sqrt()) } else { centre + spread.sqrt() }
}

fn vectors(state: &State) -> (Vector, Vector) {
    (Vector::from_column_slice(&state.position), Vector::from_column_slice(&state.velocity))
}

/// Runs the iteration; `evaluate` writes the gradient at a position and returns the loss there.
fn simulate(
    HeavyBall { alpha, beta }: HeavyBall,
    mut position: Vector,
    mut velocity: Vector,
    steps: usize,
    evaluate: impl Fn(&Vector, &mut Vector) -> f64,
) -> Result<Run> {
    let mut gradient = Vector::zeros(position.len());
    let mut losses = vec![evaluate(&position, &mut gradient)];
    if !losses[0].is_finite() {
        return Err(Error::OutOfRange("loss at the starting point"));
    }
    let mut positions = position.as_slice().to_vec();
    let (mut next_position, mut next_velocity) = (position.clone(), velocity.clone());
    let mut status = RunStatus::Finished;
    for _ in 0..steps {
        next_velocity.zip_zip_apply(&velocity, &gradient, |next, z, g| *next = beta * z + g);
        next_position.zip_zip_apply(&position, &next_velocity, |next, w, z| *next = w - alpha * z);
        let loss = evaluate(&next_position, &mut gradient);
        if !(State::is_bounded(next_position.as_slice())
            && State::is_bounded(next_velocity.as_slice())
            && loss.is_finite())
        {
            status = RunStatus::Diverged;
            break;
        }
        std::mem::swap(&mut position, &mut next_position);
        std::mem::swap(&mut velocity, &mut next_velocity);
        positions.extend_from_slice(position.as_slice());
        losses.push(loss);
    }
    let positions = Matrix::new(losses.len(), position.len(), Layout::RowMajor, positions)?;
    Ok(Run {
        positions,
        losses,
        last: State { position: position.data.into(), velocity: velocity.data.into() },
        status,
    })
}
