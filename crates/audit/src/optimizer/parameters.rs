//! How an optimizer treats its parameters: several at once, convolutions, and one without a pull.

use spectral_sphere::Matrix;

use super::experiment::{Bench, Experiment, Interrupted, Probed, Tensor};
use crate::algebra::{cosine, plus, scaled};
use crate::inputs::{Family, Recipe, SHAPES};
use crate::report::number;
use crate::{Cause, Fault, Report};

/// Short enough to leave the top singular value simple for a second step.
const STRIDE: f64 = 0.1;

/// The kernel's last two sides are equal, and the flattened matrix is four times as tall as wide.
const KERNEL: [usize; 4] = [36, 1, 3, 3];

impl Bench<'_, '_> {
    /// NaN can wait in the state, and reach the weights only at the next step.
    pub fn probe_zero_gradient(&mut self, report: &mut Report) -> Probed {
        let case = self.judge.plant(Recipe::new(Family::Plain, SHAPES[0], self.seed))?;
        self.step(&case.weights, &case.gradient, STRIDE)?;
        let zero = scaled(case.gradient.view(), 0.0);
        match self.run(&self.solo(&case.weights, &[&zero, &case.gradient], STRIDE)) {
            Err(Interrupted::Subject(Cause::NotFinite, _)) => {
                report.add(Fault::new(Cause::ZeroDivision, "the step after a zero gradient is not finite".to_owned()));
                Ok(())
            }
            other => other.map(drop),
        }
    }

    /// Compares two solo steps with the same steps beside larger siblings, in first and last place.
    pub fn probe_mixing(&mut self, report: &mut Report) -> Probed {
        let parameter = |index: u64, norm: f64, pull: f64| -> Probed<(Matrix, Matrix)> {
            let case = self.judge.plant(Recipe::new(Family::Plain, SHAPES[0], self.seed.wrapping_add(index)))?;
            Ok((scaled(case.weights.view(), norm), scaled(case.gradient.view(), pull)))
        };
        let (own, first, second) = (parameter(0, 1.0, 1.0)?, parameter(1, 3.0, 1e3)?, parameter(2, 3.0, 1e3)?);
        let solo = self.solo(&own.0, &[&own.1, &own.1], STRIDE);
        let alone = self.last(&solo)?;
        // Two updates, relative to the weights as they end.
        let travel = 2.0 * STRIDE * (own.0.columns() as f64).sqrt() * self.judge.spectral_norm(alone.view())?;
        for (place, group) in [(0, [&own, &first, &second]), (2, [&first, &second, &own])] {
            let gradients: Vec<Tensor> = group.iter().map(|(_, gradient)| gradient.clone().into()).collect();
            let weights = group.iter().map(|(weights, _)| weights.clone().into()).collect();
            let joint = self.run(&Experiment { weights, gradients: vec![gradients; 2], ..solo.clone() })?;
            let moved = plus(joint.last(place).view(), -1.0, alone.view()).view().frobenius_norm() / travel;
            if moved > self.profile.repeatability() {
                let evidence =
                    format!("beside two larger siblings, an update changes by {} of its size", number(moved));
                report.add(Fault::new(Cause::SharedBatch, evidence));
            }
        }
        Ok(())
    }

    /// Refusing 4-D weights, or updating them by another rule, is a convention.
    pub fn probe_convolution(&mut self, report: &mut Report) -> Probed {
        let shape = (KERNEL[0], KERNEL[1..].iter().product());
        let case = self.judge.plant(Recipe::new(Family::Plain, shape, self.seed))?;
        let mut experiment = self.solo(&case.weights, &[&case.gradient], STRIDE);
        let flat = self.recover(&experiment)?;
        experiment.weights[0].shape = KERNEL.to_vec();
        experiment.gradients[0][0].shape = KERNEL.to_vec();
        let kernel = match self.recover(&experiment) {
            Err(Interrupted::Subject(Cause::Exception, _)) => {
                report.conventions.convolutions = Some("refused");
                return Ok(());
            }
            other => other?,
        };
        // Unrelated rules reach 0.95 at most, since the gradient itself does.
        let flattened = cosine(kernel.update.view(), flat.update.view()) > 0.97;
        report.conventions.convolutions = Some(if flattened { "flattened to out × rest" } else { "another rule" });
        let ratio = |a: &Matrix, b: &Matrix| a.view().frobenius_norm() / b.view().frobenius_norm();
        let ratios =
            [("update", ratio(&kernel.update, &flat.update)), ("radius", ratio(&kernel.stepped, &flat.stepped))];
        for (name, ratio) in ratios {
            if flattened && (ratio - 1.0).abs() > self.profile.repeatability() {
                let evidence =
                    format!("the {name} of a {KERNEL:?} kernel is {} times that of its matrix", number(ratio));
                report.add(Fault::new(Cause::UnflattenedShape, evidence));
            }
        }
        Ok(())
    }
}
