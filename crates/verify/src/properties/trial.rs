//! One property at work on one case: solving, certifying and keeping the worst measure.

use spectral_sphere::{Error, Matrix, Solution, Solver, Sphere, Work};

use crate::algebra::{Algebra, add, distance, dot, normalised, shorter};
use crate::certificate::{Bounds, Pairs, Reference};
use crate::inputs::Problem;
use crate::{Certificate, Measure, Subject, certify, tolerance};

/// Why a check ended early.
pub(crate) enum Stop {
    /// The claim says nothing about this case, for this reason.
    Unjudged(&'static str),
    /// It failed, in a way that has no residual.
    Failed(String),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(format!("unexpected error: {error}"))
    }
}

pub(crate) type Checked<T = ()> = Result<T, Stop>;

/// Fails with this message unless the claim holds.
pub(crate) fn require(holds: bool, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Stop::Failed(message())) }
}

/// Counts the case as unjudged, for this reason, unless the claim applies.
pub(crate) fn judge_if(applies: bool, otherwise: &'static str) -> Checked {
    if applies { Ok(()) } else { Err(Stop::Unjudged(otherwise)) }
}

/// Passes a result on, allowing a range error only where the input is beyond the supported scales.
pub(crate) fn in_range<T>(problem: &Problem, result: spectral_sphere::Result<T>) -> Checked<T> {
    let extreme = |matrix: &Matrix| {
        let size = matrix.view().max_abs();
        size != 0.0 && !tolerance::SUPPORTED_SCALES.contains(&size)
    };
    match result {
        Err(Error::OutOfRange(_)) if extreme(&problem.weights) || extreme(&problem.gradient) => {
            Err(Stop::Unjudged("a typed range error beyond the supported scales"))
        }
        result => Ok(result?),
    }
}

/// A solution that has passed through the certificate.
pub(crate) struct Solved {
    pub solution: Solution,
    pub certificate: Certificate,
}

impl Solved {
    /// The same solution for a gradient that is `1/factor` times as long.
    pub fn in_units(mut self, factor: f64) -> Self {
        let Bounds { dual, gap, least, multiplier_norm } = &mut self.certificate.bounds;
        [dual, gap, least, multiplier_norm].into_iter().for_each(|value| *value *= factor);
        self
    }

    /// How far the objectives of two solutions of one problem may differ, for `‖G‖_F = 1`: each
    /// has its gap, and gains from whatever tangent error and norm excess it really has.
    pub fn slack(&self, other: &Self) -> f64 {
        let sum = |part: fn(&Certificate) -> f64| part(&self.certificate) + part(&other.certificate);
        sum(|c| c.bounds.gap)
            + sum(|c| c.tangent_error.value) * sum(|c| c.bounds.multiplier_norm)
            + sum(|c| c.norm_excess.value) * sum(|c| c.bounds.dual)
    }
}

pub(crate) struct Trial<'a> {
    pub subject: Subject<'a>,
    pub algebra: Algebra<'a>,
    pub worst: Option<Measure>,
    /// What each solve by the subject cost.
    pub works: Vec<Work>,
}

impl<'a> Trial<'a> {
    pub fn new(subject: Subject<'a>) -> Self {
        Self { subject, algebra: Algebra(subject.oracle), worst: None, works: Vec::new() }
    }

    pub fn record(&mut self, measure: Measure) {
        self.worst = Some(self.worst.map_or(measure, |worst| worst.worse(measure)));
    }

    pub fn measure(&mut self, quantity: &'static str, value: f64, allowance: f64) {
        self.record(Measure { quantity, value, allowance });
    }

    /// The subject's answer with its certificate, of which nothing is recorded yet.
    pub fn attempt(&mut self, problem: &Problem) -> Checked<Solved> {
        let solved = self.attempt_with(self.subject.solver, problem)?;
        self.works.push(solved.solution.work.clone());
        Ok(solved)
    }

    pub fn attempt_with(&self, solver: &dyn Solver, problem: &Problem) -> Checked<Solved> {
        let solution = solver.solve(problem.weights.view(), problem.gradient.view(), &problem.settings());
        self.examine(problem, in_range(problem, solution)?)
    }

    fn examine(&self, problem: &Problem, solution: Solution) -> Checked<Solved> {
        let (weights, gradient) = (problem.weights.view(), problem.gradient.view());
        let certificate = certify(self.subject.oracle, weights, gradient, &problem.options, &solution)?;
        Ok(Solved { solution, certificate })
    }

    /// Solves, and requires the whole certificate.
    pub fn solve(&mut self, problem: &Problem) -> Checked<Solved> {
        let solved = self.attempt(problem)?;
        self.accept(solved)
    }

    /// Requires the whole certificate of a solution that the subject gave through another call.
    pub fn certify(&mut self, problem: &Problem, solution: Solution) -> Checked<Solved> {
        self.works.push(solution.work.clone());
        self.accept(self.examine(problem, solution)?)
    }

    /// Records every measure, and requires a status that claims success.
    pub fn accept(&mut self, solved: Solved) -> Checked<Solved> {
        self.record(solved.certificate.worst());
        let Solution { status, residuals, work, .. } = &solved.solution;
        require(status.is_certified(), || format!("the status is {status} on route {}: {residuals:?}", work.route))?;
        Ok(solved)
    }

    /// The oracle's top singular pairs, where their number is beyond doubt.
    pub fn pairs(&self, problem: &Problem) -> Checked<Pairs> {
        let reference = Reference::new(self.algebra, &problem.weights, problem.options.ties)?;
        let (least, most) = reference.multiplicities.clone().into_inner();
        judge_if(least == most, "a singular value is within rounding of the tie tolerance")?;
        Ok(reference.pairs(least))
    }

    /// Requires that `direction`, which is `other`'s carried over to `problem`, is as good as
    /// `base`'s, and is the same direction as far as the optimum is unique.
    pub fn same_answer(&mut self, problem: &Problem, base: &Solved, other: &Solved, direction: &Matrix) -> Checked {
        let counts = (base.solution.multiplicity, other.solution.multiplicity);
        if counts.0 != counts.1 && problem.options.sphere == Sphere::Spectral {
            self.pairs(problem)?;
        }
        require(counts.0 == counts.1, || format!("the multiplicities differ: {counts:?}"))?;

        let slack = base.slack(other);
        let difference = add(&base.solution.direction, -1.0, direction);
        self.measure("difference of objectives", dot(&normalised(&problem.gradient)?, &difference).abs(), slack);

        let excess = base.certificate.norm_excess.value + other.certificate.norm_excess.value;
        let allowance = tolerance::direction(slack, base.certificate.bounds.least)
            + excess * (shorter(problem.shape()) as f64).sqrt();
        self.measure("distance between directions", distance(&base.solution.direction, direction), allowance);
        Ok(())
    }
}
