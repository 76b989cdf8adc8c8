//! From a caller's matrices to a backend's kernels and back.

use std::borrow::Cow;

use super::answer::convert_multipliers;
use super::{Constraint, Solver, Tall};
use crate::{Error, Input, Layout, Method, Options, Result, Solution, Sphere, TopSpace, View, tolerance};

pub(super) fn top_vectors<S: Solver + ?Sized>(
    solver: &S,
    weights: View<'_>,
    options: &Options,
    start: Option<&TopSpace>,
) -> Result<TopSpace> {
    options.check()?;
    let weights = Tall::nonzero(weights, Input::Weights)?;
    let start = usable(start, &weights);
    let top = run(&weights, options, |options| solver.top_kernel(&weights, options, start.as_deref()))?;
    restore(top, &weights)
}

pub(super) fn on_sphere<S: Solver + ?Sized>(
    solver: &S,
    weights: View<'_>,
    gradient: View<'_>,
    options: &Options,
    start: Option<&TopSpace>,
) -> Result<Solution> {
    options.check()?;
    gradient.check_shape(Input::Gradient, weights.shape(), Input::Weights)?;
    let weights = Tall::nonzero(weights, Input::Weights)?;
    let gradient = Tall::new(gradient, Input::Gradient)?;
    if options.sphere == Sphere::Frobenius {
        return orthogonal_to(solver, &weights, &gradient, options);
    }
    let start = usable(start, &weights);
    let (top, answer) =
        run(&gradient, options, |options| solver.spectral_kernel(&weights, &gradient, options, start.as_deref()))?;
    let solution = answer.into_solution(&gradient, top.multiplicity(), options)?;
    Ok(Solution { top: Some(restore(top, &weights)?), ..solution })
}

pub(super) fn with_normal<S: Solver + ?Sized>(
    solver: &S,
    normal: View<'_>,
    gradient: View<'_>,
    options: &Options,
) -> Result<Solution> {
    options.check()?;
    gradient.check_shape(Input::Gradient, normal.shape(), Input::Normal)?;
    let normal = Tall::nonzero(normal, Input::Normal)?;
    let length = normal.unscale(normal.frobenius_norm(), "norm of the normal")?;
    let options = with_start(options, |start| start * length);
    let mut solution = orthogonal_to(solver, &normal, &Tall::new(gradient, Input::Gradient)?, &options)?;
    convert_multipliers(&mut solution, |value| match value / length {
        multiplier if multiplier.is_finite() => Ok(multiplier),
        _ => Err(Error::OutOfRange("multiplier")),
    })?;
    Ok(solution)
}

pub(super) fn in_basis<S: Solver + ?Sized>(
    solver: &S,
    left: View<'_>,
    right: View<'_>,
    gradient: View<'_>,
    options: &Options,
) -> Result<Solution> {
    options.check()?;
    let pairs = left.columns();
    if pairs == 0 || (left.rows(), right.rows(), right.columns()) != (gradient.rows(), gradient.columns(), pairs) {
        let (rows, columns) = gradient.shape();
        let reason =
            format!("needs {rows}×k and {columns}×k with k ≥ 1, not {:?} and {:?}", left.shape(), right.shape());
        return Err(Error::invalid("basis", reason));
    }
    check_orthonormal(left)?;
    check_orthonormal(right)?;
    let gradient = Tall::new(gradient, Input::Gradient)?;
    let given = TopSpace {
        norm: 1.0,
        left: left.to_layout(left.layout()),
        right: right.to_layout(right.layout()),
        condition: 1.0,
    };
    let top = oriented(&given, &gradient);
    let constraint = Constraint::Pairs(&top, options.tie_rule());
    let answer = run(&gradient, options, |options| solver.direction_kernel(&gradient, constraint, options))?;
    Ok(Solution { top: Some(given), ..answer.into_solution(&gradient, pairs, options)? })
}

fn orthogonal_to<S: Solver + ?Sized>(
    solver: &S,
    normal: &Tall<'_>,
    gradient: &Tall<'_>,
    options: &Options,
) -> Result<Solution> {
    let length = normal.frobenius_norm();
    let unit = normal.view().map(|entry| entry / length);
    let constraint = Constraint::Normal(unit.view());
    run(gradient, options, |options| solver.direction_kernel(gradient, constraint, options))?
        .into_solution(gradient, 1, options)
}

/// Runs a kernel in the pool that suits `matrix`, with the options in its units.
fn run<T: Send>(matrix: &Tall<'_>, options: &Options, kernel: impl FnOnce(&Options) -> T + Send) -> T {
    // The clamp keeps `G + λΘ` within the range that kernels can square.
    let options = with_start(options, |start| matrix.scale(start).clamp(-1e36, 1e36));
    options.threads.for_shape(matrix.view().shape()).install(|threads| kernel(&Options { threads, ..options }))
}

/// The options with the published iteration's starting multiplier converted.
fn with_start(options: &Options, convert: impl FnOnce(f64) -> f64) -> Options {
    let mut options = *options;
    if let Method::Published(published) = &mut options.method {
        published.start = published.start.map(convert);
    }
    options
}

/// A warm start in the orientation of `weights`, unless it cannot belong to them.
fn usable<'a>(start: Option<&'a TopSpace>, weights: &Tall<'_>) -> Option<Cow<'a, TopSpace>> {
    let start = oriented(start?, weights);
    let right = start.right.view();
    (right.rows() == weights.view().columns() && right.check_finite(Input::Matrix).is_ok()).then_some(start)
}

fn oriented<'a>(top: &'a TopSpace, matrix: &Tall<'_>) -> Cow<'a, TopSpace> {
    if matrix.is_transposed() { Cow::Owned(top.clone().into_transposed()) } else { Cow::Borrowed(top) }
}

fn restore(top: TopSpace, weights: &Tall<'_>) -> Result<TopSpace> {
    let top = TopSpace { norm: weights.unscale(top.norm, "norm of the weights")?, ..top };
    Ok(if weights.is_transposed() { top.into_transposed() } else { top })
}

/// The certificate assumes orthonormal pairs, so they must be so to within its tangent tolerance.
fn check_orthonormal(basis: View<'_>) -> Result<()> {
    let allowed = tolerance::residuals(crate::Accuracy::Exact, 1, 1).tangent_error;
    let by_column = basis.to_layout(Layout::ColumnMajor);
    let length = basis.rows();
    let column = |j: usize| &by_column.view().data()[j * length..][..length];
    for i in 0..basis.columns() {
        for j in 0..=i {
            let product: f64 = column(i).iter().zip(column(j)).map(|(a, b)| a * b).sum();
            let error = (product - f64::from(i == j)).abs();
            if error > allowed || error.is_nan() {
                let reason =
                    format!("must be orthonormal to {allowed:e}, but columns {j} and {i} have the product {product:?}");
                return Err(Error::invalid("basis", reason));
            }
        }
    }
    Ok(())
}
