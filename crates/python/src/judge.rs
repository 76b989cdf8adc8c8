//! `check` and the two audits, with Python functions as their subjects. Results are JSON.

use numpy::PyArrayMethods;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use spectral_sphere::{Matrix, Options, Threads};
use spectral_sphere_audit::{Experiment, Judge, Profile, Report, Tensor, Trace};
use spectral_sphere_faer::{Faer, FaerOracle};

use crate::arrays::{Array, Borrowed, to_array, to_matrix};
use crate::input::{Stored, with_views};
use crate::options;
use crate::{raise, to_json};

/// The report as JSON and as text, and a test for each fault.
type Rendered = (String, String, Vec<Option<String>>);

#[pyfunction]
pub fn check(
    weights: Stored<'_>,
    stored: &str,
    gradient: Stored<'_>,
    direction: Stored<'_>,
    profile: &str,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<String> {
    let (profile, options) = (profile.parse().map_err(raise)?, options::parse(keywords, stored)?.1);
    let check = with_views(keywords.py(), &[&weights, &gradient, &direction], options.threads, |views| {
        with_judge(options, |judge| judge.check(views[0], views[1], views[2]))
    })?;
    let check = check.map_err(raise)?;
    to_json(&(&check, check.ruling(profile)))
}

/// `solver(weights, gradient)` returns a `float64` matrix. Tests call it by `name`.
#[pyfunction]
pub fn audit_solver(py: Python<'_>, solver: Py<PyAny>, name: &str, profile: &str, seed: u64) -> PyResult<Rendered> {
    audit(py, name, profile, |judge, profile, calls| {
        judge.audit_solver(profile, seed, &mut |weights, gradient| {
            calls.guard(|py| {
                let arguments = (to_array(py, weights), to_array(py, gradient));
                let direction = solver.bind(py).call1((&arguments.0, &arguments.1))?;
                *weights = to_matrix(&reread(&arguments.0)?)?;
                *gradient = to_matrix(&reread(&arguments.1)?)?;
                to_matrix(&direction.extract()?)
            })
        })
    })
}

/// `runner(weights, gradients, reset, learning_rate, storage)` returns the fields of a [`Trace`].
#[pyfunction]
pub fn audit_optimizer(py: Python<'_>, runner: Py<PyAny>, profile: &str, seed: u64) -> PyResult<Rendered> {
    audit(py, "", profile, |judge, profile, calls| {
        judge.audit_optimizer(profile, seed, &mut |experiment| calls.guard(|py| run(runner.bind(py), experiment)))
    })
}

/// A [`Trace`] as Python returns it.
#[derive(FromPyObject)]
struct Observed<'py>(Vec<Vec<Borrowed<'py>>>, Option<(Borrowed<'py>, Borrowed<'py>)>, Option<f64>, Vec<Borrowed<'py>>);

fn run(runner: &Bound<'_, PyAny>, experiment: &Experiment) -> PyResult<Trace> {
    let arrays = |tensors: &Vec<Tensor>| -> PyResult<Vec<_>> {
        tensors.iter().map(|tensor| to_array(runner.py(), &tensor.matrix).reshape(tensor.shape.as_slice())).collect()
    };
    let arguments = (
        arrays(&experiment.weights)?,
        experiment.gradients.iter().map(arrays).collect::<PyResult<Vec<_>>>()?,
        experiment.reset.as_ref().map(arrays).transpose()?,
        experiment.learning_rate,
        experiment.storage.name(),
    );
    let Observed(weights, changed, declared_momentum, buffers) = runner.call1(arguments)?.extract()?;
    let pair = |(before, after)| -> PyResult<(Matrix, Matrix)> { Ok((to_matrix(&before)?, to_matrix(&after)?)) };
    Ok(Trace {
        weights: weights.iter().map(|step| step.iter().map(to_matrix).collect()).collect::<PyResult<_>>()?,
        changed_gradient: changed.map(pair).transpose()?,
        declared_momentum,
        buffers: buffers.iter().map(to_matrix).collect::<PyResult<_>>()?,
    })
}

/// Checks the type again, since Python code can change an array's shape and type in place.
fn reread<'py>(array: &Array<'py>) -> PyResult<Borrowed<'py>> {
    array.as_any().extract()
}

/// Calls into Python. An ordinary exception is a finding; any other, such as `KeyboardInterrupt`,
/// stops all further calls and is raised again when the audit returns.
#[derive(Default)]
struct Calls {
    interrupt: Option<PyErr>,
}

impl Calls {
    fn guard<T>(&mut self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, String> {
        if self.interrupt.is_some() {
            return Err(String::new());
        }
        Python::attach(|py| {
            call(py).map_err(|error| {
                let text = error.to_string();
                self.interrupt = (!error.is_instance_of::<PyException>(py)).then_some(error);
                text
            })
        })
    }
}

fn audit(
    py: Python<'_>,
    name: &str,
    profile: &str,
    work: impl FnOnce(&Judge<'_>, Profile, &mut Calls) -> spectral_sphere::Result<Report> + Send,
) -> PyResult<Rendered> {
    let (profile, mut calls) = (profile.parse().map_err(raise)?, Calls::default());
    let options = Options { threads: Threads::ONE, ..Options::default() };
    let report = py.detach(|| with_judge(options, |judge| work(judge, profile, &mut calls)));
    calls.interrupt.map_or(Ok(()), Err)?;
    let report = report.map_err(raise)?;
    let tests = report.faults.iter().map(|fault| fault.pytest(name, profile)).collect();
    Ok((to_json(&report)?, report.to_string(), tests))
}

fn with_judge<T>(options: Options, work: impl FnOnce(&Judge<'_>) -> T) -> T {
    work(&Judge { solver: &Faer, oracle: &FaerOracle::new(options.threads), options })
}
