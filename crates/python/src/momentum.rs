//! The theory of heavy ball on a quadratic.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spectral_sphere::momentum::HeavyBall;

use crate::{raise, to_json};

/// The analysis as JSON, for the given pair or the optimal one.
#[pyfunction]
pub fn analyse_momentum(curvatures: Vec<f64>, alpha: Option<f64>, beta: Option<f64>) -> PyResult<String> {
    let pair = match (alpha, beta) {
        (Some(alpha), Some(beta)) => HeavyBall { alpha, beta },
        (None, None) => HeavyBall::optimal(&curvatures).map_err(raise)?,
        _ => return Err(PyValueError::new_err("give both alpha and beta, or neither for the optimal pair")),
    };
    to_json(&pair.analyse(&curvatures).map_err(raise)?)
}
