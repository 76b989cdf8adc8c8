//! The article's fixed-point iteration, as descent on the dual: `λᵢ ← λᵢ − αᵢ·hᵢ`.

use faer::Mat;
use spectral_sphere::{Answer, Iterate, Published, Result, Route, Update, Work};

use super::Problem;
use crate::linalg::{Depth, Svd, borrow, product, product_like, scale_rows};
use crate::normals::{Normals, report};

/// A multiplier this many times the gradient has swallowed it in rounding: the run is lost.
const LOST: f64 = 1e20;

pub(crate) fn solve(problem: &Problem<'_>, settings: &Published) -> Result<Answer> {
    let Problem { gradient, normals, par, .. } = *problem;
    let component = normals.component(gradient, par);
    let count = component.nrows();
    let mut lambdas: Vec<f64> = (0..count).map(|i| settings.start.unwrap_or(-component[(i, i)])).collect();
    let mut changes = vec![0.0; count];
    let mut history = Vec::new();
    loop {
        let multiplier = Mat::from_fn(count, count, |i, j| if i == j { lambdas[i] } else { 0.0 });
        let svd = Svd::new(borrow(normals.shifted(gradient, &multiplier, par).view()), Depth::Shallow, par)?;
        let direction = product_like(gradient, svd.left.as_ref(), svd.right.transpose(), par);
        let slopes = normals.component(direction.view(), par);
        let worst = (0..count).map(|i| slopes[(i, i)]).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        history.push(Iterate {
            multipliers: lambdas.clone(),
            objective: gradient.dot(direction.view()),
            tangent_error: worst,
        });

        for (i, length) in step_lengths(problem, &svd, settings.update).into_iter().enumerate() {
            changes[i] = settings.momentum * changes[i] - length * slopes[(i, i)];
            lambdas[i] += changes[i];
        }
        let is_lost = !lambdas.iter().all(|lambda| lambda.abs() <= LOST * problem.norm);
        if worst.abs() <= problem.allowed.tangent_error / 10.0 || history.len() == settings.iterations || is_lost {
            let work = Work::new(Route::Published, history.len(), history.len());
            return Ok(Answer { history, ..problem.answer(direction, report(&multiplier), svd.nuclear_norm(), work) });
        }
    }
}

/// Each αᵢ, with `Q = RΣRᵀ`: `tr(Q)/m`, or `1/tr(ΘᵢᵀΘᵢQ⁻¹)` with the pseudo-inverse.
fn step_lengths(problem: &Problem<'_>, svd: &Svd, update: Update) -> Vec<f64> {
    let count = match problem.normals {
        Normals::Pairs(pairs) => pairs.count(),
        Normals::Dense(_) => 1,
    };
    if update == Update::InverseFree {
        return vec![svd.nuclear_norm() / problem.gradient.columns() as f64; count];
    }
    let rows = match problem.normals {
        Normals::Pairs(pairs) => pairs.right,
        Normals::Dense(normal) => borrow(normal).transpose(),
    };
    let whitened =
        scale_rows(product(svd.right.transpose(), rows, problem.par).as_ref(), |i| svd.values[i].sqrt().recip());
    let width = whitened.ncols() / count;
    let length = |trace: f64| if trace > 0.0 { trace.recip() } else { 0.0 };
    (0..count).map(|i| length(whitened.subcols(i * width, width).squared_norm_l2())).collect()
}
