//! The whole optimizer over any [`Solver`]: momentum buffer, direction, normalisation.
//!
//! [`Optimizer`] owns its state and updates weights in place. [`advance`] is the same step as a
//! pure function, for frameworks that keep the state themselves.

mod saved;

use serde::{Deserialize, Serialize};

use crate::batch::largest_first;
use crate::options::check_momentum;
use crate::solver::check_learning_rate;
use crate::{Accuracy, Error, Input, Matrix, Options, Radius, Result, Solution, Solver, Step, TopSpace, View, words};

words! {
    /// What is handed to the solver once the buffer is updated by `z ← βz + G`.
    Form("momentum form") {
        /// `z`.
        HeavyBall = "heavy-ball",
        /// `G + βz`.
        Nesterov = "nesterov",
    }
}

/// The optimizer's settings. They may change between steps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// η, relative to the norm of the weights. Default: 0.02, as is usual for Muon.
    pub learning_rate: f64,
    /// β, in `[0, 1)`. Default: 0.95.
    pub momentum: f64,
    /// Default: Nesterov.
    pub form: Form,
    /// Default: 1.
    pub radius: Radius,
    /// How each direction is found. Default: [`Options::default`] at [`Accuracy::Fast`].
    pub options: Options,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            learning_rate: 0.02,
            momentum: 0.95,
            form: Form::Nesterov,
            radius: Radius::default(),
            options: Options { accuracy: Accuracy::Fast, ..Options::default() },
        }
    }
}

impl Settings {
    /// Fails if a setting is outside its domain.
    pub fn check(&self) -> Result<()> {
        check_learning_rate(self.learning_rate)?;
        check_momentum(self.momentum)?;
        self.radius.check()?;
        self.options.check()
    }
}

/// One parameter as [`advance`] reads it.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// The current weights.
    pub weights: View<'a>,
    /// Their gradient.
    pub gradient: View<'a>,
    /// The previous [`Advanced::buffer`]; `None` on the first step.
    pub buffer: Option<View<'a>>,
    /// The previous [`Step::top`]. It is a warm start, and is not trusted.
    pub top: Option<&'a TopSpace>,
    /// The previous [`Step::radius`], if the weights have been rounded to a shorter type since.
    /// [`Radius::Keep`] then keeps this, so that the rounding errors do not add up.
    pub radius: Option<f64>,
}

/// One parameter after [`advance`].
#[derive(Clone, Debug)]
pub struct Advanced {
    /// The new weights, their top space and the certificate.
    pub step: Step,
    /// The new momentum buffer.
    pub buffer: Matrix,
}

/// One optimizer step for all parameters, in parallel. One bad parameter fails the whole call.
pub fn advance(solver: &dyn Solver, parameters: &[Parameter<'_>], settings: &Settings) -> Result<Vec<Advanced>> {
    settings.check()?;
    let shapes: Vec<_> = parameters.iter().map(|parameter| parameter.weights.shape()).collect();
    let results = largest_first(&shapes, &settings.options, |index, options| {
        advance_one(solver, parameters[index], settings, options)
            .map_err(|cause| Error::Parameter { index, cause: Box::new(cause) })
    });
    results.into_iter().collect()
}

fn advance_one(
    solver: &dyn Solver,
    parameter: Parameter<'_>,
    settings: &Settings,
    options: &Options,
) -> Result<Advanced> {
    let Parameter { weights, gradient, buffer, top, radius } = parameter;
    gradient.check_shape(Input::Gradient, weights.shape(), Input::Weights)?;
    gradient.check_finite(Input::Gradient)?;
    let accumulate = |buffer: View<'_>| {
        let sum = gradient.zip_with(buffer, |g, z| g + settings.momentum * z);
        sum.view().check_finite(Input::Buffer).map(|()| sum)
    };
    let buffer = match buffer {
        Some(buffer) => {
            buffer.check_shape(Input::Buffer, weights.shape(), Input::Weights).and_then(|()| accumulate(buffer))?
        }
        None => gradient.to_layout(gradient.layout()),
    };
    let ahead = (settings.form == Form::Nesterov).then(|| accumulate(buffer.view())).transpose()?;
    let pull = ahead.as_ref().unwrap_or(&buffer).view();
    let radius = radius.filter(|_| settings.radius == Radius::Keep).map_or(settings.radius, Radius::Fixed);
    let step = solver.step_from(weights, pull, settings.learning_rate, radius, options, top)?;
    Ok(Advanced { step, buffer })
}

/// What is remembered about one parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Memory {
    buffer: Matrix,
    top: Option<TopSpace>,
}

/// Muon on the sphere for a fixed list of parameters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Optimizer {
    /// The settings of the next step.
    pub settings: Settings,
    steps: u64,
    memories: Vec<Memory>,
}

impl Optimizer {
    /// An optimizer that has taken no step.
    pub fn new(settings: Settings) -> Self {
        Self { settings, steps: 0, memories: Vec::new() }
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Updates every matrix of `weights` from its gradient, and returns the certificates.
    ///
    /// After an error, the weights and the optimizer are as they were.
    pub fn step(
        &mut self,
        solver: &dyn Solver,
        weights: &mut [Matrix],
        gradients: &[View<'_>],
    ) -> Result<Vec<Solution>> {
        let count = if self.steps == 0 { weights.len() } else { self.memories.len() };
        if weights.len() != count || gradients.len() != count {
            let reason =
                format!("expected {count} weights and gradients, not {} and {}", weights.len(), gradients.len());
            return Err(Error::invalid("parameter list", reason));
        }
        let parameter = |index: usize| Parameter {
            weights: weights[index].view(),
            gradient: gradients[index],
            buffer: self.memories.get(index).map(|memory| memory.buffer.view()),
            top: self.memories.get(index).and_then(|memory| memory.top.as_ref()),
            radius: None,
        };
        let advanced = advance(solver, &(0..count).map(parameter).collect::<Vec<_>>(), &self.settings)?;

        self.steps = self.steps.saturating_add(1);
        self.memories.clear();
        let mut solutions = Vec::with_capacity(count);
        for (Advanced { step, buffer }, weights) in advanced.into_iter().zip(weights) {
            *weights = step.weights;
            self.memories.push(Memory { buffer, top: step.top });
            solutions.push(step.solution);
        }
        Ok(solutions)
    }
}
