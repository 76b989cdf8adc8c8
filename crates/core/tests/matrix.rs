//! The matrix type across layouts and scales.

use approx::assert_relative_eq;
use spectral_sphere::{Error, Input, Layout, Matrix, Tall};

fn sample() -> Matrix {
    Matrix::from_fn(37, 61, |i, j| (i * 61 + j) as f64)
}

#[test]
fn arithmetic_ignores_the_layout() {
    let (by_row, by_column) = (sample(), sample().view().to_layout(Layout::ColumnMajor));
    assert_eq!(by_row, by_column);
    assert_eq!(by_row.view().zip_with(by_column.view(), |a, b| a - b), Matrix::zeros(37, 61));
    assert_eq!(by_row.view().dot(by_column.view()), (0..37 * 61_u64).map(|entry| entry * entry).sum::<u64>() as f64);
    assert_eq!(by_column.into_data(Layout::RowMajor), by_row.view().data());
}

#[test]
fn a_bad_entry_is_located_in_either_layout() {
    for layout in [Layout::RowMajor, Layout::ColumnMajor] {
        let mut matrix = sample().view().to_layout(layout);
        matrix[(5, 40)] = f64::INFINITY;
        let expected = Error::NonFinite { input: Input::Gradient, row: 5, column: 40, value: f64::INFINITY };
        assert_eq!(Tall::new(matrix.view(), Input::Gradient).unwrap_err(), expected);
    }
}

#[test]
fn extreme_scales_are_prepared_and_restored_exactly() {
    for scale in [5e-324, 1e-300, 1e-20, 1.0, 1e20, 1e307] {
        let matrix = Matrix::from_rows(&[[3.0 * scale, 4.0 * scale]]).unwrap();
        assert_relative_eq!(matrix.view().frobenius_norm() / scale, 5.0, max_relative = 1e-15);
        let tall = Tall::new(matrix.view(), Input::Matrix).unwrap();
        assert_eq!(tall.view().shape(), (2, 1));
        assert!((1e-18..1e18).contains(&tall.frobenius_norm()));
        assert_eq!(tall.unscale(tall.view()[(1, 0)], "entry"), Ok(4.0 * scale));
    }
}

#[test]
fn ragged_or_short_data_is_refused() {
    assert!(Matrix::from_rows(&[vec![1.0, 2.0], vec![3.0]]).is_err());
    assert_eq!(
        Matrix::new(2, 2, Layout::RowMajor, vec![0.0; 3]),
        Err(Error::Length { rows: 2, columns: 2, length: 3 })
    );
}
