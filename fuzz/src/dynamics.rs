//! Heavy ball: recipes around the convergence region, and raw bits.

use arbitrary::{Result, Unstructured};
use spectral_sphere::Matrix;
use spectral_sphere::momentum::{Dynamics, HeavyBall, Quadratic, State};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::inputs::{Case, Motion, MotionRecipe, Place, Side};

use super::judge::judge;

/// Runs follow the recurrence, the region and the rate, and the backends agree. Any bits at all
/// give finite numbers or a typed error.
pub fn momentum(bytes: &[u8]) -> bool {
    let input = &mut Unstructured::new(bytes);
    let mut run = || -> Result<_> {
        let property =
            *input.choose(&["momentum-region", "momentum-rate", "momentum-recurrence", "momentum-agreement"])?;
        let dimension = input.int_in_range(1..=4)?;
        let motion = if input.arbitrary()? { Some(recipe(input, dimension)?) } else { bits(input, dimension)? };
        Ok(motion.is_some_and(|motion| judge(&[property], &Case::Motion(motion))))
    };
    run().unwrap_or(false)
}

fn recipe(input: &mut Unstructured<'_>, dimension: usize) -> Result<Motion> {
    let (place, side) = (*input.choose(Place::ALL)?, *input.choose(Side::ALL)?);
    let recipe =
        MotionRecipe { dimension, place, side, exponent: input.arbitrary()?, seed: input.arbitrary::<u32>()?.into() };
    Ok(recipe.build(&NalgebraOracle).expect("every recipe builds"))
}

/// Checks what holds for any numbers, and returns a run for the properties if they are moderate.
fn bits(input: &mut Unstructured<'_>, dimension: usize) -> Result<Option<Motion>> {
    let numbers = (0..dimension + 2).map(|_| input.arbitrary().map(f64::from_bits)).collect::<Result<Vec<_>>>()?;
    let (pair, curvatures) = (HeavyBall { alpha: numbers[0], beta: numbers[1] }, &numbers[2..]);
    let analysis = pair.analyse(curvatures);
    if let Ok(analysis) = &analysis {
        assert!(analysis.rate.is_finite() && analysis.converges == (analysis.rate < 1.0), "{analysis:?}");
    }
    if let Ok(best) = HeavyBall::optimal(curvatures) {
        assert!(best.converges(curvatures.iter().copied().fold(0.0, f64::max)), "{best:?} for {curvatures:?}");
    }
    let Ok(quadratic) = Quadratic::diagonal(curvatures) else { return Ok(None) };
    let start = vec![1.0; dimension];
    for dynamics in [&Faer as &dyn Dynamics, &Nalgebra] {
        let at_rest = State::at_rest(&start);
        let decoupled = dynamics.run_decoupled(&quadratic, pair, &at_rest, 20).map(|decoupled| decoupled.run);
        for run in [dynamics.run(&quadratic, pair, &at_rest, 20), decoupled].into_iter().flatten() {
            let finite = run.positions.view().data().iter().chain(&run.losses).all(|number| number.is_finite());
            assert!(finite, "{run:?} for {numbers:?}");
        }
        assert!(dynamics.spectral_radius(&quadratic, pair).ok().is_none_or(f64::is_finite), "{numbers:?}");
    }
    // The allowances are for arithmetic that does not underflow or overflow within one step.
    let moderate =
        pair.alpha != 0.0 && numbers.iter().all(|number| *number == 0.0 || (1e-20..1e20).contains(&number.abs()));
    Ok((analysis.is_ok() && moderate).then(|| Motion {
        hessian: Matrix::diagonal(curvatures),
        curvatures: curvatures.to_vec(),
        linear: vec![0.0; dimension],
        start,
        pair,
    }))
}
