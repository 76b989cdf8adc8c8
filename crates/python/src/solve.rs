//! `solve`, `step` and `msign`. A result is a tuple in the order of its Python class's fields.

use std::time::Instant;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use spectral_sphere::{Multiplier, Solution, Step};

use crate::arrays::{Array, into_array};
use crate::input::{Stored, with_views};
use crate::options;
use crate::raise;

#[pyfunction]
pub fn solve<'py>(
    weights: Stored<'py>,
    stored: &str,
    gradient: Stored<'py>,
    keywords: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyTuple>> {
    let (py, (solver, options)) = (keywords.py(), options::parse(keywords, stored)?);
    let (solution, seconds) = with_views(py, &[&weights, &gradient], options.threads, |views| {
        timed(|| solver.solve(views[0], views[1], &options))
    })?;
    fields(py, solution.map_err(raise)?, seconds)
}

#[pyfunction]
pub fn step<'py>(
    weights: Stored<'py>,
    stored: &str,
    gradient: Stored<'py>,
    learning_rate: f64,
    radius: &Bound<'py, PyAny>,
    keywords: &Bound<'py, PyDict>,
) -> PyResult<(Array<'py>, Bound<'py, PyTuple>, f64, f64, f64)> {
    let (py, (solver, options)) = (keywords.py(), options::parse(keywords, stored)?);
    let radius = options::radius(radius)?;
    let (step, seconds) = with_views(py, &[&weights, &gradient], options.threads, |views| {
        timed(|| solver.step(views[0], views[1], learning_rate, radius, &options))
    })?;
    let Step { weights, solution, old_norm, radius, drift, .. } = step.map_err(raise)?;
    Ok((into_array(py, weights), fields(py, solution, seconds)?, old_norm, radius, drift))
}

#[pyfunction]
pub fn msign<'py>(matrix: Stored<'py>, keywords: &Bound<'py, PyDict>) -> PyResult<Array<'py>> {
    let (py, (solver, options)) = (keywords.py(), options::parse(keywords, "")?);
    let sign = with_views(py, &[&matrix], options.threads, |views| solver.msign(views[0], options.threads))?;
    Ok(into_array(py, sign.map_err(raise)?))
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

#[derive(IntoPyObject)]
struct Work {
    route: &'static str,
    abandoned: Vec<&'static str>,
    factorisations: usize,
    iterations: usize,
}

#[derive(IntoPyObject)]
struct Iterate {
    multipliers: Vec<f64>,
    objective: f64,
    tangent_error: f64,
}

fn fields(py: Python<'_>, solution: Solution, seconds: f64) -> PyResult<Bound<'_, PyTuple>> {
    let Solution { direction, multiplicity, objective, dual_bound, residuals, status, work, .. } = solution;
    let multiplier = match solution.multiplier {
        Multiplier::Scalar(value) => value.into_bound_py_any(py)?,
        Multiplier::Matrix(matrix) => into_array(py, matrix).into_any(),
        Multiplier::None => py.None().into_bound(py),
    };
    let work = Work {
        route: work.route.name(),
        abandoned: work.abandoned.iter().map(|route| route.name()).collect(),
        factorisations: work.factorisations,
        iterations: work.iterations,
    };
    let history = solution.history.into_iter().map(|iterate| Iterate {
        multipliers: iterate.multipliers,
        objective: iterate.objective,
        tangent_error: iterate.tangent_error,
    });
    let top_vectors = solution.top.map(|top| (into_array(py, top.left), into_array(py, top.right)));
    let fields = [
        into_array(py, direction).into_any(),
        status.name().into_bound_py_any(py)?,
        multiplicity.into_bound_py_any(py)?,
        multiplier,
        objective.into_bound_py_any(py)?,
        dual_bound.into_bound_py_any(py)?,
        residuals.tangent_error.into_bound_py_any(py)?,
        residuals.norm_excess.into_bound_py_any(py)?,
        residuals.gap.into_bound_py_any(py)?,
        seconds.into_bound_py_any(py)?,
        work.into_bound_py_any(py)?,
        history.collect::<Vec<_>>().into_bound_py_any(py)?,
        top_vectors.into_bound_py_any(py)?,
    ];
    PyTuple::new(py, fields)
}
