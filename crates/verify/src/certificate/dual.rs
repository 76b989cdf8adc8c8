//! An upper bound on the optimum, recomputed from a solver's multiplier.

use spectral_sphere::{Error, Matrix, Multiplier, Result, TieRule};

use super::normals::{Normals, Pairs};
use crate::algebra::{Algebra, add, diagonal, length, shorter, symmetric_part, transposed};

/// The dual at one multiplier.
pub(super) struct Dual {
    /// `‖G + UΛVᵀ‖_*`.
    pub bound: f64,
    /// The smallest singular value of that matrix; 0 for the closed form.
    pub least: f64,
    /// An upper bound on `‖Λ‖_*`.
    pub multiplier_norm: f64,
}

/// The dual at `multiplier`, whose entries `convert` brings to the units of `gradient`.
///
/// Only the part of Λ that the rule allows is used, so the bound holds whatever the solver did.
pub(super) fn dual(
    algebra: Algebra<'_>,
    gradient: &Matrix,
    normals: &Normals,
    rule: TieRule,
    multiplier: &Multiplier,
    convert: impl Fn(f64) -> f64,
) -> Result<Dual> {
    let unfit = || Err(Error::invalid("solution", "its multiplier does not fit the multiplicity and the tie rule"));
    let multiplier = match (multiplier, normals) {
        (Multiplier::Scalar(value), _) => Matrix::diagonal(&[convert(*value)]),
        (Multiplier::Matrix(matrix), _) => matrix.view().map(convert),
        (Multiplier::None, Normals::Pairs(pairs))
            if pairs.count() == shorter(gradient.shape()) && rule == TieRule::Symmetric =>
        {
            return closed_form(algebra, gradient, pairs);
        }
        (Multiplier::None, _) => return unfit(),
    };
    let shifted = match normals {
        Normals::One(normal) if multiplier.shape() == (1, 1) => add(gradient, multiplier[(0, 0)], normal),
        Normals::Pairs(pairs) if multiplier.shape() == (pairs.count(), pairs.count()) => {
            add(gradient, 1.0, &algebra.expand(&pairs.left, &normal_part(&multiplier, rule), &pairs.right))
        }
        _ => return unfit(),
    };
    let values = algebra.singular_values(&shifted)?;
    let multiplier_norm = (multiplier.rows() as f64).sqrt() * length(&multiplier);
    Ok(Dual { bound: values.iter().sum(), least: values[values.len() - 1], multiplier_norm })
}

/// The part of a block `UᵀAV` that is normal to the sphere under this rule.
pub(crate) fn normal_part(block: &Matrix, rule: TieRule) -> Matrix {
    match rule {
        TieRule::Symmetric => symmetric_part(block),
        TieRule::Diagonal => Matrix::diagonal(&diagonal(block)),
    }
}

/// `½‖GOᵀ − OGᵀ‖_*` for tall `G` and `O = UVᵀ`. With `GV = UA + QR`, that matrix is
/// `[[A − Aᵀ, −Rᵀ], [R, 0]]` in the basis `[U, Q]`, so its size does not follow the longer side.
fn closed_form(algebra: Algebra<'_>, gradient: &Matrix, pairs: &Pairs) -> Result<Dual> {
    let (long, image) = if gradient.rows() >= gradient.columns() {
        (&pairs.left, algebra.product(gradient, &pairs.right))
    } else {
        (&pairs.right, algebra.product(&transposed(gradient), &pairs.left))
    };
    let (a, rest) = (algebra.inner(long, &image), algebra.outside(long, &image));
    let r = algebra.inner(&algebra.frame(&rest)?, &rest);
    let m = pairs.count();
    let skew = Matrix::from_fn(2 * m, 2 * m, |i, j| match (i < m, j < m) {
        (true, true) => a[(i, j)] - a[(j, i)],
        (true, false) => -r[(j - m, i)],
        (false, true) => r[(i - m, j)],
        (false, false) => 0.0,
    });
    let multiplier_norm = (m as f64).sqrt() * length(gradient);
    Ok(Dual { bound: algebra.nuclear_norm(&skew)? / 2.0, least: 0.0, multiplier_norm })
}
