//! What a backend provides to simulate heavy ball on a dense quadratic.

use super::HeavyBall;
use crate::{Eigen, Error, Input, Matrix, Result, View, words};

/// `f(w) = ½wᵀAw − bᵀw` with a symmetric `A`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quadratic {
    hessian: Matrix,
    linear: Vec<f64>,
}

impl Quadratic {
    /// Takes `A` and `b`. Only the symmetric part of `A` affects `f`, so that part is kept.
    pub fn new(hessian: View<'_>, linear: &[f64]) -> Result<Self> {
        hessian.check_finite(Input::Matrix)?;
        if hessian.shape() != (linear.len(), linear.len()) || !all_finite(linear) {
            let reason =
                format!("A is {:?}; it must be square, and b must have a finite entry for each row", hessian.shape());
            return Err(Error::invalid("quadratic", reason));
        }
        Ok(Self { hessian: hessian.zip_with(hessian.transposed(), f64::midpoint), linear: linear.to_vec() })
    }

    /// `f(w) = ½Σλᵢwᵢ²`.
    pub fn diagonal(curvatures: &[f64]) -> Result<Self> {
        Self::new(Matrix::diagonal(curvatures).view(), &vec![0.0; curvatures.len()])
    }

    /// `A`.
    pub fn hessian(&self) -> View<'_> {
        self.hessian.view()
    }

    /// `b`.
    pub fn linear(&self) -> &[f64] {
        &self.linear
    }

    /// The length of `w`.
    pub fn dimension(&self) -> usize {
        self.linear.len()
    }

    /// Fails unless a run with these arguments is well defined and its record fits in memory.
    pub fn check_run(&self, pair: HeavyBall, start: &State, steps: usize) -> Result<()> {
        pair.check()?;
        let fits = |vector: &[f64]| vector.len() == self.dimension() && State::is_bounded(vector);
        if !fits(&start.position) || !fits(&start.velocity) {
            let reason = format!("needs {} coordinates, each at most {:e} in size", self.dimension(), State::BOUND);
            return Err(Error::invalid("starting point", reason));
        }
        let most = Run::MAX_ENTRIES / self.dimension();
        if steps > most {
            return Err(Error::invalid("step count", format!("must be at most {most}, not {steps}")));
        }
        Ok(())
    }
}

fn all_finite(vector: &[f64]) -> bool {
    vector.iter().all(|entry| entry.is_finite())
}

/// The iteration's state between two steps.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// `w`.
    pub position: Vec<f64>,
    /// `z`.
    pub velocity: Vec<f64>,
}

impl State {
    /// A run has diverged once a coordinate passes this size.
    pub const BOUND: f64 = 1e100;

    /// The state at `position` with `z = 0`.
    pub fn at_rest(position: &[f64]) -> Self {
        Self { position: position.to_vec(), velocity: vec![0.0; position.len()] }
    }

    /// Whether every coordinate is within [`BOUND`](Self::BOUND). NaN is not.
    pub fn is_bounded(coordinates: &[f64]) -> bool {
        coordinates.iter().all(|entry| entry.abs() <= Self::BOUND)
    }
}

words! {
    /// How a run ended.
    RunStatus("run status") {
        /// It took every step.
        Finished = "finished",
        /// It stopped before a step that would pass [`State::BOUND`] or overflow the loss.
        Diverged = "diverged",
    }
}

/// The record of a run. Every number in it is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// One row for the start and one for each step taken.
    pub positions: Matrix,
    /// The loss at each of those positions.
    pub losses: Vec<f64>,
    /// The state at the last position, from which a run can go on.
    pub last: State,
    /// Whether every step was taken.
    pub status: RunStatus,
}

impl Run {
    /// The most steps × coordinates that one run records: 800 MB.
    const MAX_ENTRIES: usize = 100_000_000;
}

/// Heavy ball as one backend computes it, without the formulas of [`HeavyBall`].
pub trait Dynamics: Sync {
    /// Runs the iteration in the original coordinates; the losses are `f(w)`.
    fn run(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Run>;

    /// Runs it in the eigen-coordinates `x = Qᵀ(w − w*)` of a positive definite `A`, where each
    /// coordinate moves on its own; the losses are `f(w) − f(w*)`. `start` is in the original
    /// coordinates.
    ///
    /// Also returns `A`'s eigendecomposition and the minimiser `w*`, so that `w = w* + Qx`.
    fn run_decoupled(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Decoupled>;

    /// The spectral radius of the matrix that maps `(z, w − w*)` to its next value.
    fn spectral_radius(&self, quadratic: &Quadratic, pair: HeavyBall) -> Result<f64>;
}

/// A run in eigen-coordinates, with the change of coordinates.
#[derive(Clone, Debug)]
pub struct Decoupled {
    /// The run; column `i` of its positions belongs to eigenvalue `i`.
    pub run: Run,
    /// `A = QΛQᵀ`.
    pub eigen: Eigen,
    /// `w* = A⁻¹b`.
    pub minimiser: Vec<f64>,
}
