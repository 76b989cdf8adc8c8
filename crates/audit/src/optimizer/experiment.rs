//! What the audit asks of an optimizer, and the bench that runs it.

use spectral_sphere::{Error, Matrix, words};

use crate::algebra::is_finite;
use crate::inputs::Draw;
use crate::{Cause, Judge, Profile};

words! {
    /// The float type in which the parameters and gradients are held.
    Storage("storage type") {
        /// For the profiles whose limits `f32` could not show.
        F64 = "float64",
        /// For the other profiles.
        F32 = "float32",
        /// For faults that hide behind a conversion to `bf16`. An optimizer may refuse it.
        Bf16 = "bfloat16",
    }
}

/// A parameter or its gradient.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The shape that the optimizer must see.
    pub shape: Vec<usize>,
    /// The entries, with every dimension after the first flattened.
    pub matrix: Matrix,
}

impl From<Matrix> for Tensor {
    fn from(matrix: Matrix) -> Self {
        Self { shape: vec![matrix.rows(), matrix.columns()], matrix }
    }
}

/// A run of a fresh optimizer.
#[derive(Clone, Debug)]
pub struct Experiment {
    /// The starting value of each parameter.
    pub weights: Vec<Tensor>,
    /// For each step, the gradient of each parameter.
    pub gradients: Vec<Vec<Tensor>>,
    /// Values to write into the parameters before every step but the first.
    pub reset: Option<Vec<Tensor>>,
    /// The learning rate, in place of the optimizer's own.
    pub learning_rate: f64,
    /// The float type to use.
    pub storage: Storage,
}

/// What an [`Experiment`] showed. Matrices are flattened as in [`Tensor`].
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// After each step, the value of each parameter.
    pub weights: Vec<Vec<Matrix>>,
    /// The first gradient that a step changed, as stored before the step and after it.
    pub changed_gradient: Option<(Matrix, Matrix)>,
    /// The β of the optimizer's settings, if they show one.
    pub declared_momentum: Option<f64>,
    /// What it keeps for the first parameter at the end, in that parameter's shape.
    pub buffers: Vec<Matrix>,
}

/// An optimizer under audit: runs an experiment, or returns the text of its error.
pub type Runner<'a> = dyn FnMut(&Experiment) -> Result<Trace, String> + 'a;

/// Why a probe did not finish.
pub(super) enum Interrupted {
    /// The optimizer gave no usable result, which is a finding.
    Subject(Cause, String),
    /// The judge's own computation failed.
    Judge(Error),
}

impl From<Error> for Interrupted {
    fn from(error: Error) -> Self {
        Self::Judge(error)
    }
}

pub(super) type Probed<T = ()> = Result<T, Interrupted>;

pub(super) struct Bench<'a, 'b> {
    pub judge: Judge<'a>,
    pub profile: Profile,
    pub draw: Draw<'a>,
    pub seed: u64,
    /// The learning rate at which an update is as long as weights of norm 1.
    pub unit_rate: f64,
    runner: &'a mut Runner<'b>,
}

impl<'a, 'b> Bench<'a, 'b> {
    pub fn new(judge: Judge<'a>, profile: Profile, seed: u64, runner: &'a mut Runner<'b>) -> Self {
        Self { judge, profile, draw: Draw::new(&judge, seed), seed, unit_rate: 1.0, runner }
    }

    /// An experiment on one matrix, whose updates are about `stride` times as long as unit weights.
    pub fn solo(&self, weights: &Matrix, gradients: &[&Matrix], stride: f64) -> Experiment {
        Experiment {
            weights: vec![weights.clone().into()],
            gradients: gradients.iter().map(|&gradient| vec![gradient.clone().into()]).collect(),
            reset: None,
            learning_rate: stride * self.unit_rate,
            storage: if self.profile.is_polynomial() { Storage::F32 } else { Storage::F64 },
        }
    }

    /// A trace with finite weights of the right shapes after every step.
    pub fn run(&mut self, experiment: &Experiment) -> Probed<Trace> {
        let trace = (self.runner)(experiment).map_err(|error| Interrupted::Subject(Cause::Exception, error))?;
        let shapes = || experiment.weights.iter().map(|tensor| tensor.matrix.shape());
        let complete = |step: &Vec<Matrix>| step.iter().map(Matrix::shape).eq(shapes());
        if trace.weights.len() != experiment.gradients.len() || !trace.weights.iter().all(complete) {
            return Err(Interrupted::Subject(Cause::WrongShape, "a step changed the shape of a parameter".to_owned()));
        }
        if !trace.weights.iter().flatten().all(|weights| is_finite(weights.view())) {
            return Err(Interrupted::Subject(Cause::NotFinite, "the new weights hold NaN or overflow".to_owned()));
        }
        Ok(trace)
    }

    /// The first parameter after the last step.
    pub fn last(&mut self, experiment: &Experiment) -> Probed<Matrix> {
        Ok(self.run(experiment)?.last(0).clone())
    }

    /// The weights after one step of a fresh optimizer.
    pub fn step(&mut self, weights: &Matrix, gradient: &Matrix, stride: f64) -> Probed<Matrix> {
        self.last(&self.solo(weights, &[gradient], stride))
    }
}

impl Trace {
    pub(super) fn last(&self, parameter: usize) -> &Matrix {
        &self.weights[self.weights.len() - 1][parameter]
    }
}
