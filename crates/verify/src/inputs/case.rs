//! Concrete inputs: everything that a property reads, and what a replay file stores.

use serde::{Deserialize, Serialize};
use spectral_sphere::momentum::HeavyBall;
use spectral_sphere::{Error, Input, Matrix, Options, Result, Threads};

/// The input of one property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Case {
    /// For a solver.
    Problem(Box<Problem>),
    /// For heavy-ball dynamics.
    Motion(Motion),
}

/// One step on the sphere.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// `W`.
    pub weights: Matrix,
    /// `G`.
    pub gradient: Matrix,
    /// How to solve it. Cases run in parallel, so each is solved on one thread whatever this says.
    pub options: Options,
    /// Numbers in `[0, 1)`, from which a property takes its own choices, such as a learning rate.
    pub draws: [f64; 3],
    /// The answer, if it is known by construction.
    pub planted: Option<Planted>,
}

/// An answer that is known without a solver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planted {
    /// An optimal `Φ`, or the polar factor of the gradient.
    pub direction: Matrix,
    /// The optimal λ, if there is one normal.
    pub multiplier: Option<f64>,
}

/// One run of heavy ball on `f(w) = ½wᵀAw − bᵀw`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Motion {
    /// `A`.
    pub hessian: Matrix,
    /// The eigenvalues that `A` was built from. The first is the one of interest.
    pub curvatures: Vec<f64>,
    /// `b`.
    pub linear: Vec<f64>,
    /// The first `w`. It has a part along every eigenvector.
    pub start: Vec<f64>,
    /// α and β.
    pub pair: HeavyBall,
}

impl Problem {
    /// A problem with no planted answer.
    pub fn new(weights: Matrix, gradient: Matrix, options: Options) -> Self {
        Self { weights, gradient, options, draws: [0.5; 3], planted: None }
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        self.weights.shape()
    }

    /// The options for one thread.
    pub(crate) fn settings(&self) -> Options {
        Options { threads: Threads::ONE, ..self.options }
    }

    /// The same options for other matrices.
    pub(crate) fn with(&self, weights: Matrix, gradient: Matrix) -> Self {
        Self { draws: self.draws, ..Self::new(weights, gradient, self.options) }
    }

    /// The same matrices under other options.
    pub(crate) fn under(&self, options: Options) -> Self {
        Self { options, ..self.clone() }
    }

    /// The one of `choices` that draw number `draw` selects.
    pub(crate) fn pick<T: Copy>(&self, draw: usize, choices: &[T]) -> T {
        choices[(self.draws[draw] * choices.len() as f64) as usize]
    }

    /// The power of ten between `10^low` and `10^high` that draw number `draw` selects.
    pub(crate) fn magnitude(&self, draw: usize, low: f64, high: f64) -> f64 {
        10f64.powf(low + (high - low) * self.draws[draw])
    }

    /// An orthogonal matrix that depends only on the draws, through a formula that never changes.
    pub(crate) fn rotation(&self, algebra: crate::algebra::Algebra<'_>, size: usize, draw: usize) -> Result<Matrix> {
        let phase = 1.0 + self.draws[draw];
        algebra.frame(&Matrix::from_fn(size, size, |i, j| (phase * ((i * size + j + 2) as f64).powi(2)).sin()))
    }
}

impl Case {
    /// Fails if the parts do not fit together, as in a file that was edited.
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Problem(problem) => {
                problem.options.check()?;
                problem.weights.view().check_finite(Input::Weights)?;
                problem.gradient.view().check_shape(Input::Gradient, problem.shape(), Input::Weights)?;
                if let Some(planted) = &problem.planted {
                    planted.direction.view().check_shape(Input::Direction, problem.shape(), Input::Weights)?;
                }
                if problem.weights.view().max_abs() == 0.0 {
                    return Err(Error::Zero(Input::Weights));
                }
                if !problem.draws.iter().all(|draw| (0.0..1.0).contains(draw)) {
                    return Err(Error::invalid("draws", "each must be at least 0 and below 1"));
                }
            }
            Self::Motion(motion) => {
                motion.pair.analyse(&motion.curvatures)?;
                let size = motion.curvatures.len();
                if motion.hessian.shape() != (size, size) || motion.linear.len() != size || motion.start.len() != size {
                    return Err(Error::invalid("motion", "every part needs one row for each curvature"));
                }
            }
        }
        Ok(())
    }
}
