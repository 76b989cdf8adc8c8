//! A plain `f64` matrix and its borrowed view: the currency between crates.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::{Error, Input, Result};

/// The order of a matrix's entries in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Row after row, as in NumPy and PyTorch.
    RowMajor,
    /// Column after column, as in faer and nalgebra.
    ColumnMajor,
}

impl Layout {
    fn flipped(self) -> Self {
        match self {
            Self::RowMajor => Self::ColumnMajor,
            Self::ColumnMajor => Self::RowMajor,
        }
    }
}

/// A borrowed, contiguous matrix in either layout.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    rows: usize,
    columns: usize,
    layout: Layout,
    data: &'a [f64],
}

impl<'a> View<'a> {
    /// Views `data` as a matrix, or fails if its length is not `rows × columns`.
    pub fn new(rows: usize, columns: usize, layout: Layout, data: &'a [f64]) -> Result<Self> {
        if rows.checked_mul(columns) != Some(data.len()) {
            return Err(Error::Length { rows, columns, length: data.len() });
        }
        Ok(Self { rows, columns, layout, data })
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(self) -> usize {
        self.columns
    }

    /// `(rows, columns)`.
    pub fn shape(self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The order of [`data`](Self::data).
    pub fn layout(self) -> Layout {
        self.layout
    }

    /// The entries, in the order of [`layout`](Self::layout).
    pub fn data(self) -> &'a [f64] {
        self.data
    }

    /// The transpose, without a copy.
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, layout: self.layout.flipped(), data: self.data }
    }

    /// A copy in the given layout.
    pub fn to_layout(self, layout: Layout) -> Matrix {
        match layout {
            _ if layout == self.layout => self.map(|entry| entry),
            Layout::RowMajor => Matrix::from_fn(self.rows, self.columns, |i, j| self[(i, j)]),
            Layout::ColumnMajor => self.transposed().to_layout(Layout::RowMajor).into_transposed(),
        }
    }

    /// Applies `f` to every entry.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Matrix {
        self.with_data(self.data.iter().map(|&entry| f(entry)).collect())
    }

    /// Applies `f` to every pair of entries. The result has this view's layout.
    ///
    /// # Panics
    /// If the shapes differ.
    pub fn zip_with(self, other: View<'_>, f: impl Fn(f64, f64) -> f64) -> Matrix {
        self.aligned(other, |other| self.with_data(self.data.iter().zip(other).map(|(&a, &b)| f(a, b)).collect()))
    }

    /// The inner product `⟨self, other⟩`, summed pairwise.
    ///
    /// # Panics
    /// If the shapes differ.
    pub fn dot(self, other: View<'_>) -> f64 {
        self.aligned(other, |other| pairwise_dot(self.data, other))
    }

    /// The largest absolute entry.
    pub fn max_abs(self) -> f64 {
        self.data.iter().fold(0.0, |largest, entry| entry.abs().max(largest))
    }

    /// The Frobenius norm, at any scale.
    pub fn frobenius_norm(self) -> f64 {
        let squares = self.dot(self);
        if (1e-250..1e250).contains(&squares) || squares.is_nan() {
            return squares.sqrt();
        }
        let largest = self.max_abs();
        if largest == 0.0 || largest.is_infinite() {
            return largest;
        }
        let scaled = self.map(|entry| entry / largest);
        largest * scaled.view().dot(scaled.view()).sqrt()
    }

    /// Fails if the matrix is empty or holds NaN or an infinity.
    pub fn check_finite(self, input: Input) -> Result<()> {
        if self.data.is_empty() {
            return Err(Error::Empty(input));
        }
        let Some(at) = self.data.iter().position(|entry| !entry.is_finite()) else {
            return Ok(());
        };
        let (row, column) = match self.layout {
            Layout::RowMajor => (at / self.columns, at % self.columns),
            Layout::ColumnMajor => (at % self.rows, at / self.rows),
        };
        Err(Error::NonFinite { input, row, column, value: self.data[at] })
    }

    /// Fails unless this matrix, the `input`, has the `expected` shape of the `other` one.
    pub fn check_shape(self, input: Input, expected: (usize, usize), other: Input) -> Result<()> {
        if self.shape() != expected {
            return Err(Error::ShapeMismatch { input, found: self.shape(), other, expected });
        }
        Ok(())
    }

    fn with_data(self, data: Vec<f64>) -> Matrix {
        Matrix { rows: self.rows, columns: self.columns, layout: self.layout, data }
    }

    /// Calls `f` with `other`'s entries in this view's order.
    fn aligned<T>(self, other: View<'_>, f: impl FnOnce(&[f64]) -> T) -> T {
        assert_eq!(self.shape(), other.shape(), "the shapes differ");
        if self.layout == other.layout { f(other.data) } else { f(&other.to_layout(self.layout).data) }
    }

    #[inline]
    fn offset(self, (row, column): (usize, usize)) -> usize {
        assert!(row < self.rows && column < self.columns, "the index is outside the matrix");
        match self.layout {
            Layout::RowMajor => row * self.columns + column,
            Layout::ColumnMajor => column * self.rows + row,
        }
    }
}

/// Halving keeps the rounding error logarithmic in the length; the lanes let the leaves vectorise.
fn pairwise_dot(a: &[f64], b: &[f64]) -> f64 {
    const LEAF: usize = 1024;
    const LANES: usize = 16;
    if a.len() > LEAF {
        let half = a.len() / 2;
        return pairwise_dot(&a[..half], &b[..half]) + pairwise_dot(&a[half..], &b[half..]);
    }
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

impl Index<(usize, usize)> for View<'_> {
    type Output = f64;

    #[inline]
    fn index(&self, at: (usize, usize)) -> &f64 {
        &self.data[self.offset(at)]
    }
}

/// An owned, contiguous matrix in either layout. Arithmetic is on its [`View`].
///
/// It serialises as a list of rows, and equality ignores the layout.
///
/// ```
/// use spectral_sphere::Matrix;
///
/// let matrix = Matrix::from_rows(&[[1.0, 2.0], [3.0, 4.0]])?;
/// assert_eq!(matrix.view().transposed()[(0, 1)], 3.0);
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Vec<Vec<f64>>", try_from = "Vec<Vec<f64>>")]
pub struct Matrix {
    rows: usize,
    columns: usize,
    layout: Layout,
    data: Vec<f64>,
}

impl Matrix {
    /// Takes `data` as a matrix, or fails if its length is not `rows × columns`.
    pub fn new(rows: usize, columns: usize, layout: Layout, data: Vec<f64>) -> Result<Self> {
        View::new(rows, columns, layout, &data)?;
        Ok(Self { rows, columns, layout, data })
    }

    /// A row-major matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self::zeros_in(rows, columns, Layout::RowMajor)
    }

    /// A matrix of zeros in the given layout.
    pub fn zeros_in(rows: usize, columns: usize, layout: Layout) -> Self {
        Self { rows, columns, layout, data: vec![0.0; rows * columns] }
    }

    /// A row-major matrix whose entry `(i, j)` is `entry(i, j)`, called in that order.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut data = Vec::with_capacity(rows * columns);
        for i in 0..rows {
            data.extend((0..columns).map(|j| entry(i, j)));
        }
        Self { rows, columns, layout: Layout::RowMajor, data }
    }

    /// A row-major matrix with these rows, or an error if their lengths differ.
    pub fn from_rows<Row: AsRef<[f64]>>(rows: &[Row]) -> Result<Self> {
        let columns = rows.first().map_or(0, |row| row.as_ref().len());
        if let Some(row) = rows.iter().position(|row| row.as_ref().len() != columns) {
            return Err(Error::invalid("matrix", format!("rows 0 and {row} differ in length")));
        }
        Ok(Self::from_fn(rows.len(), columns, |i, j| rows[i].as_ref()[j]))
    }

    /// The square matrix with this diagonal.
    pub fn diagonal(values: &[f64]) -> Self {
        Self::from_fn(values.len(), values.len(), |i, j| if i == j { values[i] } else { 0.0 })
    }

    /// Borrows the matrix.
    #[inline]
    pub fn view(&self) -> View<'_> {
        View { rows: self.rows, columns: self.columns, layout: self.layout, data: &self.data }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// `(rows, columns)`.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The entries, in the order of the view's [`layout`](View::layout).
    pub fn data_mut(&mut self) -> &mut [f64] {
        &mut self.data
    }

    /// The transpose, without a copy.
    pub fn into_transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, layout: self.layout.flipped(), data: self.data }
    }

    /// The entries in the given order; a copy only if the layout differs.
    pub fn into_data(self, layout: Layout) -> Vec<f64> {
        if layout == self.layout { self.data } else { self.view().to_layout(layout).data }
    }
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    #[inline]
    fn index(&self, at: (usize, usize)) -> &f64 {
        &self.data[self.view().offset(at)]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    #[inline]
    fn index_mut(&mut self, at: (usize, usize)) -> &mut f64 {
        let offset = self.view().offset(at);
        &mut self.data[offset]
    }
}

impl PartialEq for Matrix {
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape() && self.view().aligned(other.view(), |other| self.data == other)
    }
}

impl From<Matrix> for Vec<Vec<f64>> {
    fn from(matrix: Matrix) -> Self {
        (0..matrix.rows).map(|i| (0..matrix.columns).map(|j| matrix[(i, j)]).collect()).collect()
    }
}

impl TryFrom<Vec<Vec<f64>>> for Matrix {
    type Error = Error;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self> {
        Self::from_rows(&rows)
    }
}
