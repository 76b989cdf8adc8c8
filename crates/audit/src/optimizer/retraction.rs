//! When the weights return to the sphere, in which norm, and whether they stay there.

use spectral_sphere::{Accuracy, Matrix, Result, tolerance};

use super::experiment::{Bench, Experiment, Probed, Trace};
use super::recover::scaling;
use crate::algebra::{plus, scaled};
use crate::inputs::{Family, Recipe, SHAPES};
use crate::report::number;
use crate::{Cause, Fault, Profile, Report, Retraction, Scaling};

/// Norms this close count as equal: power iteration at a near-tie underestimates by a few percent.
const SAME: f64 = 0.04;

/// A stride too short to change a norm, so that only the retraction does.
const TINY_STRIDE: f64 = 1e-3;

/// Together these carry the weights three radii, through many crossings of the top singular values.
const DRIFT_STEPS: usize = 100;
const DRIFT_STRIDE: f64 = 0.03;

fn same(a: f64, b: f64) -> bool {
    (a - b).abs() <= SAME * a.max(b)
}

impl Bench<'_, '_> {
    pub fn probe_retraction(&mut self, report: &mut Report) -> Probed {
        let case = self.judge.plant(Recipe::new(Family::Plain, SHAPES[2], self.seed))?;
        let (weights, gradient) = (&case.weights, &case.gradient);
        let radius = self.radius(weights, gradient)?;
        let mut spectral = vec![radius];
        let mut frobenius = vec![self.step(weights, gradient, TINY_STRIDE)?.view().frobenius_norm()];
        for stride in [0.5, 1.0] {
            let stepped = self.step(weights, gradient, stride * radius.max(1.0))?;
            spectral.push(self.judge.spectral_norm(stepped.view())?);
            frobenius.push(stepped.view().frobenius_norm());
        }
        let constant = |norms: &[f64]| norms.iter().all(|&norm| same(norm, norms[0]));
        // An optimizer that ignores the learning rate set here would look constant in every norm.
        let obeys_rate = self.step(weights, gradient, 0.5)? != self.step(weights, gradient, TINY_STRIDE)?;
        let after = obeys_rate && (constant(&spectral) || constant(&frobenius));

        // A radius that was noted at the first step shows only if the weights are moved later.
        let tripled = scaled(weights.view(), 3.0);
        let moved = Experiment {
            reset: Some(vec![tripled.clone().into()]),
            ..self.solo(weights, &[gradient, gradient], TINY_STRIDE)
        };
        let moved = self.last(&moved)?;
        let pulled_back = same(self.judge.spectral_norm(moved.view())?, radius);

        let when = if after { Retraction::After } else { Retraction::Before };
        if after || pulled_back {
            report.conventions.retraction = Some(when);
            let peaked = self.draw.weights(SHAPES[2], 1, 0.1)?;
            let other = self.radius(&peaked, gradient)?;
            if !same(other, radius) || (after && !constant(&spectral)) {
                let evidence = if same(other, radius) {
                    format!(
                        "a long step keeps the Frobenius norm, and takes ‖W‖₂ from {} to {}",
                        number(radius),
                        number(spectral[2])
                    )
                } else {
                    format!("two matrices with ‖W‖₂ = 1 are rescaled to {} and {}", number(radius), number(other))
                };
                report.add(Fault::new(Cause::OtherNorm, evidence));
                return Ok(());
            }
            report.conventions.radius = Some(self.radius_rule(radius, &tripled, gradient)?);
        }
        let when = report.conventions.retraction;
        for shape in SHAPES.into_iter().rev() {
            if let Some(evidence) = self.drift(shape, when)? {
                let cause = if when.is_some() { Cause::InexactRetraction } else { Cause::NeverRetracts };
                report.add(Fault::new(cause, evidence));
                report.conventions.retraction = Some(when.unwrap_or(Retraction::Never));
                return Ok(());
            }
        }
        report.conventions.retraction = Some(when.unwrap_or(Retraction::Gradual));
        Ok(())
    }

    /// The spectral norm that a very short step leaves.
    pub fn radius(&mut self, weights: &Matrix, gradient: &Matrix) -> Probed<f64> {
        let stepped = self.step(weights, gradient, TINY_STRIDE)?;
        Ok(self.judge.spectral_norm(stepped.view())?)
    }

    fn radius_rule(&mut self, square: f64, tripled: &Matrix, gradient: &Matrix) -> Probed<Scaling> {
        if same(self.radius(tripled, gradient)?, 3.0 * square) {
            return Ok(Scaling { factor: square, rule: "starting norm" });
        }
        let mut radii = [square; 3];
        for (radius, shape) in radii.iter_mut().zip(SHAPES).take(2) {
            let case = self.judge.plant(Recipe::new(Family::Plain, shape, self.seed))?;
            *radius = self.radius(&case.weights, &case.gradient)?;
        }
        Ok(scaling(radii))
    }

    /// Follows the norm under a steady pull with noise, as in training, and describes any drift
    /// that a retraction at this time does not explain.
    fn drift(&mut self, shape: (usize, usize), when: Option<Retraction>) -> Probed<Option<String>> {
        let (unit, pull) = (self.draw.weights(shape, 1, 0.5)?, self.draw.gaussian(shape));
        let radius = Some(self.radius(&unit, &pull)?).filter(|&radius| when.is_some() && radius > 0.0).unwrap_or(1.0);
        let noisy = |_| plus(pull.view(), 1.0, self.draw.gaussian(shape).view());
        let gradients: Vec<Matrix> = (0..DRIFT_STEPS).map(noisy).collect();
        let weights = scaled(unit.view(), radius);
        let trace = self.run(&self.solo(&weights, &gradients.iter().collect::<Vec<_>>(), DRIFT_STRIDE))?;

        let exactness = match self.profile {
            Profile::Exact => tolerance::radius_error(Accuracy::Exact),
            Profile::Fast => tolerance::radius_error(Accuracy::Fast),
            _ => SAME,
        };
        // Weights that are stored before their retraction are off by up to one update.
        let allowed =
            exactness + if when == Some(Retraction::After) { 0.0 } else { 1.1 * self.long_move(&trace)? / radius };
        let (mut worst, mut at) = (radius, 0);
        for (step, weights) in trace.weights.iter().enumerate() {
            let norm = self.judge.spectral_norm(weights[0].view())?;
            if (norm - radius).abs() > (worst - radius).abs() {
                (worst, at) = (norm, step + 1);
            }
        }
        let (drift, from, to) = ((worst / radius - 1.0).abs(), number(radius), number(worst));
        let evidence =
            || format!("{}x{}: ‖W‖₂ goes from {from} to {to} in {at} steps, a drift of {drift:.1e}", shape.0, shape.1);
        Ok((drift > allowed).then(evidence))
    }

    /// The length that nine steps in ten stay within. It is measured, since a warm-up changes it; the
    /// longest steps are left out, since they may be a retraction that is only occasional.
    fn long_move(&self, trace: &Trace) -> Result<f64> {
        let moves = trace.weights.windows(2).map(|pair| plus(pair[1][0].view(), -1.0, pair[0][0].view()));
        let mut lengths = moves.map(|change| self.judge.spectral_norm(change.view())).collect::<Result<Vec<_>>>()?;
        lengths.sort_by(f64::total_cmp);
        Ok(lengths[lengths.len() * 9 / 10])
    }
}
