//! The faer backend with one fault planted. It goes on reporting success, as real faults do.

use spectral_sphere::momentum::{Decoupled, Dynamics, HeavyBall, Quadratic, Run, RunStatus, State};
use spectral_sphere::{
    Answer, Constraint, Input, Layout, Matrix, Method, Multiplier, Options, Oracle, Published, Radius, Result, Route,
    Solution, Solver, Status, Step, Tall, Threads, TieRule, Ties, TopSpace, Update, View,
};
use spectral_sphere_faer::Faer;

use crate::FAER_ORACLE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    None,
    WrongSign,
    FlippedMultiplier,
    ProjectAfterMuon,
    PlainMuon,
    ShortDirection,
    LongDirection,
    OneIteration,
    ShortBracket,
    NoMixAtJump,
    ZeroTiedBlock,
    SinglePrecision,
    PowerIteration,
    MissedTie,
    DiagonalByDefault,
    NoNormalisation,
    SpectralNormOnFrobenius,
    ClampedNorm,
    NanWhenStationary,
    PanicOnOneRow,
    IgnoredLayout,
    TrustedWarmStart,
    NoiseInMsign,
    NegatedMsign,
    AlwaysConverged,
    SwappedUpdates,
    NoDualMomentum,
    NarrowRegion,
    AveragedMomentum,
    RateAlwaysRootBeta,
    UnsortedEigenvectors,
}

fn product(left: View<'_>, right: View<'_>) -> Matrix {
    FAER_ORACLE.product(left, right)
}

fn times(factor: f64, matrix: &Matrix) -> Matrix {
    matrix.view().map(|entry| factor * entry)
}

/// `Φ − U(UᵀΦV)Vᵀ`.
fn without_block(direction: &Matrix, top: &TopSpace) -> Matrix {
    let block = product(top.left.view().transposed(), product(direction.view(), top.right.view()).view());
    let part = product(product(top.left.view(), block.view()).view(), top.right.view().transposed());
    direction.view().zip_with(part.view(), |a, b| a - b)
}

/// Five steps from the vector of ones.
fn power_iteration(weights: View<'_>) -> TopSpace {
    let unit = |vector: Matrix| times(vector.view().frobenius_norm().max(1e-300).recip(), &vector);
    let mut right = Matrix::from_fn(weights.columns(), 1, |_, _| 1.0);
    for _ in 0..5 {
        right = unit(product(weights.transposed(), product(weights, right.view()).view()));
    }
    let image = product(weights, right.view());
    TopSpace { norm: image.view().frobenius_norm(), left: unit(image), right, condition: 1.0 }
}

impl Fault {
    fn options(self, options: &Options) -> Options {
        let method = match (self, options.method) {
            (Self::OneIteration, _) => Method::Published(Published { iterations: 1, ..Published::default() }),
            (Self::NoDualMomentum, Method::Published(given)) => Method::Published(Published { momentum: 0.0, ..given }),
            (Self::SwappedUpdates, Method::Published(given)) => {
                let update = if given.update == Update::Inverse { Update::InverseFree } else { Update::Inverse };
                Method::Published(Published { update, ..given })
            }
            (_, method) => method,
        };
        let ties = match self {
            Self::MissedTie => Ties { tolerance: 0.0, ..options.ties },
            Self::DiagonalByDefault => Ties { rule: TieRule::Diagonal, ..options.ties },
            _ => options.ties,
        };
        Options { method, ties, ..*options }
    }

    /// Spoils the direction of a correct solution on the spectral sphere.
    fn direction(self, solution: &Solution, top: &TopSpace, gradient: View<'_>) -> Result<Matrix> {
        let (direction, size) = (&solution.direction, gradient.frobenius_norm());
        let muon = || Faer.msign(gradient, Threads::ONE);
        Ok(match (self, solution.multiplier.scalar()) {
            (Self::WrongSign, _) => times(-1.0, direction),
            (Self::ShortDirection, _) => times(1.0 - 1e-6, direction),
            (Self::LongDirection, _) => times(1.0 + 1e-9, direction),
            (Self::ClampedNorm, _) => times((size / 1e-7).min(1.0), direction),
            (Self::SinglePrecision, _) => direction.view().map(|entry| f64::from(entry as f32)),
            (Self::NanWhenStationary, _) if solution.work.route == Route::Stationary => times(f64::NAN, direction),
            (Self::PlainMuon, _) => muon()?,
            (Self::ShortBracket, Some(multiplier)) if multiplier.abs() > size => muon()?,
            (Self::ProjectAfterMuon, _) => without_block(&muon()?, top),
            (Self::ZeroTiedBlock, _) => without_block(direction, top),
            (Self::NoMixAtJump, Some(multiplier)) => {
                let normal = product(top.left.view(), top.right.view().transposed());
                Faer.msign(gradient.zip_with(normal.view(), |g, theta| g + multiplier * theta).view(), Threads::ONE)?
            }
            _ => direction.clone(),
        })
    }
}

impl Solver for Fault {
    fn name(&self) -> &str {
        "faulty"
    }

    fn top_kernel(&self, weights: &Tall<'_>, options: &Options, start: Option<&TopSpace>) -> Result<TopSpace> {
        let top = Faer.top_kernel(weights, options, start)?;
        Ok(if *self == Self::PowerIteration && top.multiplicity() == 1 { power_iteration(weights.view()) } else { top })
    }

    fn msign_kernel(&self, matrix: &Tall<'_>, threads: Threads) -> Result<Matrix> {
        match self {
            Self::NoiseInMsign => {
                FAER_ORACLE.svd(matrix.view()).map(|svd| product(svd.left.view(), svd.right.view().transposed()))
            }
            Self::NegatedMsign => Ok(times(-1.0, &Faer.msign_kernel(matrix, threads)?)),
            _ => Faer.msign_kernel(matrix, threads),
        }
    }

    fn direction_kernel(&self, gradient: &Tall<'_>, constraint: Constraint<'_>, options: &Options) -> Result<Answer> {
        Faer.direction_kernel(gradient, constraint, options)
    }

    fn solve_from(
        &self,
        weights: View<'_>,
        gradient: View<'_>,
        options: &Options,
        start: Option<&TopSpace>,
    ) -> Result<Solution> {
        assert!(*self != Self::PanicOnOneRow || weights.rows() > 1, "a planted panic");
        let gradient = match self {
            Self::IgnoredLayout => View::new(gradient.rows(), gradient.columns(), Layout::RowMajor, gradient.data())?,
            _ => gradient,
        };
        let trusted = start.filter(|start| *self == Self::TrustedWarmStart && start.left.view().max_abs() > 0.0);
        let mut solution = match trusted.filter(|start| start.left.view().max_abs() <= 1.0) {
            Some(start) => Faer.solve_in_basis(start.left.view(), start.right.view(), gradient, options)?,
            None => Faer.solve_from(weights, gradient, &self.options(options), start)?,
        };
        if let Some(top) = &solution.top {
            solution.direction = self.direction(&solution, top, gradient)?;
        }
        match (self, &mut solution.multiplier) {
            (Self::FlippedMultiplier, Multiplier::Scalar(multiplier)) => *multiplier = -*multiplier,
            (Self::OneIteration | Self::AlwaysConverged, _) if solution.status == Status::NotConverged => {
                solution.status = Status::Optimal;
            }
            _ => {}
        }
        Ok(solution)
    }

    fn step(
        &self,
        weights: View<'_>,
        gradient: View<'_>,
        rate: f64,
        radius: Radius,
        options: &Options,
    ) -> Result<Step> {
        let mut step = self.step_from(weights, gradient, rate, radius, options, None)?;
        let factor = match self {
            Self::NoNormalisation => 1.0 + step.drift,
            Self::SpectralNormOnFrobenius => {
                let tall = Tall::new(step.weights.view(), Input::Weights)?;
                tall.frobenius_norm() / FAER_ORACLE.singular_values(tall.view())?[0]
            }
            _ => 1.0,
        };
        step.weights = times(factor, &step.weights);
        Ok(step)
    }
}

impl Dynamics for Fault {
    fn run(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Run> {
        match self {
            Self::AveragedMomentum => {
                Faer.run(quadratic, HeavyBall { alpha: pair.alpha * (1.0 - pair.beta), ..pair }, start, steps)
            }
            Self::NarrowRegion if pair.alpha * quadratic.hessian().max_abs() >= 2.0 * pair.beta + 1.0 => {
                Ok(Run { status: RunStatus::Diverged, ..Faer.run(quadratic, pair, start, 1)? })
            }
            _ => Faer.run(quadratic, pair, start, steps),
        }
    }

    fn run_decoupled(&self, quadratic: &Quadratic, pair: HeavyBall, start: &State, steps: usize) -> Result<Decoupled> {
        let mut decoupled = Faer.run_decoupled(quadratic, pair, start, steps)?;
        if *self == Self::UnsortedEigenvectors {
            let (sorted, size) = (decoupled.eigen.vectors, quadratic.dimension());
            decoupled.eigen.vectors = Matrix::from_fn(size, size, |i, j| sorted[(i, size - 1 - j)]);
        }
        Ok(decoupled)
    }

    fn spectral_radius(&self, quadratic: &Quadratic, pair: HeavyBall) -> Result<f64> {
        if *self == Self::RateAlwaysRootBeta { Ok(pair.beta.sqrt()) } else { Faer.spectral_radius(quadratic, pair) }
    }
}
