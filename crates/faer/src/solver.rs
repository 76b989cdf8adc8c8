//! The [`Solver`] kernels: which route runs, and what follows when its check fails.

use faer::Mat;
use spectral_sphere::{
    Accuracy, Answer, Constraint, Matrix, Method, Multiplier, Options, Result, Route, Solver, Tall, Threads, TieRule,
    TopSpace, tolerance,
};

use crate::linalg::{Depth, Reduction, Svd, borrow, par, plus, product_like};
use crate::normals::{Normals, Pairs, report};
use crate::routes::{Problem, closed_form, direct, one_gram, one_svd, published, smoothed};
use crate::top::top_space;

/// The share of a gradient's norm from which its normal part is subtracted first. With all values
/// tied, that part of an ordinary square gradient is already 0.71 of it.
const MOSTLY_NORMAL: f64 = 0.8;

/// The faer backend.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faer;

impl Solver for Faer {
    fn name(&self) -> &str {
        "faer"
    }

    fn top_kernel(&self, weights: &Tall<'_>, options: &Options, start: Option<&TopSpace>) -> Result<TopSpace> {
        top_space(weights, &options.ties, start, par(options.threads))
    }

    fn msign_kernel(&self, matrix: &Tall<'_>, threads: Threads) -> Result<Matrix> {
        let svd = Svd::new(borrow(matrix.view()), Depth::Shallow, par(threads))?;
        Ok(product_like(matrix.view(), svd.left.as_ref(), svd.right.transpose(), par(threads)))
    }

    fn direction_kernel(&self, gradient: &Tall<'_>, constraint: Constraint<'_>, options: &Options) -> Result<Answer> {
        direction(gradient, constraint, None, options)
    }

    /// Half of each side's work is a sequential reduction, so the gradient's is started beside
    /// the search for the top vectors, before it is known to be needed.
    fn spectral_kernel(
        &self,
        weights: &Tall<'_>,
        gradient: &Tall<'_>,
        options: &Options,
        start: Option<&TopSpace>,
    ) -> Result<(TopSpace, Answer)> {
        let half = par(options.threads.shared_by(2));
        let find_top = || top_space(weights, &options.ties, start, half);
        let (reduction, top) = match options.threads {
            Threads::ONE => (None, find_top()),
            _ => {
                let unit = gradient.frobenius_norm();
                rayon::join(|| (unit > 0.0).then(|| Reduction::of_gram(borrow(gradient.view()), unit, half)), find_top)
            }
        };
        let top = top?;
        let answer = direction(gradient, Constraint::Pairs(&top, options.tie_rule()), reduction, options)?;
        Ok((top, answer))
    }
}

/// `reduction`, if given, is of the gradient's Gram matrix at trace 1.
fn direction(
    gradient: &Tall<'_>,
    constraint: Constraint<'_>,
    reduction: Option<Reduction>,
    options: &Options,
) -> Result<Answer> {
    let (view, normals, par) = (gradient.view(), Normals::new(constraint), par(options.threads));
    let allowed = tolerance::residuals(options.accuracy, constraint.multiplicity(), view.columns());
    let problem = Problem { gradient: view, norm: gradient.frobenius_norm(), normals, allowed, par };
    let component = normals.component(view, par);

    // A mostly normal gradient would lose its tangent part in the rounding of `G + λΘ`. Others
    // are left alone, since subtracting would put noise into the null space of a low-rank one.
    if component.norm_l2() < MOSTLY_NORMAL * problem.norm {
        return match options.method {
            Method::Certified => certified(&problem, reduction, options.accuracy),
            Method::Published(settings) => published::solve(&problem, &settings),
        };
    }
    let mut tangent = normals.shifted(view, &-&component, par);
    let component = plus(&component, 1.0, &normals.remove(&mut tangent, par));
    let norm = tangent.view().frobenius_norm();
    if norm <= tolerance::stationary(view.shape(), constraint.condition()) * problem.norm {
        return Ok(Answer::stationary(view, report(&-component)));
    }
    if let Method::Published(settings) = options.method {
        return published::solve(&problem, &settings);
    }
    let mut answer = certified(&Problem { gradient: tangent.view(), norm, ..problem }, None, options.accuracy)?;
    subtract(&mut answer.multiplier, &component);
    Ok(answer)
}

fn subtract(multiplier: &mut Multiplier, component: &Mat<f64>) {
    match multiplier {
        Multiplier::Scalar(value) => *value -= component[(0, 0)],
        Multiplier::Matrix(matrix) => *multiplier = report(&(borrow(matrix.view()) - component)),
        Multiplier::None => {}
    }
}

fn certified(problem: &Problem<'_>, reduction: Option<Reduction>, accuracy: Accuracy) -> Result<Answer> {
    match problem.normals {
        Normals::Dense(_) if accuracy == Accuracy::Fast => direct::solve(problem, Depth::Deep),
        Normals::Dense(_) => direct::solve(problem, Depth::Shallow),
        Normals::Pairs(pair) if pair.count() == 1 => simple(problem, pair, reduction, accuracy),
        Normals::Pairs(pairs) if pairs.count() == problem.gradient.columns() && pairs.rule == TieRule::Symmetric => {
            closed_form::solve(problem, pairs)
        }
        Normals::Pairs(pairs) => smoothed::solve(problem, pairs),
    }
}

/// The cheapest route whose result passes its check.
fn simple(problem: &Problem<'_>, pair: Pairs<'_>, reduction: Option<Reduction>, accuracy: Accuracy) -> Result<Answer> {
    let gradient = borrow(problem.gradient);
    let reduction = reduction.unwrap_or_else(|| Reduction::of_gram(gradient, problem.norm, problem.par));
    let passes = |answer: &Answer| answer.residuals().within(&problem.allowed);
    let mut abandoned = Vec::new();
    if accuracy == Accuracy::Fast {
        match one_gram::solve(problem, pair, &reduction) {
            answer if passes(&answer) => return Ok(answer),
            _ => abandoned.push(Route::OneGram),
        }
    }
    let svd = Svd::from_reduction(gradient, reduction, Depth::Deep, problem.par)?;
    let mut answer = match Some(one_svd::solve(problem, pair, svd)).filter(passes) {
        Some(answer) => answer,
        None => {
            abandoned.push(Route::OneSvd);
            direct::solve(problem, Depth::Shallow)?
        }
    };
    answer.work.factorisations += abandoned.len();
    answer.work.abandoned = abandoned;
    Ok(answer)
}

#[cfg(test)]
mod tests {
    use faer::Par;

    use super::*;

    #[test]
    fn a_fast_answer_that_fails_its_check_is_replaced() {
        let gradient = Matrix::from_rows(&[[-3.0, 1.0], [1.0, 1.0]]).unwrap();
        let axis = Mat::identity(2, 1);
        let pair = Pairs { left: axis.as_ref(), right: axis.as_ref(), rule: TieRule::Symmetric };
        // More than the fast route can give.
        let allowed = tolerance::residuals(Accuracy::Exact, 1, 2);
        let (gradient, normals) = (gradient.view(), Normals::Pairs(pair));
        let problem = Problem { gradient, norm: gradient.frobenius_norm(), normals, allowed, par: Par::Seq };

        let answer = simple(&problem, pair, None, Accuracy::Fast).unwrap();
        assert_eq!((answer.work.route, &answer.work.abandoned[..]), (Route::OneSvd, &[Route::OneGram][..]));
        assert!(answer.residuals().within(&allowed), "{:?}", answer.residuals());
    }
}
