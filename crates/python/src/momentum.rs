//! The theory of heavy ball on a quadratic.

use pyo3::prelude::*;
use spectral_sphere::momentum::HeavyBall;

use crate::{raise, to_json};

/// The analysis as JSON, with the best value for whichever of α and β is missing.
#[pyfunction]
pub fn analyse_momentum(curvatures: Vec<f64>, alpha: Option<f64>, beta: Option<f64>) -> PyResult<String> {
    let pair = HeavyBall::completed(alpha, beta, &curvatures).map_err(raise)?;
    to_json(&pair.analyse(&curvatures).map_err(raise)?)
}
