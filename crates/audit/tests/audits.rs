//! Both audits, from Rust. The Python package's tests plant the full list of faults.

use spectral_sphere::optimizer::{Form, Optimizer, Settings};
use spectral_sphere::{Matrix, Options, Radius, Solver, Threads};
use spectral_sphere_audit::{Cause, Experiment, Judge, MomentumForm, Profile, Report, Retraction, Tensor, Trace};
use spectral_sphere_faer::{Faer, FaerOracle};

fn audit_solver(profile: Profile, seed: u64, solver: impl Fn(&mut Matrix, &mut Matrix) -> Matrix) -> Report {
    let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(Threads::ONE), options: Options::default() };
    judge.audit_solver(profile, seed, &mut |weights, gradient| Ok(solver(weights, gradient))).unwrap()
}

fn exact(weights: &mut Matrix, gradient: &mut Matrix) -> Matrix {
    Faer.solve(weights.view(), gradient.view(), &Options::default()).unwrap().direction
}

fn causes(report: &Report) -> Vec<Cause> {
    report.faults.iter().map(|fault| fault.cause).collect()
}

fn run(settings: Settings, experiment: &Experiment) -> Result<Trace, String> {
    let matrices = |tensors: &[Tensor]| tensors.iter().map(|tensor| tensor.matrix.clone()).collect::<Vec<_>>();
    let mut optimizer = Optimizer::new(Settings { learning_rate: experiment.learning_rate, ..settings });
    let (mut weights, mut trace) = (matrices(&experiment.weights), Trace::default());
    for gradients in &experiment.gradients {
        let gradients: Vec<_> = gradients.iter().map(|tensor| tensor.matrix.view()).collect();
        optimizer.step(&Faer, &mut weights, &gradients).map_err(|error| error.to_string())?;
        trace.weights.push(weights.clone());
        weights = experiment.reset.as_deref().map_or(weights, matrices);
    }
    Ok(trace)
}

#[test]
fn our_solver_passes_the_tightest_profile() {
    for seed in 0..20 {
        let report = audit_solver(Profile::Exact, seed, exact);
        assert!(report.passed, "{report}");
    }
}

#[test]
fn a_fault_is_named_once_and_shrunk() {
    let report = audit_solver(Profile::Bf16, 0, |_, gradient| Faer.msign(gradient.view(), Threads::ONE).unwrap());
    assert_eq!(causes(&report), [Cause::NoMultiplier]);
    assert_eq!(report.faults[0].case.as_ref().unwrap().weights.shape(), (2, 2));
}

#[test]
fn a_reply_of_any_size_is_a_finding_and_not_an_error() {
    for factor in [0.0, 1e-320, 1e300, f64::MAX, f64::INFINITY] {
        let report = audit_solver(Profile::Coarse, 0, |weights, _| weights.view().map(|entry| factor * entry.signum()));
        assert!(!report.passed, "{factor}");
    }
}

#[test]
fn our_optimizer_passes_and_its_settings_are_read_back() {
    let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(Threads::ONE), options: Options::default() };
    for (form, seen) in [(Form::HeavyBall, MomentumForm::HeavyBall), (Form::Nesterov, MomentumForm::Nesterov)] {
        let settings = Settings { form, momentum: 0.8, radius: Radius::Mup, ..Settings::default() };
        let report = judge.audit_optimizer(Profile::Fast, 0, &mut |experiment| run(settings, experiment)).unwrap();
        assert!(report.passed, "{report}");
        let conventions = report.conventions;
        assert_eq!((conventions.retraction, conventions.momentum_form), (Some(Retraction::After), Some(seen)));
        assert!((conventions.momentum.unwrap() - 0.8).abs() < 1e-6);
        assert_eq!(conventions.radius.unwrap().to_string(), "1.00 × √(rows/columns)");
    }
}
