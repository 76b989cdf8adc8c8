//! All singular values tied. With `O = UVᵀ` and the skew `K = GOᵀ − OGᵀ`, the direction is
//! `msign(K)·O` and the dual bound is `½‖K‖_*`.

use faer::{Mat, MatRef, Par};
use spectral_sphere::{Answer, Multiplier, Result, Route, Work};

use crate::linalg::{Depth, Svd, borrow, orthonormalise, product, product_like, project_out};
use crate::normals::Pairs;
use crate::routes::Problem;

pub(crate) fn solve(problem: &Problem<'_>, pairs: Pairs<'_>) -> Result<Answer> {
    let par = problem.par;
    let rotated = product(borrow(problem.gradient), pairs.right, par);
    // `K` lives in the span of U and G, which for a tall matrix is much less than the whole space.
    let (image, dual_bound, factorisations) = if rotated.nrows() > 2 * rotated.ncols() {
        let basis = joint_span(pairs.left, rotated.clone(), par)?;
        let [rotated, left] = [rotated.as_ref(), pairs.left].map(|columns| product(basis.transpose(), columns, par));
        let (image, dual_bound) = skew_sign(rotated.as_ref(), left.as_ref(), par)?;
        (product(basis.as_ref(), image.as_ref(), par), dual_bound, 2)
    } else {
        let (image, dual_bound) = skew_sign(rotated.as_ref(), pairs.left, par)?;
        (image, dual_bound, 1)
    };
    let direction = product_like(problem.gradient, image.as_ref(), pairs.right.transpose(), par);
    Ok(problem.answer(direction, Multiplier::None, dual_bound, Work::new(Route::ClosedForm, factorisations, 0)))
}

/// `msign(K)·U` and `½‖K‖_*` for `K = HUᵀ − UHᵀ`.
fn skew_sign(h: MatRef<'_, f64>, u: MatRef<'_, f64>, par: Par) -> Result<(Mat<f64>, f64)> {
    let half = product(h, u.transpose(), par);
    let svd = Svd::new((&half - half.transpose()).as_ref(), Depth::Deep, par)?;
    let sign = product(svd.left.as_ref(), svd.right.transpose(), par);
    // Rounding spoils the skewness on small singular values, and skewness is what makes Φ tangent.
    let skew = Mat::from_fn(sign.nrows(), sign.ncols(), |i, j| (sign[(i, j)] - sign[(j, i)]) / 2.0);
    Ok((product(skew.as_ref(), u, par), svd.nuclear_norm() / 2.0))
}

/// `frame`, extended to an orthonormal basis that also spans `columns`.
fn joint_span(frame: MatRef<'_, f64>, mut columns: Mat<f64>, par: Par) -> Result<Mat<f64>> {
    let size = columns.norm_l2();
    project_out(columns.as_mut(), frame, par);
    project_out(columns.as_mut(), frame, par);
    let Svd { left: mut rest, values, .. } = Svd::new(columns.as_ref(), Depth::Deep, par)?;
    rest.truncate(frame.nrows(), values.iter().take_while(|&&value| value > 4.0 * f64::EPSILON * size).count());
    project_out(rest.as_mut(), frame, par);
    orthonormalise(rest.as_mut(), par)?;
    Ok(faer::concat![[frame, rest]])
}
