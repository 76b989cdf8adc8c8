//! One optimizer step as a pure function. The caller keeps the state.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use spectral_sphere::optimizer::{self, Advanced, Form, Settings};
use spectral_sphere::{Error, Solver, TopSpace};

use crate::arrays::{Array, Borrowed, into_array, to_matrix, view};
use crate::input::{Stored, with_views};
use crate::options;
use crate::raise;

/// The settings of a `torch.optim` parameter group.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Group<'py> {
    lr: f64,
    momentum: f64,
    nesterov: bool,
    radius: Bound<'py, PyAny>,
}

/// A [`TopSpace`]: the left vectors, the right vectors, the norm and the condition.
type Top<Matrix> = (Matrix, Matrix, f64, f64);

/// A name for errors, the weights, the gradient, and the buffer, top space and radius of the last step.
#[derive(FromPyObject)]
pub struct Parameter<'py>(
    String,
    Stored<'py>,
    Stored<'py>,
    Option<Borrowed<'py>>,
    Option<Top<Borrowed<'py>>>,
    Option<f64>,
);

/// The new weights, buffer, top space and radius, and whether the direction is certified.
type Outcome<'py> = (Array<'py>, Array<'py>, Option<Top<Array<'py>>>, f64, bool);

fn settings(
    group: &Group<'_>,
    keywords: &Bound<'_, PyDict>,
    stored: &str,
) -> PyResult<(&'static dyn Solver, Settings)> {
    let (solver, options) = options::parse(keywords, stored)?;
    let form = if group.nesterov { Form::Nesterov } else { Form::HeavyBall };
    let radius = options::radius(&group.radius)?;
    Ok((solver, Settings { learning_rate: group.lr, momentum: group.momentum, form, radius, options }))
}

#[pyfunction]
pub fn check_settings(group: Group<'_>, keywords: &Bound<'_, PyDict>) -> PyResult<()> {
    settings(&group, keywords, "")?.1.check().map_err(raise)
}

/// Steps parameters whose weights are all `stored` in one float type.
#[pyfunction]
pub fn advance<'py>(
    parameters: Vec<Parameter<'py>>,
    stored: &str,
    group: Group<'py>,
    keywords: &Bound<'py, PyDict>,
) -> PyResult<Vec<Outcome<'py>>> {
    let (py, (solver, settings)) = (keywords.py(), settings(&group, keywords, stored)?);
    let top_space = |(left, right, norm, condition): &Top<Borrowed<'_>>| -> PyResult<_> {
        Ok(TopSpace { norm: *norm, left: to_matrix(left)?, right: to_matrix(right)?, condition: *condition })
    };
    let tops = parameters.iter().map(|Parameter(.., top, _)| top.as_ref().map(top_space).transpose());
    let tops = tops.collect::<PyResult<Vec<_>>>()?;
    let buffers = parameters.iter().map(|Parameter(.., buffer, _, _)| buffer.as_ref().map(view).transpose());
    let buffers = buffers.collect::<PyResult<Vec<_>>>()?;
    let radii: Vec<_> = parameters.iter().map(|Parameter(.., radius)| *radius).collect();
    let matrices: Vec<_> =
        parameters.iter().flat_map(|Parameter(_, weights, gradient, ..)| [weights, gradient]).collect();

    let advanced = with_views(py, &matrices, settings.options.threads, |views| {
        let parameter = |at: usize| optimizer::Parameter {
            weights: views[2 * at],
            gradient: views[2 * at + 1],
            buffer: buffers[at],
            top: tops[at].as_ref(),
            radius: radii[at],
        };
        optimizer::advance(solver, &(0..tops.len()).map(parameter).collect::<Vec<_>>(), &settings)
    })?;
    let advanced = advanced.map_err(|error| match error {
        Error::Parameter { index, cause } => PyValueError::new_err(format!("{}: {cause}", parameters[index].0)),
        other => raise(other),
    })?;
    let outcome = |Advanced { step, buffer }| {
        let top = step.top.map(|top| (into_array(py, top.left), into_array(py, top.right), top.norm, top.condition));
        (into_array(py, step.weights), into_array(py, buffer), top, step.radius, step.solution.status.is_certified())
    };
    Ok(advanced.into_iter().map(outcome).collect())
}
