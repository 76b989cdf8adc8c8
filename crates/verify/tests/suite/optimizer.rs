//! The optimizer's stored state, and the faults that other optimizers have shipped.

use spectral_sphere::optimizer::{Form, Optimizer, Settings};
use spectral_sphere::{Error, Matrix, Options, Status};
use spectral_sphere_verify::inputs::Random;
use spectral_sphere_verify::{Property, Suite};

use crate::{backends, distance, matrix};

fn exact() -> Settings {
    Settings { options: Options::default(), ..Settings::default() }
}

#[test]
fn a_thousand_steps_into_a_tie_are_all_certified() {
    for backend in backends() {
        let suite = Suite { cases: 400, seed: 1, ..Suite::default() };
        let outcome = suite.check(Property::named("training").unwrap(), backend.subject);
        assert!(outcome.passed() && outcome.unjudged_cases() < outcome.cases, "{outcome}");
        assert_eq!(outcome.routes.values().sum::<u64>(), 1000 * outcome.cases);
    }
}

#[test]
fn a_version_1_state_still_loads_and_resumes() {
    let (weights, gradient) = (Matrix::diagonal(&[1.0, 0.5]), matrix(&[[0.0, 1.0], [0.0, 1.0]]));
    for backend in backends() {
        let mut optimizer = Optimizer::load(include_bytes!("data/optimizer-1.json").as_slice()).unwrap();
        let Settings { learning_rate, momentum, form, .. } = optimizer.settings;
        assert_eq!((optimizer.steps(), learning_rate, momentum, form), (7, 0.125, 0.5, Form::HeavyBall));
        // The gradient plus half the stored buffer is [[0, 1], [1, 2]], whose direction is known.
        let solutions = optimizer.step(backend.solver, &mut [weights.clone()], &[gradient.view()]).unwrap();
        assert!(distance(&solutions[0].direction, &matrix(&[[0.0, 0.5], [0.5, 0.75]])) < 1e-6);
    }
}

#[test]
fn a_later_or_damaged_state_is_refused() {
    let text = include_str!("data/optimizer-1.json");
    for damaged in [text.replace("\"version\": 1", "\"version\": 2"), text.replace("0.5,", "1.5,"), text[..90].into()] {
        assert!(Optimizer::load(damaged.as_bytes()).is_err());
    }
}

#[test]
fn a_gradient_of_the_wrong_shape_names_its_parameter_and_changes_nothing() {
    for backend in backends() {
        let mut random = Random::new(backend.oracle, 5);
        let (mut weights, gradient) = ([random.gaussian(4, 3), random.gaussian(4, 3)], random.gaussian(4, 3));
        let mut optimizer = Optimizer::new(exact());
        optimizer.step(backend.solver, &mut weights, &[gradient.view(); 2]).unwrap();
        let before = (optimizer.clone(), weights.clone());
        let error = optimizer.step(backend.solver, &mut weights, &[gradient.view(), gradient.view().transposed()]);
        assert!(matches!(error, Err(Error::Parameter { index: 1, .. })));
        assert!(optimizer.step(backend.solver, &mut weights[..1], &[gradient.view()]).is_err());
        assert_eq!((optimizer, weights), before);
    }
}

#[test]
fn a_zero_gradient_leaves_weights_on_the_sphere_where_they_are() {
    for backend in backends() {
        let (start, zero) = (Matrix::diagonal(&[1.0, 0.5]), Matrix::zeros(2, 2));
        let mut weights = [start.clone()];
        let solutions = Optimizer::new(exact()).step(backend.solver, &mut weights, &[zero.view()]).unwrap();
        assert_eq!(solutions[0].status, Status::Stationary);
        assert!(distance(&weights[0], &start) < 1e-15);
    }
}

#[test]
fn parameters_of_one_shape_each_get_their_solo_update() {
    for backend in backends() {
        let mut random = Random::new(backend.oracle, 6);
        let start = [(); 3].map(|()| random.gaussian(64, 32));
        let gradients = [1.0, 1e3, 1e-10].map(|scale| random.gaussian(64, 32).view().map(|entry| scale * entry));
        let mut joint = start.clone();
        Optimizer::default().step(backend.solver, &mut joint, &gradients.each_ref().map(Matrix::view)).unwrap();
        for ((weights, gradient), joint) in start.into_iter().zip(&gradients).zip(joint) {
            let mut solo = [weights];
            Optimizer::default().step(backend.solver, &mut solo, &[gradient.view()]).unwrap();
            assert_eq!(solo, [joint]);
        }
    }
}
