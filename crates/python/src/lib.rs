//! The native half of the Python package `spectral_sphere`.
//!
//! These functions take contiguous matrices and a dictionary of options, release the interpreter's
//! lock, and return plain containers. The package's Python files give them their public form.

mod arrays;
mod input;
mod judge;
mod momentum;
mod optimizer;
mod options;
mod solve;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use spectral_sphere::Error;

/// The system allocator returns large blocks at once, and faulting them in again slows every solve.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::input::widen;
    #[pymodule_export]
    use super::judge::{audit_optimizer, audit_solver, check};
    #[pymodule_export]
    use super::momentum::analyse_momentum;
    #[pymodule_export]
    use super::optimizer::{advance, check_settings};
    #[pymodule_export]
    use super::solve::{msign, solve, step};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Every error but a failed factorisation is the caller's input.
fn raise(error: Error) -> PyErr {
    match error {
        Error::NoConvergence(_) => PyRuntimeError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| PyRuntimeError::new_err(error.to_string()))
}
