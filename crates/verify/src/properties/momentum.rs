//! Simulated heavy ball does what the theory says.

use approx::relative_eq;
use spectral_sphere::momentum::{Dynamics, HeavyBall, Quadratic, Run, RunStatus, State, measured_rate};
use spectral_sphere::{Matrix, Result};

use super::Property;
use super::agreement::NO_PEER;
use super::trial::{Checked, Trial, judge_if, require};
use crate::algebra::{add, distance, length};
use crate::inputs::{Motion, Place};
use crate::tolerance;

/// The length of the runs that are compared step by step.
const STEPS: usize = 100;

const EDGES: &[Place] = &[Place::UpperEdge, Place::LowerEdge, Place::MomentumEdge, Place::Interior];
/// The places where every curvature is positive, so that there is a minimiser.
const POSITIVE: &[Place] = &[Place::Interior, Place::Critical];

pub(super) const PROPERTIES: &[Property] = &[
    Property::dynamics(
        "momentum-region",
        "simulated runs converge if and only if β < 1 and 0 < αλ < 2β + 2",
        EDGES,
        region,
    ),
    Property::dynamics(
        "momentum-rate",
        "the measured rate and the spectral radius equal the predicted rate",
        Place::ALL,
        rate,
    ),
    Property::dynamics(
        "momentum-recurrence",
        "each step and loss follows its formula, and divergence ends in a status",
        Place::ALL,
        recurrence,
    ),
    Property::dynamics("momentum-descent", "β = 0 is gradient descent", Place::ALL, descent),
    Property::dynamics("momentum-decoupled", "the dense run equals the run in eigen-coordinates", POSITIVE, decoupled),
    Property::dynamics("momentum-optimal", "no neighbouring pair beats the optimal one", POSITIVE, optimal),
    Property::dynamics("momentum-agreement", "the backends give the same run", Place::ALL, agree),
];

impl Motion {
    fn quadratic(&self) -> Result<Quadratic> {
        Quadratic::new(self.hessian.view(), &self.linear)
    }

    fn run(&self, dynamics: &dyn Dynamics, pair: HeavyBall) -> Result<Run> {
        dynamics.run(&self.quadratic()?, pair, &State::at_rest(&self.start), STEPS)
    }

    /// `1 + β + max|αλ|`, which bounds the growth in one step.
    fn size(&self, pair: HeavyBall) -> f64 {
        1.0 + pair.beta + self.curvatures.iter().fold(0.0, |most, curvature| (pair.alpha * curvature).abs().max(most))
    }

    /// The error allowed in a spectral radius at this pair.
    fn radius_allowance(&self, pair: HeavyBall) -> Result<f64> {
        let modes = pair.analyse(&self.curvatures)?.modes;
        let nearest = modes.iter().fold(f64::INFINITY, |least, mode| mode.discriminant.abs().min(least));
        Ok(tolerance::root(self.curvatures.len(), self.size(pair), nearest))
    }
}

fn row(matrix: &Matrix, index: usize) -> Matrix {
    Matrix::from_fn(matrix.columns(), 1, |i, _| matrix[(index, i)])
}

fn column(vector: &[f64]) -> Matrix {
    Matrix::from_fn(vector.len(), 1, |i, _| vector[i])
}

/// Whether a run towards 0 is seen to shrink by `e^-20` within `steps`, before it grows by `e^20`.
/// No transient comes near that: it is bounded by the number of steps.
fn shrinks(dynamics: &dyn Dynamics, motion: &Motion, steps: usize) -> Result<bool> {
    const STRETCH: usize = 64;
    let quadratic = Quadratic::new(motion.hessian.view(), &vec![0.0; motion.start.len()])?;
    let mut state = State::at_rest(&motion.start);
    for _ in 0..steps.div_ceil(STRETCH) {
        let run = dynamics.run(&quadratic, motion.pair, &state, STRETCH)?;
        state = run.last;
        let size = length(&column(&state.position)).hypot(motion.pair.alpha * length(&column(&state.velocity)));
        if run.status == RunStatus::Diverged || size.ln().abs() > 20.0 {
            return Ok(run.status == RunStatus::Finished && size < 1.0);
        }
    }
    Ok(false)
}

/// The theory sets only how long to watch; the verdict is the observed growth.
fn region(_: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    const LONGEST: f64 = 200_000.0;
    let analysis = motion.pair.analyse(&motion.curvatures)?;
    let on_edge = relative_eq!(analysis.rate, 1.0) && !analysis.converges;
    let steps = if on_edge { 5_000.0 } else { 64.0 + 60.0 / analysis.rate.ln().abs() };
    judge_if(steps <= LONGEST, "too near an edge to observe")?;
    let observed = shrinks(dynamics, motion, steps as usize)?;
    require(observed == analysis.converges, || {
        let (product, beta) = (motion.pair.alpha * motion.curvatures[0], motion.pair.beta);
        format!("at αλ = {product} and β = {beta}, convergence is {observed} in the run, but {} in theory", !observed)
    })
}

fn rate(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    const OBSERVED: usize = 2048;
    let (pair, analysis) = (motion.pair, motion.pair.analyse(&motion.curvatures)?);
    let radius = dynamics.spectral_radius(&motion.quadratic()?, pair)?;
    let allowance = motion.radius_allowance(pair)? + tolerance::momentum_step(motion.start.len()) * motion.size(pair);
    trial.measure("error in the spectral radius", (radius - analysis.rate).abs(), allowance);

    let predicted = analysis.modes[0].rate;
    judge_if((1e-4..1e3).contains(&predicted), "the rate is too extreme to observe")?;
    let measured = measured_rate(dynamics, pair.alpha * motion.curvatures[0], pair.beta, OBSERVED)?;
    trial.measure(
        "error in the measured rate",
        (measured - predicted).abs(),
        tolerance::measured_rate(predicted, OBSERVED),
    );
    Ok(())
}

fn recurrence(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    follows_recurrence(trial, dynamics, motion, motion.pair)
}

fn descent(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    follows_recurrence(trial, dynamics, motion, HeavyBall { beta: 0.0, ..motion.pair })
}

/// With the velocity eliminated, `w₊ = w − α(Aw − b) + β(w − w₋)`.
fn follows_recurrence(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion, pair: HeavyBall) -> Checked {
    let (run, linear, growth) = (motion.run(dynamics, pair)?, column(&motion.linear), motion.size(pair));
    let (count, error) = (run.positions.rows(), tolerance::momentum_step(motion.start.len()));
    require(count == run.losses.len() && count > 0, || "the run lacks a loss for each position".into())?;
    require((run.status == RunStatus::Finished) == (count == STEPS + 1), || {
        format!("{count} positions, but {}", run.status)
    })?;

    let (mut before, mut expected, mut allowance) = (column(&motion.start), column(&motion.start), 0.0);
    for (index, loss) in run.losses.iter().enumerate() {
        let position = row(&run.positions, index);
        trial.measure("error in a step", distance(&position, &expected), allowance);
        let pull = trial.algebra.product(&motion.hessian, &position);
        let exact = add(&linear, -0.5, &pull).view().dot(position.view());
        let terms = length(&position) * (length(&motion.hessian) * length(&position) + length(&linear));
        trial.measure("error in a loss", (loss + exact).abs(), error * terms);

        let descended = add(&position, -pair.alpha, &add(&pull, -1.0, &linear));
        expected = add(&descended, pair.beta, &add(&position, -1.0, &before));
        allowance = error * (growth * (length(&position) + length(&before)) + pair.alpha.abs() * length(&linear));
        before = position;
    }
    // The velocity is the step over α, and it too must stay within the bound.
    let next = (length(&expected) + length(&before)) * pair.alpha.abs().recip().max(1.0);
    require(run.status == RunStatus::Finished || next > State::BOUND, || format!("diverged at size {next:e}"))
}

/// Compares two runs at each step, relative to the largest position so far.
fn same_path(trial: &mut Trial<'_>, quantity: &'static str, first: &Matrix, second: &Matrix, floor: f64) {
    let mut largest = floor;
    for index in 0..first.rows().min(second.rows()) {
        let (first, second) = (row(first, index), row(second, index));
        largest = largest.max(length(&first));
        trial.measure(quantity, distance(&first, &second), tolerance::momentum_run(first.rows(), index + 1) * largest);
    }
}

fn decoupled(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    let dense = motion.run(dynamics, motion.pair)?;
    let parts = dynamics.run_decoupled(&motion.quadratic()?, motion.pair, &State::at_rest(&motion.start), STEPS)?;
    require(parts.run.positions.shape() == dense.positions.shape(), || "the runs differ in length".into())?;
    let rotated = trial.algebra.outer(&parts.run.positions, &parts.eigen.vectors);
    let rebuilt = Matrix::from_fn(rotated.rows(), rotated.columns(), |t, i| rotated[(t, i)] + parts.minimiser[i]);
    let minimiser = column(&parts.minimiser);
    let reach = motion.size(motion.pair) * (length(&minimiser) + length(&column(&motion.start)));
    same_path(trial, "distance from the decoupled run", &dense.positions, &rebuilt, reach);

    // The decoupled losses are f(w) − f(w*), and f(w*) = −½bᵀw*.
    let least = -0.5 * minimiser.view().dot(column(&motion.linear).view());
    let (error, mut largest) = (tolerance::momentum_run(motion.start.len(), STEPS) * length(&motion.hessian), reach);
    for (index, decoupled) in parts.run.losses.iter().enumerate() {
        largest = largest.max(length(&row(&dense.positions, index)));
        let difference = dense.losses[index] - least - decoupled;
        trial.measure("error in a decoupled loss", difference.abs(), error * largest * largest);
    }
    Ok(())
}

fn optimal(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    let (quadratic, best) = (motion.quadratic()?, HeavyBall::optimal(&motion.curvatures)?);
    let (radius, allowance) = (dynamics.spectral_radius(&quadratic, best)?, motion.radius_allowance(best)?);
    trial.measure("distance of the best rate from √β", (radius - best.beta.sqrt()).abs(), allowance);
    for (change, alpha, beta) in
        [1e-1, 1e-4].into_iter().flat_map(|change| (0..9).map(move |i| (change, i / 3 - 1, i % 3 - 1)))
    {
        let pair = HeavyBall {
            alpha: best.alpha * (1.0 + change * f64::from(alpha)),
            beta: (best.beta + change * f64::from(beta)).max(0.0),
        };
        let gain = radius - dynamics.spectral_radius(&quadratic, pair)?;
        trial.measure("gain of a neighbouring pair", gain, allowance + motion.radius_allowance(pair)?);
    }
    Ok(())
}

fn agree(trial: &mut Trial<'_>, dynamics: &dyn Dynamics, motion: &Motion) -> Checked {
    let (_, peer) = trial.subject.peer.ok_or(NO_PEER)?;
    let (ours, theirs) = (motion.run(dynamics, motion.pair)?, motion.run(peer, motion.pair)?);
    let ends = [&ours, &theirs].map(|run| (run.status, run.losses.len()));
    require(ends[0] == ends[1], || format!("the runs end differently: {ends:?}"))?;
    let floor = motion.pair.alpha.abs() * length(&column(&motion.linear));
    same_path(trial, "distance between the runs", &ours.positions, &theirs.positions, floor);
    Ok(())
}
