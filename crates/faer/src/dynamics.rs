//! Heavy ball on a dense quadratic.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, evd_real, evd_scratch};
use faer::{Mat, MatMut, MatRef, Par};
use spectral_sphere::momentum::{Decoupled, Dynamics, HeavyBall, Quadratic, Run, RunStatus, State};
use spectral_sphere::{Error, Layout, Matrix, Oracle, Result, Threads};

use crate::linalg::{borrow, set_product};
use crate::{Faer, FaerOracle};

impl Dynamics for Faer {
    fn run(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Run> {
        quadratic.check_run(pair, start, steps)?;
        let hessian = borrow(quadratic.hessian());
        iterate(pair, start.clone(), steps, quadratic.linear(), |position, image| multiply(hessian, position, image))
    }

    fn run_decoupled(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Decoupled> {
        quadratic.check_run(pair, start, steps)?;
        let eigen = FaerOracle::new(Threads::ONE).eigen(quadratic.hessian())?;
        if eigen.values[0] <= 0.0 {
            return Err(Error::invalid(
                "quadratic",
                format!("has no minimiser: A has the eigenvalue {:e}", eigen.values[0]),
            ));
        }
        let basis = borrow(eigen.vectors.view());
        let times = |matrix: MatRef<'_, f64>, vector: &[f64]| {
            let mut image = vec![0.0; vector.len()];
            multiply(matrix, vector, &mut image);
            image
        };
        let optimum: Vec<f64> = times(basis.transpose(), quadratic.linear())
            .iter()
            .zip(&eigen.values)
            .map(|(b, value)| b / value)
            .collect();
        let position: Vec<f64> =
            times(basis.transpose(), &start.position).iter().zip(&optimum).map(|(w, optimum)| w - optimum).collect();
        let start = State { position, velocity: times(basis.transpose(), &start.velocity) };
        let run = iterate(pair, start, steps, &vec![0.0; optimum.len()], |position, image| {
            image.iter_mut().zip(position.iter().zip(&eigen.values)).for_each(|(image, (x, value))| *image = value * x);
        })?;
        Ok(Decoupled { run, minimiser: times(basis, &optimum), eigen })
    }

    fn spectral_radius(&self, quadratic: &Quadratic, pair: HeavyBall) -> Result<f64> {
        pair.check()?;
        let (hessian, size) = (quadratic.hessian(), quadratic.dimension());
        // On (w, the previous w) the iteration is [[(1 + β)I − αA, −βI], [I, 0]]. Splitting −β
        // evenly between the two corners is a similarity, and balances the matrix.
        let corner = pair.beta.sqrt();
        let iteration = Mat::from_fn(2 * size, 2 * size, |i, j| match (i < size, j < size) {
            (true, true) => f64::from(i == j) * (1.0 + pair.beta) - pair.alpha * hessian[(i, j)],
            (true, false) if j == i + size => -corner,
            (false, true) if i == j + size => corner,
            _ => 0.0,
        });
        let unit = iteration.norm_max().max(f64::MIN_POSITIVE);
        let (mut real, mut imaginary) = (vec![0.0; 2 * size], vec![0.0; 2 * size]);
        let none = ComputeEigenvectors::No;
        let mut memory = MemBuffer::new(evd_scratch::<f64>(2 * size, none, none, Par::Seq, Default::default()));
        if !iteration.is_all_finite() {
            return Err(Error::OutOfRange("iteration matrix"));
        }
        let (re, im) = (DiagMut::from_slice_mut(&mut real), DiagMut::from_slice_mut(&mut imaginary));
        evd_real(
            (iteration / unit).as_ref(),
            re,
            im,
            None,
            None,
            Par::Seq,
            MemStack::new(&mut memory),
            Default::default(),
        )
        .map_err(|_| Error::NoConvergence("eigendecomposition of the iteration"))?;
        let radius = unit * real.iter().zip(&imaginary).map(|(re, im)| re.hypot(*im)).fold(0.0, f64::max);
        if radius.is_finite() { Ok(radius) } else { Err(Error::OutOfRange("spectral radius")) }
    }
}

fn multiply(matrix: MatRef<'_, f64>, vector: &[f64], image: &mut [f64]) {
    let size = vector.len();
    set_product(
        MatMut::from_column_major_slice_mut(image, size, 1),
        matrix,
        MatRef::from_column_major_slice(vector, size, 1),
        Par::Seq,
    );
}

/// Runs heavy ball on `f(w) = ½wᵀAw − bᵀw`, where `apply` writes `Aw` and `linear` is `b`.
fn iterate(
    pair: HeavyBall,
    mut state: State,
    steps: usize,
    linear: &[f64],
    apply: impl Fn(&[f64], &mut [f64]),
) -> Result<Run> {
    let mut image = vec![0.0; linear.len()];
    let loss_at = |position: &[f64], image: &mut [f64]| {
        apply(position, image);
        position.iter().zip(image.iter().zip(linear)).map(|(w, (aw, b))| w * (aw / 2.0 - b)).sum::<f64>()
    };
    let (mut positions, mut losses) = (state.position.clone(), vec![loss_at(&state.position, &mut image)]);
    if !losses[0].is_finite() {
        return Err(Error::OutOfRange("loss at the starting point"));
    }
    let mut next = state.clone();
    for _ in 0..steps {
        for i in 0..linear.len() {
            next.velocity[i] = pair.beta * state.velocity[i] + (image[i] - linear[i]);
            next.position[i] = state.position[i] - pair.alpha * next.velocity[i];
        }
        let loss = loss_at(&next.position, &mut image);
        if !(State::is_bounded(&next.position) && State::is_bounded(&next.velocity) && loss.is_finite()) {
            break;
        }
        positions.extend_from_slice(&next.position);
        losses.push(loss);
        std::mem::swap(&mut state, &mut next);
    }
    let status = if losses.len() > steps { RunStatus::Finished } else { RunStatus::Diverged };
    Ok(Run {
        positions: Matrix::new(losses.len(), linear.len(), Layout::RowMajor, positions)?,
        losses,
        last: state,
        status,
    })
}
