//! The certificate of a solution, recomputed by an oracle that the solver did not use.

mod dual;
mod normals;

use std::fmt;

pub(crate) use dual::normal_part;
pub(crate) use normals::{Normals, Pairs, Reference};
use spectral_sphere::{Error, Input, Options, Oracle, Residuals, Result, Solution, Sphere, Status, Tall, View};

use crate::algebra::{Algebra, dot, normalised, shorter};
use crate::{Measure, tolerance};

/// What weak duality says about a solution.
#[derive(Clone, Debug)]
pub struct Certificate {
    /// The distance from the tangent space of the oracle's top vectors.
    pub tangent_error: Measure,
    /// `max(‖Φ‖₂ − 1, 0)`.
    pub norm_excess: Measure,
    /// `1 − ‖Φ‖₂`, or `‖Φ‖₂` itself for a stationary solution.
    pub norm_deficit: Measure,
    /// `|dual − ⟨G, Φ⟩|/dual`. For a stationary solution, the dual over `‖G‖_F`.
    pub gap: Measure,
    /// Checks of what the solver reports beside the direction: the multiplicity, top vectors,
    /// objective and dual bound.
    pub reports: Vec<Measure>,
    pub(crate) bounds: Bounds,
}

/// What limits the distance between two solutions of one problem, for `‖G‖_F = 1`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub dual: f64,
    /// The allowed distance from the objective to the dual bound.
    pub gap: f64,
    /// The smallest singular value of `G + UΛVᵀ`.
    pub least: f64,
    pub multiplier_norm: f64,
}

impl Certificate {
    /// Every check.
    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        [self.tangent_error, self.norm_excess, self.norm_deficit, self.gap].into_iter().chain(self.reports.clone())
    }

    /// The check with the largest ratio of residual to allowance.
    pub fn worst(&self) -> Measure {
        self.measures().fold(self.tangent_error, Measure::worse)
    }

    /// Whether every check passes. The solver's own status plays no part.
    pub fn passes(&self) -> bool {
        self.worst().passes()
    }

    /// The three residuals, as the oracle finds them.
    pub fn residuals(&self) -> Residuals {
        Residuals { tangent_error: self.tangent_error.value, norm_excess: self.norm_excess.value, gap: self.gap.value }
    }
}

impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.worst().fmt(f)
    }
}

/// Judges what [`Solver::solve`](spectral_sphere::Solver::solve) returned for these arguments.
///
/// The top vectors, norms and dual bound all come from `oracle`. It is an error if the input is
/// invalid, or if the solution has the wrong shape or is not finite.
///
/// ```
/// use spectral_sphere::{Options, Solver};
/// use spectral_sphere_faer::Faer;
/// use spectral_sphere_nalgebra::NalgebraOracle;
/// use spectral_sphere_verify::{certify, inputs::Random};
///
/// let mut random = Random::new(&NalgebraOracle, 7);
/// let (weights, gradient) = (random.tied(12, 8, 3)?, random.power_law(12, 8)?);
/// let options = Options::default();
/// let solution = Faer.solve(weights.view(), gradient.view(), &options)?;
///
/// let certificate = certify(&NalgebraOracle, weights.view(), gradient.view(), &options, &solution)?;
/// assert!(certificate.passes(), "{certificate}");
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
pub fn certify(
    oracle: &dyn Oracle,
    weights: View<'_>,
    gradient: View<'_>,
    options: &Options,
    solution: &Solution,
) -> Result<Certificate> {
    gradient.check_shape(Input::Gradient, weights.shape(), Input::Weights)?;
    let (algebra, weights) = (Algebra(oracle), weights.to_layout(weights.layout()));
    let count = solution.multiplicity;
    let miscount = |nearest: usize| Measure {
        quantity: "error in the multiplicity",
        value: count.abs_diff(nearest) as f64,
        allowance: 0.0,
    };
    if options.sphere == Sphere::Frobenius {
        let mut certificate = against(algebra, &Normals::One(normalised(&weights)?), gradient, options, solution)?;
        certificate.reports.push(miscount(1));
        return Ok(certificate);
    }

    let top = solution.top.as_ref().filter(|_| (1..=shorter(weights.shape())).contains(&count));
    let top = top.ok_or_else(|| Error::invalid("solution", "it has no top space of a possible multiplicity"))?;
    let reference = Reference::new(algebra, &weights, options.ties)?;
    let (pairs, error) = reference.pairs(count).in_basis_of(algebra, top)?;
    let mut certificate = against(algebra, &Normals::Pairs(pairs), gradient, options, solution)?;
    certificate.reports.extend([
        miscount(count.clamp(*reference.multiplicities.start(), *reference.multiplicities.end())),
        Measure { quantity: "error in the top vectors", value: error, allowance: certificate.tangent_error.allowance },
    ]);
    Ok(certificate)
}

/// Judges a solution whose multiplier is in the basis of `normals`.
pub(crate) fn against(
    algebra: Algebra<'_>,
    normals: &Normals,
    gradient: View<'_>,
    options: &Options,
    solution: &Solution,
) -> Result<Certificate> {
    let (shape, direction, rule) = (gradient.shape(), &solution.direction, options.tie_rule());
    direction.view().check_shape(Input::Direction, shape, Input::Gradient)?;
    direction.view().check_finite(Input::Direction)?;

    // Everything below is for ‖G‖_F = 1, so that no scale overflows.
    let tall = Tall::new(gradient, Input::Gradient)?;
    let length = if tall.frobenius_norm() == 0.0 { 1.0 } else { tall.frobenius_norm() };
    let convert = |value: f64| tall.scale(value) / length;
    let gradient = tall.restore(tall.view().map(|entry| entry / length));

    let (count, condition, tangent_error) = match normals {
        Normals::One(normal) => (1, 1.0, dot(normal, direction).abs()),
        Normals::Pairs(pairs) => {
            let block = algebra.compress(&pairs.left, direction, &pairs.right);
            (pairs.count(), pairs.condition, algebra.norm(&normal_part(&block, rule))?)
        }
    };
    let allowed = tolerance::residuals(options.accuracy, shape, count, condition);
    let dual = dual::dual(algebra, &gradient, normals, rule, &solution.multiplier, convert)?;
    let floor = tolerance::gap_floor(shape, algebra.norm(&gradient)?, condition, dual.multiplier_norm)
        + convert(tolerance::SUBNORMAL_SPACING) * tolerance::subnormal_roundings(shape, count);
    let (objective, norm) = (dot(&gradient, direction), algebra.norm(direction)?);

    let measure = |quantity, value, allowance| Measure { quantity, value, allowance };
    let (slack, unit, norm_deficit) = if solution.status == Status::Stationary {
        (tolerance::stationary(shape, condition) + floor, 1.0, measure("norm of a stationary direction", norm, 0.0))
    } else {
        let deficit = measure("norm deficit", 1.0 - norm, tolerance::norm_deficit(&allowed));
        (allowed.gap * dual.bound + floor, dual.bound.max(floor), deficit)
    };
    Ok(Certificate {
        tangent_error: measure("tangent error", tangent_error, allowed.tangent_error),
        norm_excess: measure("norm excess", (norm - 1.0).max(0.0), allowed.norm_excess),
        norm_deficit,
        gap: measure("duality gap", (dual.bound - objective).abs() / unit, slack / unit),
        reports: vec![
            measure("error in the reported objective", (convert(solution.objective) - objective).abs(), slack),
            measure("error in the reported dual bound", (convert(solution.dual_bound) - dual.bound).abs(), slack),
        ],
        bounds: Bounds { dual: dual.bound, gap: slack, least: dual.least, multiplier_norm: dual.multiplier_norm },
    })
}
