//! The audit of a whole optimizer, as a black box that runs [`Experiment`]s.

mod experiment;
mod later;
mod momentum;
mod parameters;
mod recover;
mod retraction;

use spectral_sphere::Result;

use self::experiment::{Bench, Interrupted, Probed};
pub use self::experiment::{Experiment, Runner, Storage, Tensor, Trace};
use crate::solver::{Examiner, Length};
use crate::{Case, Fault, Judge, Profile, Report};

impl Judge<'_> {
    /// Runs fresh copies of an optimizer through short experiments, and reports its conventions
    /// apart from its faults.
    ///
    /// Its direction is recovered from the weights after a step with `G` and one with `−G`, and is
    /// judged as in [`audit_solver`](Self::audit_solver), except that its length is a convention.
    ///
    /// ```
    /// use spectral_sphere::{Options, Threads};
    /// use spectral_sphere_audit::{Experiment, Judge, Kind, Profile, Trace};
    /// use spectral_sphere_faer::{Faer, FaerOracle};
    ///
    /// // Gradient descent.
    /// let mut runner = |experiment: &Experiment| {
    ///     let mut trace = Trace::default();
    ///     let mut weights = experiment.weights.clone();
    ///     for (step, gradients) in experiment.gradients.iter().enumerate() {
    ///         if let Some(reset) = experiment.reset.as_ref().filter(|_| step > 0) {
    ///             weights.clone_from(reset);
    ///         }
    ///         for (weights, gradient) in weights.iter_mut().zip(gradients) {
    ///             let update = |w: f64, g: f64| w - experiment.learning_rate * g;
    ///             weights.matrix = weights.matrix.view().zip_with(gradient.matrix.view(), update);
    ///         }
    ///         trace.weights.push(weights.iter().map(|tensor| tensor.matrix.clone()).collect());
    ///     }
    ///     Ok(trace)
    /// };
    /// let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(Threads::ONE), options: Options::default() };
    /// let report = judge.audit_optimizer(Profile::Bf16, 0, &mut runner)?;
    /// assert!(report.faults.iter().any(|fault| fault.kind == Kind::NotOrthogonalised));
    /// assert!(report.faults.iter().any(|fault| fault.kind == Kind::NoRetraction));
    /// # Ok::<(), spectral_sphere::Error>(())
    /// ```
    pub fn audit_optimizer(&self, profile: Profile, seed: u64, runner: &mut Runner<'_>) -> Result<Report> {
        let judge = self.for_audit();
        let mut report = Report::new(profile, seed);
        let mut bench = Bench::new(judge, profile, seed, runner);
        bench.calibrate()?;
        let mut call = |case: &Case| bench.reply(case);
        Examiner { judge, profile, length: Length::Free, call: &mut call }.audit(&mut report)?;

        type Probe<'a, 'b> = fn(&mut Bench<'a, 'b>, &mut Report) -> Probed;
        let probes: [(&str, Probe<'_, '_>); 7] = [
            ("retraction", Bench::probe_retraction),
            ("update scale", Bench::probe_update_scale),
            ("momentum", Bench::probe_momentum),
            ("step after a zero gradient", Bench::probe_zero_gradient),
            ("three parameters", Bench::probe_mixing),
            ("convolution", Bench::probe_convolution),
            ("later step", Bench::probe_later_step),
        ];
        for (name, probe) in probes {
            match probe(&mut bench, &mut report) {
                Ok(()) => {}
                Err(Interrupted::Subject(cause, evidence)) => {
                    report.add(Fault::new(cause, format!("{name}: {evidence}")))
                }
                Err(Interrupted::Judge(error)) => return Err(error),
            }
        }
        Ok(report)
    }
}
