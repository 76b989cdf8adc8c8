//! From a gradient and a constraint to a direction with its certificate.

mod barrier;
mod closed_form;
mod newton;
mod normals;
mod point;
mod published;
mod root;
mod single;

use normals::Normals;
use spectral_sphere::{
    Answer, Constraint, Method, Multiplier, Options, Result, Tall, Threads, TieRule, Work, tolerance,
};

use crate::linalg::{Dense, export, import, inner, plain, product, spectral_norm, transposed, view};

/// What a route finds, before it is measured.
struct Proposal {
    direction: Dense,
    /// Λ, or nothing for the closed form.
    multiplier: Option<Dense>,
    dual_bound: f64,
    work: Work,
}

pub(crate) fn solve(prepared: &Tall<'_>, constraint: Constraint<'_>, options: &Options) -> Result<Answer> {
    let normals = Normals::new(constraint, options.threads);
    let mut gradient = import(prepared.view());

    // A large normal part would swamp the rest in every factorisation, so it is removed. A small
    // one stays: removing it would raise the rank of a low-rank gradient.
    let along = normals.component(&gradient);
    let mut removed = Dense::zeros(along.nrows(), along.ncols());
    let mut deflated = None;
    if along.norm() >= 0.5 * prepared.frobenius_norm() {
        let mut rest = gradient.clone();
        removed = normals.project(&mut rest) + normals.project(&mut rest);
        let noise = tolerance::stationary(rest.shape(), constraint.condition()) * prepared.frobenius_norm();
        if view(&rest).frobenius_norm() <= noise {
            return Ok(Answer::stationary(prepared.view(), report(Some(-removed))));
        }
        deflated = Some(rest);
    }
    if let Method::Published(settings) = options.method {
        return published::iterate(&gradient, &normals, settings, options);
    }
    gradient = deflated.unwrap_or(gradient);

    let mut proposal = match &normals {
        Normals::One(normal) => single::for_normal(&gradient, normal, options)?,
        Normals::Pairs(pairs) if pairs.count() == 1 => single::for_pair(&gradient, pairs, options)?,
        Normals::Pairs(pairs) if pairs.count() == gradient.ncols() && pairs.rule == TieRule::Symmetric => {
            closed_form::all_tied(&gradient, pairs, options.threads)?
        }
        Normals::Pairs(pairs) => barrier::follow_path(&gradient, pairs, options)?,
    };
    normals.project(&mut proposal.direction);
    proposal.multiplier = proposal.multiplier.map(|multiplier| multiplier - removed);
    measure(proposal, &gradient, &normals, options.threads)
}

/// Takes every figure of the certificate but the dual bound from the finished direction itself.
fn measure(proposal: Proposal, gradient: &Dense, normals: &Normals, threads: Threads) -> Result<Answer> {
    let Proposal { direction, multiplier, dual_bound, work } = proposal;
    Ok(Answer {
        multiplier: report(multiplier),
        objective: inner(gradient, &direction),
        dual_bound,
        tangent_error: spectral_norm(normals.component(&direction), threads)?,
        norm_bound: norm_bound(&direction, threads)?,
        direction: export(direction),
        work,
        history: Vec::new(),
    })
}

/// An upper bound on `‖Φ‖₂`, from `ΦᵀΦ`.
fn norm_bound(direction: &Dense, threads: Threads) -> Result<f64> {
    /// A bound this close to 1 is a quarter of the tightest tolerance, and not worth improving.
    const CLOSE: f64 = 2.5e-13;
    let columns = direction.ncols();
    let gram = product(transposed(direction), plain(direction), threads);
    let excess = 0.5 * (&gram - Dense::identity(columns, columns)).norm();
    let norm = if excess <= CLOSE { 1.0 + excess } else { spectral_norm(gram, threads)?.sqrt() };
    // The measurement has rounding errors of its own.
    Ok(norm * (1.0 + 2.0 * f64::EPSILON * (columns as f64).sqrt()))
}

fn report(multiplier: Option<Dense>) -> Multiplier {
    match multiplier {
        Some(matrix) if matrix.len() == 1 => Multiplier::Scalar(matrix[0]),
        Some(matrix) => Multiplier::Matrix(export(matrix)),
        None => Multiplier::None,
    }
}
