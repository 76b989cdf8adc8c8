//! A warm optimizer step, and momentum sweeps.

use criterion::Criterion;
use spectral_sphere::Oracle;
use spectral_sphere::momentum::{Dynamics, HeavyBall, sweep};
use spectral_sphere::optimizer::{Advanced, Form, Parameter, Settings, advance};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::Nalgebra;

use crate::inputs::{ORACLE, Problem, SOLVERS, Spectrum, bench, shapes};

pub fn add(criterion: &mut Criterion) {
    // With heavy ball the new buffer is what was solved for, so the step can be certified.
    let settings = Settings { form: Form::HeavyBall, ..Settings::default() };
    for solver in SOLVERS {
        let step = |parameter: Parameter<'_>| advance(solver, &[parameter], &settings).unwrap().remove(0);
        for shape in shapes(solver) {
            let make = || {
                let Problem { weights, gradient } = Problem::new(shape, Spectrum::PowerLaw, 0);
                let first = step(Parameter {
                    weights: weights.view(),
                    gradient: gradient.view(),
                    buffer: None,
                    top: None,
                    radius: None,
                });
                (first, Spectrum::PowerLaw.matrix(shape, 2))
            };
            bench(
                criterion,
                [&"warm_step", &solver.name(), &shape],
                make,
                |(Advanced { step: last, buffer }, gradient)| {
                    step(Parameter {
                        weights: last.weights.view(),
                        gradient: gradient.view(),
                        buffer: Some(buffer.view()),
                        top: last.top.as_ref(),
                        radius: None,
                    })
                },
                |(first, _), Advanced { step, buffer }| {
                    Problem { weights: first.step.weights.clone(), gradient: buffer }
                        .verify(&settings.options, &step.solution);
                    assert!((ORACLE.singular_values(step.weights.view()).unwrap()[0] - 1.0).abs() < 1e-6);
                },
            );
        }
    }

    const SIDE: usize = 32;
    let axis = |end: f64| (0..SIDE).map(|i| end * (i as f64 + 0.5) / SIDE as f64).collect::<Vec<_>>();
    let backends: [(&str, &dyn Dynamics); 2] = [("faer", &Faer), ("nalgebra", &Nalgebra)];
    for (name, dynamics) in backends {
        for threads in crate::scaling::thread_counts() {
            bench(
                criterion,
                [&"momentum_sweep", &name, &threads.count()],
                || (axis(4.5), axis(1.1)),
                |(alpha_lambdas, betas)| sweep(dynamics, alpha_lambdas, betas, 512, threads).unwrap(),
                |(alpha_lambdas, betas), rates| {
                    for (row, &beta) in betas.iter().enumerate() {
                        for (column, &alpha) in alpha_lambdas.iter().enumerate() {
                            let predicted = HeavyBall { alpha, beta }.mode(1.0).unwrap().rate;
                            assert!((rates[(row, column)] / predicted - 1.0).abs() < 0.02, "at {alpha}, {beta}");
                        }
                    }
                },
            );
        }
    }
}
