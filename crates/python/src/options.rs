//! From keyword arguments to a backend and its options. The names are those of the command line.

use std::str::FromStr;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use spectral_sphere::{Choices, Error, Options, Radius, Solver, Threads, tolerance};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::Nalgebra;

use crate::raise;

/// Reads `keywords`, where `None` means the default. `stored` is the name of the weights' float type.
pub fn parse(keywords: &Bound<'_, PyDict>, stored: &str) -> PyResult<(&'static dyn Solver, Options)> {
    let (mut solver, mut choices) = (&Faer as &dyn Solver, Choices::default());
    for (key, value) in keywords {
        let given = Some(&value).filter(|value| !value.is_none());
        let number = || given.map(|value| value.extract::<f64>()).transpose();
        match key.cast::<PyString>()?.to_str()? {
            "accuracy" => choices.accuracy = given.map(word).transpose()?.unwrap_or_default(),
            "backend" => solver = given.map_or(Ok(solver), backend)?,
            "threads" => choices.threads = given.map_or(Ok(Threads::all()), threads)?,
            "sphere" => choices.sphere = given.map(word).transpose()?.unwrap_or_default(),
            "ties" => choices.tie_rule = given.map(word).transpose()?,
            "tie_tolerance" => choices.tie_tolerance = number()?,
            "tie_spread" => choices.tie_spread = number()?,
            "method" => choices.method = given.map(word).transpose()?.unwrap_or_default(),
            "iterations" => choices.iterations = given.map(count).transpose()?,
            "beta" => choices.beta = number()?,
            "start" => choices.start = number()?,
            other => return Err(PyTypeError::new_err(format!("unexpected keyword argument {other:?}"))),
        }
    }
    let stored_spread = match stored {
        "float16" => tolerance::F16_SPREAD,
        "bfloat16" => tolerance::BF16_SPREAD,
        _ => 0.0,
    };
    Ok((solver, choices.options(stored_spread).map_err(raise)?))
}

/// A number, `"keep"` or `"mup"`.
pub fn radius(value: &Bound<'_, PyAny>) -> PyResult<Radius> {
    if value.is_instance_of::<PyString>() { word(value) } else { value.extract().map(Radius::Fixed) }
}

fn word<T: FromStr<Err = Error>>(value: &Bound<'_, PyAny>) -> PyResult<T> {
    value.cast::<PyString>()?.to_str()?.parse().map_err(raise)
}

/// A negative count becomes 0, which every count refuses in its own words.
fn count(value: &Bound<'_, PyAny>) -> PyResult<usize> {
    Ok(usize::try_from(value.extract::<isize>()?).unwrap_or(0))
}

fn threads(value: &Bound<'_, PyAny>) -> PyResult<Threads> {
    Threads::new(count(value)?).map_err(raise)
}

fn backend(value: &Bound<'_, PyAny>) -> PyResult<&'static dyn Solver> {
    match value.cast::<PyString>()?.to_str()? {
        "faer" => Ok(&Faer),
        "nalgebra" => Ok(&Nalgebra),
        other => Err(raise(Error::invalid("backend", format!("{other:?} is not one of faer, nalgebra")))),
    }
}
