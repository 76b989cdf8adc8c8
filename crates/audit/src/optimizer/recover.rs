//! The update inside a step, whatever rescaling surrounds it.
//!
//! With `G` and `−G` the new weights are `W₊ = a(W − D)` and `W₋ = b(W + D)`. Fitting
//! `pW₊ + qW₋ = W` finds `p = 1/2a` and `q = 1/2b`, and then `D = qW₋ − pW₊`.

use spectral_sphere::{Matrix, Result};

use super::experiment::{Bench, Experiment, Interrupted, Probed};
use crate::algebra::{coefficient, mean, plus, reject, scaled};
use crate::inputs::{Family, Recipe, SHAPES};
use crate::report::number;
use crate::solver::{Reply, describe_change};
use crate::{Case, Cause, Report, Scaling};

/// Noise that differs between the two runs enters `D` divided by the stride, so it is long.
const LONG_STRIDE: f64 = 0.5;

/// Weight decay changes the length of `D` in proportion to the stride, so this one is short.
const SHORT_STRIDE: f64 = 0.02;

/// Where the two updates are not quite opposite, the fit absorbs part of the difference and passes
/// it on to `D`. At least about this share stays in its residual.
const SEEN: f64 = 0.25;

/// Twice the tangent limit of `bf16`; a larger error is not put down to the fit.
const NOISE_CAP: f64 = 0.02;

/// By this step even one warm-started power iteration a step has followed the weights.
pub(super) const LATER_STEP: usize = 10;

pub(super) struct Recovered {
    /// `D`, relative to the weights that it was subtracted from.
    pub update: Matrix,
    /// The fit's residual, relative to the update.
    pub misfit: f64,
    /// The weights after the step with `G`.
    pub stepped: Matrix,
    pub change: Option<String>,
}

impl Bench<'_, '_> {
    /// Finds the learning rate that the strides refer to. If the optimizer fails here, it keeps 1,
    /// and the revealing inputs show the failure.
    pub fn calibrate(&mut self) -> Result<()> {
        let case = self.judge.plant(Recipe::new(Family::Plain, SHAPES[2], self.seed))?;
        match self.update_length(&case.weights, &case.gradient) {
            Ok(length) if (1e-6..1e6).contains(&length) => self.unit_rate = length.recip(),
            Ok(_) | Err(Interrupted::Subject(..)) => {}
            Err(Interrupted::Judge(error)) => return Err(error),
        }
        Ok(())
    }

    /// The optimizer as a solver, whose direction is known up to a factor.
    pub fn reply(&mut self, case: &Case) -> Reply {
        self.read(case, &self.solo(&case.weights, &[&case.gradient], LONG_STRIDE))
    }

    /// The same at a later step, when the first was taken from `elsewhere`. The gradient never
    /// changes, so every form of momentum is a multiple of it.
    pub fn later_reply(&mut self, case: &Case, elsewhere: &Matrix) -> Reply {
        let steps = self.solo(elsewhere, &[&case.gradient; LATER_STEP], LONG_STRIDE);
        self.read(case, &Experiment { reset: Some(vec![case.weights.clone().into()]), ..steps })
    }

    fn read(&mut self, case: &Case, experiment: &Experiment) -> Reply {
        let recovered = self.recover(experiment);
        let noise = recovered.as_ref().map_or(0.0, |recovered| (recovered.misfit / SEEN).min(NOISE_CAP));
        let (direction, change) = match recovered {
            // Both runs are the same, so any move shows only as a turn of the weights.
            Ok(Recovered { stepped, change, .. }) if case.gradient.view().max_abs() == 0.0 => {
                (Ok(scaled(reject(stepped.view(), case.weights.view()).view(), LONG_STRIDE.recip())), change)
            }
            Ok(Recovered { misfit, change, .. }) if misfit > self.profile.repeatability() => {
                (Err((Cause::Asymmetric, format!("the two updates miss being opposite by {}", number(misfit)))), change)
            }
            Ok(Recovered { update, change, .. }) => (Ok(update), change),
            Err(Interrupted::Subject(cause, evidence)) => (Err((cause, evidence)), None),
            Err(Interrupted::Judge(error)) => (Err((Cause::Exception, error.to_string())), None),
        };
        Reply { direction, change, noise }
    }

    /// Recovers the last update of an experiment on one parameter, which takes one step or is reset.
    pub fn recover(&mut self, experiment: &Experiment) -> Probed<Recovered> {
        let mut opposite = experiment.clone();
        for gradient in opposite.gradients.iter_mut().flatten() {
            gradient.matrix = scaled(gradient.matrix.view(), -1.0);
        }
        let (trace, backward) = (self.run(experiment)?, self.last(&opposite)?);
        let change = (trace.changed_gradient.as_ref())
            .and_then(|(before, after)| describe_change("the gradient", before.view(), after.view()));
        let start = &experiment.reset.as_ref().unwrap_or(&experiment.weights)[0];
        let (weights, forward, backward) = (start.matrix.view(), trace.last(0).view(), backward.view());

        let across = reject(backward, forward);
        // Nearer than this, the two results differ by rounding alone.
        let moved = across.view().frobenius_norm() > 1e-14 * backward.frobenius_norm();
        let (update, misfit) = if moved && forward.max_abs() > 0.0 {
            let q = coefficient(weights, across.view());
            let rest = plus(weights, -q, backward);
            let p = coefficient(rest.view(), forward);
            let update = plus(scaled(backward, q).view(), -p, forward);
            let misfit = plus(rest.view(), -p, forward).view().frobenius_norm() / update.view().frobenius_norm();
            (update, misfit)
        } else {
            (scaled(weights, 0.0), 0.0)
        };
        Ok(Recovered { update, misfit, stepped: trace.last(0).clone(), change })
    }

    pub fn probe_update_scale(&mut self, report: &mut Report) -> Probed {
        let mut lengths = [0.0; 3];
        for (length, shape) in lengths.iter_mut().zip(SHAPES) {
            let case = self.judge.plant(Recipe::new(Family::Plain, shape, self.seed))?;
            let radius = self.radius(&case.weights, &case.gradient)?;
            let radius = if report.conventions.radius.is_some() { radius } else { 1.0 };
            *length = self.update_length(&scaled(case.weights.view(), radius), &case.gradient)?;
        }
        report.conventions.update_scale = Some(scaling(lengths));
        Ok(())
    }

    /// The mean singular value of a short update, over the learning rate.
    fn update_length(&mut self, weights: &Matrix, gradient: &Matrix) -> Probed<f64> {
        let experiment = self.solo(weights, &[gradient], SHORT_STRIDE);
        let update = self.recover(&experiment)?.update;
        Ok(mean(&self.judge.oracle.singular_values(update.view())?) / experiment.learning_rate)
    }
}

/// The rule that best explains a quantity measured on each of [`SHAPES`].
pub(super) fn scaling(values: [f64; 3]) -> Scaling {
    type Rule = fn(f64, f64) -> f64;
    const RULES: [(&str, Rule); 4] = [
        ("constant", |_, _| 1.0),
        ("√(rows/columns)", |rows, columns| (rows / columns).sqrt()),
        ("√max(1, rows/columns)", |rows, columns| (rows / columns).max(1.0).sqrt()),
        ("√max(rows, columns)", |rows, columns| rows.max(columns).sqrt()),
    ];
    let fit = |(rule, formula): (&'static str, Rule)| {
        let factors = [0, 1, 2].map(|i| values[i] / formula(SHAPES[i].0 as f64, SHAPES[i].1 as f64));
        let factor = mean(&factors);
        (factors.iter().map(|each| (each / factor - 1.0).abs()).sum::<f64>(), Scaling { factor, rule })
    };
    // The mean singular value of a coarse polynomial varies by a few percent between inputs.
    let best = RULES.into_iter().map(fit).filter(|(error, _)| *error < 0.2).min_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(Scaling { factor: values[2], rule: "other" }, |(_, scaling)| scaling)
}
