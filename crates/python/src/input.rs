//! A caller's matrix in the type that it is stored in, and its widening to `f64`.
//!
//! NumPy would widen on one thread into fresh pages, which adds up to a quarter to a `fast` solve.

use std::borrow::Cow;

use numpy::{Element, PyArray2, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use spectral_sphere::{Layout, Threads, View};

use crate::arrays::{Array, into_array, layout};

/// An argument, contiguous in either order.
pub enum Stored<'py> {
    F32(PyReadonlyArray2<'py, f32>),
    F64(PyReadonlyArray2<'py, f64>),
    /// As its bits, since NumPy has no such type.
    Bf16(PyReadonlyArray2<'py, u16>),
}

/// Not derived, since that would build an exception for each type that does not match.
impl<'py> FromPyObject<'_, 'py> for Stored<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if array.is_instance_of::<PyArray2<f32>>() {
            Self::F32(array.extract()?)
        } else if array.is_instance_of::<PyArray2<u16>>() {
            Self::Bf16(array.extract()?)
        } else {
            Self::F64(array.extract()?)
        })
    }
}

enum Entries<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
    Bf16(&'a [u16]),
}

/// A matrix that can be read without the interpreter's lock.
struct Input<Data> {
    shape: (usize, usize),
    layout: Layout,
    entries: Data,
}

/// Borrowed if it was `f64` already.
type Wide<'a> = Input<Cow<'a, [f64]>>;

impl Stored<'_> {
    fn borrow(&self) -> PyResult<Input<Entries<'_>>> {
        fn input<'a, T: Element>(
            array: &'a PyReadonlyArray2<'_, T>,
            kind: fn(&'a [T]) -> Entries<'a>,
        ) -> PyResult<Input<Entries<'a>>> {
            let shape = (array.shape()[0], array.shape()[1]);
            Ok(Input { shape, layout: layout(array), entries: kind(array.as_slice()?) })
        }
        match self {
            Self::F32(array) => input(array, Entries::F32),
            Self::F64(array) => input(array, Entries::F64),
            Self::Bf16(array) => input(array, Entries::Bf16),
        }
    }
}

impl<'a> Input<Entries<'a>> {
    fn widen(&self) -> Wide<'a> {
        let entries = match self.entries {
            Entries::F32(entries) => entries.iter().map(|&entry| f64::from(entry)).collect(),
            Entries::F64(entries) => Cow::Borrowed(entries),
            Entries::Bf16(entries) => {
                entries.iter().map(|&bits| f64::from(f32::from_bits(u32::from(bits) << 16))).collect()
            }
        };
        Input { shape: self.shape, layout: self.layout, entries }
    }
}

impl Wide<'_> {
    fn view(&self) -> View<'_> {
        View::new(self.shape.0, self.shape.1, self.layout, &self.entries).expect("an array has rows × columns entries")
    }
}

/// Widens the matrices in parallel and runs `work` on them, all without the interpreter's lock.
pub fn with_views<T: Send>(
    py: Python<'_>,
    matrices: &[&Stored<'_>],
    threads: Threads,
    work: impl FnOnce(&[View<'_>]) -> T + Send,
) -> PyResult<T> {
    let inputs = matrices.iter().map(|matrix| matrix.borrow()).collect::<PyResult<Vec<_>>>()?;
    let any_large = inputs.iter().any(|input| threads.for_shape(input.shape) != Threads::ONE);
    let threads = if any_large { threads } else { Threads::ONE };
    Ok(py.detach(|| {
        threads.install(|threads| {
            let wide = threads.map(inputs.len(), |at| inputs[at].widen());
            work(&wide.iter().map(Wide::view).collect::<Vec<_>>())
        })
    }))
}

/// A float64 copy.
#[pyfunction]
pub fn widen<'py>(py: Python<'py>, matrix: Stored<'py>) -> PyResult<Array<'py>> {
    let copy = with_views(py, &[&matrix], Threads::ONE, |views| views[0].to_layout(views[0].layout()))?;
    Ok(into_array(py, copy))
}
