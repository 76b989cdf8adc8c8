//! The momentum, from its impulse response.
//!
//! On a single row that is reset to `e₀` before each step, the direction is the normalised momentum.
//! With the gradient `eₜ` at step `t`, its entries are the weights of the past gradients.

use spectral_sphere::Matrix;

use super::experiment::{Bench, Experiment, Interrupted, Probed, Storage};
use crate::algebra::relative_distance;
use crate::report::number;
use crate::solver::describe_change;
use crate::{Cause, Fault, MomentumForm, Report};

/// The oldest gradient is not read, since some optimizers copy it into the buffer unweighted.
const STEPS: usize = 6;

/// Ratios of `bf16` entries, after a polynomial's rounding, are good to about this.
const PRECISION: f64 = 0.05;

/// Below this, the previous gradient's weight is rounding noise.
const FORGOTTEN: f64 = 1e-4;

struct Response {
    /// The weights of the gradients by age, newest first, over the newest's.
    lags: Matrix,
    /// Whether a setting, or else a buffer that holds the previous gradient, shows that momentum is meant.
    claims_momentum: bool,
    change: Option<String>,
}

impl Bench<'_, '_> {
    pub fn probe_momentum(&mut self, report: &mut Report) -> Probed {
        let Some(response) = self.steady_response(report, None)? else { return Ok(()) };
        match self.steady_response(report, Some(Storage::Bf16)) {
            Ok(_) | Err(Interrupted::Subject(..)) => {}
            Err(error) => return Err(error),
        }
        let (first, second) = (response.lags[(0, 1)], response.lags[(0, 2)]);
        if first.abs() < FORGOTTEN {
            (report.conventions.momentum_form, report.conventions.momentum) = (Some(MomentumForm::None), Some(0.0));
            if response.claims_momentum {
                let evidence = "there is a momentum setting or buffer, but the update ignores earlier gradients";
                report.add(Fault::new(Cause::GradientOrthogonalised, evidence.to_owned()));
            }
            return Ok(());
        }
        let beta = (response.lags[(0, STEPS - 2)] / first).abs().powf(1.0 / (STEPS - 3) as f64);
        let near = |a: f64, b: f64| (a / b - 1.0).abs() <= PRECISION;
        let form = match near(second / first, beta) {
            true if near(first, beta) => MomentumForm::HeavyBall,
            true if near(first, beta * beta / (1.0 + beta)) => MomentumForm::Nesterov,
            _ => MomentumForm::Other,
        };
        (report.conventions.momentum_form, report.conventions.momentum) = (Some(form), Some(beta));

        // Small sizes keep clear of gradient clipping.
        let uneven = self.response(|step| if step + 1 == STEPS { 1e-2 } else { 4e-2 }, None)?;
        let growth = uneven.lags[(0, 1)] / first;
        if growth < 2.0 {
            let evidence =
                format!("an earlier gradient that is 4 times as large counts {} times as much", number(growth));
            report.add(Fault::new(Cause::GradientOrthogonalised, evidence));
        }
        Ok(())
    }

    /// The response, unless it changes with the gradients' common scale, as it does when the buffer
    /// is normalised in place.
    fn steady_response(&mut self, report: &mut Report, storage: Option<Storage>) -> Probed<Option<Response>> {
        let (small, large) = (self.response(|_| 1e-2, storage)?, self.response(|_| 0.5, storage)?);
        let context = storage.map_or(String::new(), |storage| format!("with {storage} parameters, "));
        if let Some(change) = &small.change {
            report.add(Fault::new(Cause::ArgumentOverwritten, format!("{context}{change}")));
        }
        if relative_distance(small.lags.view(), large.lags.view()) > 4.0 * PRECISION {
            let (small, large) = (number(small.lags[(0, 1)]), number(large.lags[(0, 1)]));
            let evidence =
                format!("{context}the previous gradient weighs {small} if all have size 0.01, and {large} if 0.5");
            report.add(Fault::new(Cause::BufferOverwritten, evidence));
            return Ok(None);
        }
        // An update that ignores the newest gradient has no response to read.
        Ok(Some(large).filter(|response| response.lags[(0, 0)] == 1.0))
    }

    fn response(&mut self, size: impl Fn(usize) -> f64, storage: Option<Storage>) -> Probed<Response> {
        let along = |index: usize, size: f64| Matrix::from_fn(1, STEPS + 1, |_, j| if j == index { size } else { 0.0 });
        let gradients: Vec<_> = (0..STEPS).map(|step| along(step + 1, size(step))).collect();
        let plain = self.solo(&along(0, 1.0), &gradients.iter().collect::<Vec<_>>(), 0.1);
        let experiment =
            Experiment { reset: Some(plain.weights.clone()), storage: storage.unwrap_or(plain.storage), ..plain };
        let trace = self.run(&experiment)?;
        let last = trace.last(0);
        let remembers = |buffer: &Matrix| {
            buffer.shape() == last.shape() && buffer[(0, STEPS - 1)].abs() > FORGOTTEN * buffer.view().max_abs()
        };
        Ok(Response {
            lags: Matrix::from_fn(1, STEPS - 1, |_, lag| last[(0, STEPS - lag)] / last[(0, STEPS)]),
            claims_momentum: trace
                .declared_momentum
                .map_or_else(|| trace.buffers.iter().any(remembers), |beta| beta > 0.0),
            change: (trace.changed_gradient.as_ref())
                .and_then(|(before, after)| describe_change("the gradient", before.view(), after.view())),
        })
    }
}
