//! NumPy arrays as views, and matrices as NumPy arrays, both without a copy.

use numpy::ndarray::{Array2, ShapeBuilder};
use numpy::{Element, PyArray2, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use spectral_sphere::{Layout, Matrix, View};

use crate::raise;

/// A float64 argument, contiguous in either order.
pub type Borrowed<'py> = PyReadonlyArray2<'py, f64>;

/// A result.
pub type Array<'py> = Bound<'py, PyArray2<f64>>;

pub fn layout<T: Element>(array: &PyReadonlyArray2<'_, T>) -> Layout {
    if array.is_c_contiguous() { Layout::RowMajor } else { Layout::ColumnMajor }
}

pub fn view<'a>(array: &'a Borrowed<'_>) -> PyResult<View<'a>> {
    View::new(array.shape()[0], array.shape()[1], layout(array), array.as_slice()?).map_err(raise)
}

pub fn to_matrix(array: &Borrowed<'_>) -> PyResult<Matrix> {
    view(array).map(|view| view.to_layout(view.layout()))
}

/// The array owns the matrix's memory, and keeps its layout.
pub fn into_array(py: Python<'_>, matrix: Matrix) -> Array<'_> {
    let (shape, layout) = (matrix.shape(), matrix.view().layout());
    let array = Array2::from_shape_vec(shape.set_f(layout == Layout::ColumnMajor), matrix.into_data(layout));
    PyArray2::from_owned_array(py, array.expect("a matrix has rows × columns entries"))
}

/// A copy in C order, which is what other people's code expects.
pub fn to_array<'py>(py: Python<'py>, matrix: &Matrix) -> Array<'py> {
    into_array(py, matrix.view().to_layout(Layout::RowMajor))
}
