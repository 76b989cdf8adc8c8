//! The top singular vectors of the weights.

use spectral_sphere::{Options, Result, TopSpace, View};

use crate::linalg::{borrow, export, import, leading_right_vectors, plain, product};

/// Finds every singular value, so ties are counted and not inferred, but forms only the tied
/// vectors. No iteration depends on a starting guess.
pub(crate) fn top_space(weights: View<'_>, options: &Options) -> Result<TopSpace> {
    let tied = |values: &[f64]| options.ties.multiplicity(values);
    let (values, mut right) = leading_right_vectors(import(weights), tied, options.threads)?;
    let multiplicity = right.ncols();
    right.column_iter_mut().for_each(|mut column| _ = column.normalize_mut());

    let mut left = product(borrow(weights), plain(&right), options.threads);
    let norm = left.column_iter_mut().map(|mut column| column.normalize_mut()).fold(0.0, f64::max);
    let gap = values[multiplicity - 1] - values.get(multiplicity).unwrap_or(&0.0);
    Ok(TopSpace { norm, left: export(left), right: export(right), condition: values[0] / gap })
}
