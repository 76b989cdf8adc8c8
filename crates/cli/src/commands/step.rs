//! `sphere step`: solve, update, normalise, and write the checkpoint again.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;
use spectral_sphere::{Radius, Sphere, Step, check_learning_rate};
use spectral_sphere_io::{Float, Tensor, TensorWriter};

use super::Outcome;
use crate::arguments::SolverArgs;
use crate::inputs::{InputArgs, Skipped, is_same_file};
use crate::output::{self, Certificate, number};

const EXAMPLES: &str = "Example:
  sphere step --weights model.safetensors --gradient gradients.safetensors --lr 0.02 --radius keep --out new.safetensors";

/// A norm this close to 1 is about 1 in any type: it covers text rounded to four digits.
const ABOUT_ONE: f64 = 1e-3;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// The learning rate, relative to the norm of the weights
    #[arg(long, value_name = "η", allow_hyphen_values = true)]
    lr: f64,
    /// The new norm: a number, `keep` for the old one, or `mup` for √(rows/columns) [default: 1, if
    /// the norm is about 1 already]
    #[arg(long, value_name = "RADIUS", allow_hyphen_values = true)]
    radius: Option<Radius>,
    /// Where the new weights go, in their stored type: .safetensors or .npy. It can be the input
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Serialize)]
struct Stepped {
    #[serde(flatten)]
    certificate: Certificate,
    old_norm: f64,
    new_norm: f64,
    drift: f64,
}

#[derive(Serialize)]
struct Report<'a> {
    results: &'a [Stepped],
    skipped: &'a [Skipped],
    written: bool,
}

pub fn run(args: Args) -> Result<Outcome> {
    let choices = args.solver.choices()?;
    check_learning_rate(args.lr)?;
    let InputArgs { weights, gradient, .. } = &args.inputs;
    ensure!(
        !is_same_file(&args.out, gradient) || is_same_file(weights, gradient),
        "{}: the new weights would replace the gradient",
        args.out.display()
    );
    let inputs = args.inputs.open(&[])?;

    let checkpoint = inputs.weights();
    let stepped: HashSet<_> = inputs.paired().map(Tensor::name).collect();
    let mut copied = checkpoint.tensors();
    copied.retain(|tensor| !stepped.contains(tensor.name()));
    let updated = inputs.paired().map(|tensor| Tensor::new(tensor.name(), tensor.shape().to_vec(), tensor.float()));
    let tensors = updated.chain(copied.iter().map(|&tensor| tensor.clone())).collect();
    let writer = TensorWriter::create(&args.out, tensors, checkpoint.metadata())?;

    let results = inputs.map(choices.threads, |problem| {
        let (weights, gradient) = (problem.matrices[0].view(), problem.matrices[1].view());
        let options = problem.options(&choices)?;
        let start = Instant::now();
        let Step { weights, solution, old_norm, radius, drift, .. } =
            args.solver.backend.solver().step(weights, gradient, args.lr, args.radius.unwrap_or_default(), &options)?;
        let seconds = start.elapsed().as_secs_f64();
        if args.radius.is_none() {
            check_about_one(old_norm, problem.tensor.float(), options.sphere)?;
        }
        writer.write(problem.tensor.name(), problem.index, weights.view())?;
        let certificate = Certificate::new(problem.name, solution, seconds, false);
        Ok(Stepped { certificate, old_norm, new_norm: radius, drift })
    })?;

    let uncertified = results.iter().filter(|result| !result.certificate.status.is_certified()).count();
    if uncertified == 0 {
        copied.iter().try_for_each(|tensor| writer.copy(checkpoint, tensor))?;
        writer.finish()?;
    }

    if args.json {
        output::print_json(&Report { results: &results, skipped: &inputs.skipped, written: uncertified == 0 })?;
    } else {
        let mut table = Certificate::table(["old norm", "new norm"]);
        for result in &results {
            table.row(result.certificate.row([result.old_norm, result.new_norm].map(number)));
        }
        output::print(table)?;
        output::print_skipped(&inputs.skipped)?;
    }
    if uncertified > 0 {
        let (out, count) = (args.out.display(), results.len());
        output::note(format_args!("{out} was not written: {uncertified} of {count} directions are not certified"));
    }
    Ok(Outcome::from_passed(uncertified == 0))
}

/// Refuses to rescale weights by surprise. Rounding to `float` moves a norm by about its ε, which
/// is allowed for, so that the output of one step can be the input of the next.
fn check_about_one(norm: f64, float: Float, sphere: Sphere) -> Result<()> {
    ensure!(
        (norm - 1.0).abs() <= ABOUT_ONE + 2.0 * float.epsilon(),
        "its {sphere} norm is {}, not 1, so the step would rescale it; choose --radius keep, --radius 1, \
         --radius mup or another number",
        number(norm)
    );
    Ok(())
}
