//! The whole optimizer, over the subject.

use spectral_sphere::optimizer::{Form, Optimizer, Settings};
use spectral_sphere::{Matrix, Radius};

use super::Property;
use super::step::norm_on;
use super::trial::{Checked, Trial, judge_if, require};
use crate::algebra::{add, normalised, shorter, times};
use crate::inputs::{Alignment, Family, Problem, Size, Spectrum};
use crate::tolerance;

const SMALL: Family = Family { size: Size::Small, ..Family::UNIT };

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver(
        "optimizer",
        "each step is certified for the momentum buffer, heavy ball or Nesterov",
        SMALL,
        short,
    )
    .costing(4),
    Property::solver(
        "optimizer-state",
        "a bad gradient changes nothing, and saved state resumes bit for bit",
        SMALL,
        state,
    )
    .costing(4),
    Property::solver(
        "training",
        "over 1,000 steps into a tie, every step is certified and ‖W‖₂ stays at the radius",
        Family { multiplicities: &[1], spectra: &[Spectrum::Gaussian], alignments: &[Alignment::Random], ..SMALL },
        training,
    )
    .costing(100),
];

fn settings(problem: &Problem) -> Settings {
    Settings {
        learning_rate: 0.05,
        momentum: problem.pick(0, &[0.9, 0.5, 0.0]),
        form: problem.pick(1, Form::ALL),
        radius: Radius::Fixed(problem.pick(2, &[1.0, 2.5])),
        options: problem.settings(),
    }
}

/// The gradient of `½‖W − T‖²`. The target is far outside the ball, so the minimiser on the sphere
/// has a singular value at the radius for each large one of the target: training makes ties.
fn gradient(problem: &Problem, weights: &Matrix) -> Checked<Matrix> {
    Ok(add(weights, -8.0 * shorter(problem.shape()) as f64, &normalised(&problem.gradient)?))
}

/// Takes steps with a learning rate that falls by `decay` each time, keeping a buffer of its own.
/// Returns the largest multiplicity seen.
fn train(trial: &mut Trial<'_>, problem: &Problem, steps: usize, decay: f64) -> Checked<usize> {
    let mut optimizer = Optimizer::new(settings(problem));
    let Settings { momentum, form, radius, options, .. } = optimizer.settings;
    let (mut weights, mut buffer) = ([problem.weights.clone()], times(0.0, &problem.weights));
    let mut multiplicity = 1;
    for _ in 0..steps {
        let (before, gradient) = (weights[0].clone(), gradient(problem, &weights[0])?);
        buffer = add(&gradient, momentum, &buffer);
        let pull = if form == Form::Nesterov { add(&gradient, momentum, &buffer) } else { buffer.clone() };
        for solution in optimizer.step(trial.subject.solver, &mut weights, &[gradient.view()])? {
            multiplicity = multiplicity.max(solution.multiplicity);
            trial.certify(&problem.with(before.clone(), pull.clone()), solution)?;
        }
        let norm = norm_on(options.sphere, trial.algebra, &weights[0])? / radius.resolve(problem.shape(), 1.0);
        trial.measure("radius error", (norm - 1.0).abs(), tolerance::radius(options.accuracy));
        optimizer.settings.learning_rate *= decay;
    }
    Ok(multiplicity)
}

fn short(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    train(trial, problem, 5, 1.0).map(drop)
}

/// The learning rate ends at 1e-8, so the top values pass through the tie tolerance on the way.
fn training(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let multiplicity = train(trial, problem, 1000, 0.985)?;
    judge_if(multiplicity > 1, "training made no tie")
}

fn state(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let solver = trial.subject.solver;
    let advance = |optimizer: &mut Optimizer, weights: &mut [Matrix; 2]| -> Checked {
        let gradients = [gradient(problem, &weights[0])?, problem.gradient.clone()];
        optimizer.step(solver, weights, &gradients.each_ref().map(Matrix::view))?;
        Ok(())
    };
    let (mut optimizer, mut weights) = (Optimizer::new(settings(problem)), [(); 2].map(|()| problem.weights.clone()));
    advance(&mut optimizer, &mut weights)?;

    let (untouched, mut saved) = ((optimizer.clone(), weights.clone()), Vec::new());
    let mut bad = problem.gradient.clone();
    bad[(0, 0)] = problem.pick(0, &[f64::NAN, f64::INFINITY]);
    let refused = optimizer.step(solver, &mut weights, &[problem.gradient.view(), bad.view()]).is_err();
    require(refused && (&optimizer, &weights) == (&untouched.0, &untouched.1), || "a bad gradient left a mark".into())?;

    optimizer.save(&mut saved)?;
    let (mut resumed, mut copy) = (Optimizer::load(saved.as_slice())?, weights.clone());
    resumed.settings.options.threads = optimizer.settings.options.threads;
    for _ in 0..2 {
        advance(&mut optimizer, &mut weights)?;
        advance(&mut resumed, &mut copy)?;
    }
    require((resumed, copy) == (optimizer, weights), || "the resumed run differs from the original".into())
}
