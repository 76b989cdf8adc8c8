//! Problems on the sphere: recipes from the catalogue, small grids of integers, and raw bits.

use arbitrary::{Result, Unstructured};
use spectral_sphere::{Accuracy, Error, Input, Matrix, Options, Solver, Sphere, TieRule, Ties};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::inputs::{Alignment, Basis, Case, Gap, Problem, Recipe, Scale, Spectrum, Tie};

use super::judge::judge;

/// Both backends pass the certificate and agree, on either sphere; bad input is a typed error.
pub fn solve(bytes: &[u8]) -> bool {
    let input = &mut Unstructured::new(bytes);
    let mut problem = || -> Result<_> {
        let sphere = *input.choose(&[Sphere::Spectral, Sphere::Spectral, Sphere::Frobenius])?;
        let options = Options { accuracy: *input.choose(Accuracy::ALL)?, sphere, ..Options::default() };
        let (stepped, shape) = (input.ratio(1, 4)?, (input.int_in_range(1..=6)?, input.int_in_range(1..=6)?));
        let problem = match input.int_in_range(0..=2)? {
            0 => recipe(input, shape, 1, options)?,
            1 => Problem::new(grid(input, shape)?, grid(input, shape)?, options),
            _ => Problem::new(bits(input, shape)?, bits(input, shape)?, options),
        };
        Ok((if stepped { "radius" } else { "agreement" }, problem))
    };
    problem().is_ok_and(|(property, problem)| check(property, problem))
}

/// The same at ties, under both rules and any tie tolerance.
pub fn tied(bytes: &[u8]) -> bool {
    let input = &mut Unstructured::new(bytes);
    let mut problem = || -> Result<_> {
        let (rule, tolerance) = (*input.choose(TieRule::ALL)?, *input.choose(&[1e-5, 1e-5, 1e-9, 1e-2, 0.5, 0.0])?);
        let ties = Ties { rule, tolerance, ..Ties::default() };
        let options = Options { accuracy: *input.choose(Accuracy::ALL)?, ties, ..Options::default() };
        let shape = (input.int_in_range(2..=6)?, input.int_in_range(2..=6)?);
        let multiplicity = input.int_in_range(2..=shape.0.min(shape.1))?;
        let kind = input.int_in_range(0..=2)?;
        let mut problem = recipe(input, shape, multiplicity, options)?;
        match kind {
            0 => {}
            1 => problem.gradient = grid(input, shape)?,
            _ => problem.gradient = bits(input, shape)?,
        }
        // Under the diagonal rule the backends can be compared only in a basis that is given.
        Ok((if rule == TieRule::Diagonal { "agreement-diagonal" } else { "agreement-tied" }, problem))
    };
    problem().is_ok_and(|(property, problem)| check(property, problem))
}

fn check(property: &str, problem: Problem) -> bool {
    let (weights, gradient) = (problem.weights.view(), problem.gradient.view());
    let finite = weights.check_finite(Input::Weights).and(gradient.check_finite(Input::Gradient)).is_ok();
    if finite && weights.max_abs() > 0.0 {
        return judge(&[property], &Case::Problem(problem.into()));
    }
    for solver in [&Faer as &dyn Solver, &Nalgebra] {
        let result = solver.solve(weights, gradient, &problem.options);
        assert!(matches!(result, Err(Error::NonFinite { .. } | Error::Zero(_))), "{result:?} for {problem:?}");
    }
    false
}

fn recipe(
    input: &mut Unstructured<'_>,
    shape: (usize, usize),
    multiplicity: usize,
    options: Options,
) -> Result<Problem> {
    let recipe = Recipe {
        shape,
        multiplicity,
        tie: *input.choose(Tie::ALL)?,
        gap: *input.choose(Gap::ALL)?,
        basis: *input.choose(Basis::ALL)?,
        spectrum: *input.choose(Spectrum::ALL)?,
        alignment: *input.choose(Alignment::ALL)?,
        planting: None,
        level: input.int_in_range(1..=16)?,
        scales: (*input.choose(Scale::ALL)?, *input.choose(Scale::ALL)?),
        accuracy: options.accuracy,
        sphere: options.sphere,
        seed: input.arbitrary::<u32>()?.into(),
    };
    let problem = recipe.build(&NalgebraOracle).expect("every recipe builds");
    let ties = Ties { spread: problem.options.ties.spread, ..options.ties };
    Ok(Problem { options: Options { ties, ..options }, ..problem })
}

/// One byte for each entry: an integer from −3 to 4, alone or times a small power of two. Exact
/// ties, zeros and losses of rank are then a mutation away, and so are their near misses.
fn grid(input: &mut Unstructured<'_>, shape: (usize, usize)) -> Result<Matrix> {
    entries(shape, || {
        let byte: u8 = input.arbitrary()?;
        let whole = f64::from(byte % 8) - if byte % 8 > 4 { 8.0 } else { 0.0 };
        Ok(whole * 2f64.powi(-4 * i32::from((byte / 8).saturating_sub(16))))
    })
}

fn bits(input: &mut Unstructured<'_>, shape: (usize, usize)) -> Result<Matrix> {
    entries(shape, || input.arbitrary().map(f64::from_bits))
}

fn entries((rows, columns): (usize, usize), mut entry: impl FnMut() -> Result<f64>) -> Result<Matrix> {
    let entries = (0..rows * columns).map(|_| entry()).collect::<Result<Vec<_>>>()?;
    Ok(Matrix::from_fn(rows, columns, |i, j| entries[i * columns + j]))
}
