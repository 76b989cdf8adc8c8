//! From keyword arguments to a backend and its options. The names are those of the command line.

use std::str::FromStr;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use spectral_sphere::{Error, Method, Options, Published, Radius, Solver, Threads, TieRule, Update, tolerance};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::Nalgebra;

use crate::raise;

pub struct Choices {
    pub solver: &'static dyn Solver,
    pub options: Options,
}

impl Choices {
    /// Reads `keywords`, where `None` means the default. `stored` is the name of the weights' float
    /// type, whose rounding widens the ties unless the caller has said what a tie is.
    pub fn parse(keywords: &Bound<'_, PyDict>, stored: &str) -> PyResult<Self> {
        let mut solver: &'static dyn Solver = &Faer;
        let mut options = Options::default();
        let (mut rule, mut tolerance, mut spread, mut update) = (None, None, None, None);
        let (mut iterations, mut beta, mut start) = (None, None, None);
        for (key, value) in keywords {
            let given = Some(&value).filter(|value| !value.is_none());
            let number = || given.map(|value| value.extract::<f64>()).transpose();
            match key.cast::<PyString>()?.to_str()? {
                "accuracy" => options.accuracy = given.map(word).transpose()?.unwrap_or_default(),
                "backend" => solver = given.map_or(Ok(solver), backend)?,
                "threads" => options.threads = given.map_or(Ok(Threads::all()), threads)?,
                "sphere" => options.sphere = given.map(word).transpose()?.unwrap_or_default(),
                "ties" => rule = given.map(word).transpose()?,
                "tie_tolerance" => tolerance = number()?,
                "tie_spread" => spread = number()?,
                "method" => update = given.map_or(Ok(None), method)?,
                "iterations" => iterations = given.map(count).transpose()?,
                "beta" => beta = number()?,
                "start" => start = number()?,
                other => return Err(PyTypeError::new_err(format!("unexpected keyword argument {other:?}"))),
            }
        }
        options.ties.rule = rule.unwrap_or_default();
        options.ties.tolerance = tolerance.unwrap_or(tolerance::TIE);
        options.ties.spread = spread.unwrap_or(match stored {
            "float16" if tolerance.is_none() => tolerance::F16_SPREAD,
            "bfloat16" if tolerance.is_none() => tolerance::BF16_SPREAD,
            _ => 0.0,
        });
        if let Some(update) = update {
            if rule == Some(TieRule::Symmetric) {
                return Err(PyValueError::new_err("the published iteration knows only ties=\"diagonal\""));
            }
            let iterations = iterations.unwrap_or(Published::default().iterations);
            options.method = Method::Published(Published { update, iterations, momentum: beta.unwrap_or(0.0), start });
        } else if iterations.is_some() || beta.is_some() || start.is_some() {
            return Err(PyValueError::new_err("iterations, beta and start need one of the published methods"));
        }
        Ok(Self { solver, options })
    }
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

/// The update of the published iteration, or `None` for the certified method.
fn method(value: &Bound<'_, PyAny>) -> PyResult<Option<Update>> {
    match value.cast::<PyString>()?.to_str()? {
        "certified" => Ok(None),
        "published" => Ok(Some(Update::InverseFree)),
        "published-inverse" => Ok(Some(Update::Inverse)),
        other => {
            let reason = format!("{other:?} is not one of certified, published, published-inverse");
            Err(raise(Error::invalid("method", reason)))
        }
    }
}
