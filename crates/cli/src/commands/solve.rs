//! `sphere solve`: the direction and its certificate for every pair of matrices.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde::Serialize;
use spectral_sphere::MethodName;
use spectral_sphere_io::{Float, Tensor, TensorWriter};

use super::Outcome;
use crate::arguments::SolverArgs;
use crate::inputs::{InputArgs, Inputs, Skipped, is_same_file};
use crate::output::{self, Certificate};
use crate::plot::{PlotFile, dual};

const EXAMPLES: &str = "Examples:
  sphere solve --weights model.safetensors --gradient gradients.safetensors --out directions.safetensors
  sphere solve --weights w.npy --gradient g.npy --method published --iterations 10 --trace --plot h.svg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// Write the directions as f64, under the same names: .safetensors or .npy
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Show every step of the published iteration
    #[arg(long)]
    trace: bool,
    /// Draw h(λ), with the answer and the path of the published iteration
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    solver: SolverArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    results: &'a [Certificate],
    skipped: &'a [Skipped],
}

pub fn run(args: Args) -> Result<Outcome> {
    let choices = args.solver.choices()?;
    ensure!(
        !args.trace || choices.method != MethodName::Certified,
        "--trace needs --method published or published-inverse"
    );
    let inputs = args.inputs.open(&[])?;
    let writer = writer(&args, &inputs)?;
    let plot = args.plot.as_deref().map(PlotFile::create).transpose()?;
    let (count, most) = (inputs.count(), dual::MOST_ROWS);
    ensure!(
        plot.is_none() || count <= most,
        "a plot has room for {most} matrices, not {count}; choose some with --only"
    );
    let solver = args.solver.backend.solver();

    let results = inputs.map(choices.threads, |problem| {
        let (weights, gradient) = (problem.matrices[0].view(), problem.matrices[1].view());
        let options = problem.options(&choices)?;
        let start = Instant::now();
        let solution = solver.solve(weights, gradient, &options)?;
        let seconds = start.elapsed().as_secs_f64();
        if let Some(writer) = &writer {
            writer.write(problem.tensor.name(), problem.index, solution.direction.view())?;
        }
        let row = plot.is_some().then(|| dual::row(&problem.name, solver, [weights, gradient], &options, &solution));
        Ok((Certificate::new(problem.name, solution, seconds, args.trace), row.transpose()?))
    })?;
    let (results, rows): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    if let Some(plot) = plot {
        plot.save(&dual::figure(rows.into_iter().flatten().collect()))?;
    }
    writer.map(TensorWriter::finish).transpose()?;

    if args.json {
        output::print_json(&Report { results: &results, skipped: &inputs.skipped })?;
    } else {
        let mut table = Certificate::table(["multiplier", "objective"]);
        for result in &results {
            result.print_trace()?;
            table.row(result.row(result.optimum()));
        }
        output::print(table)?;
        output::print_skipped(&inputs.skipped)?;
    }
    Ok(Outcome::from_passed(results.iter().all(|result| result.status.is_certified())))
}

fn writer(args: &Args, inputs: &Inputs) -> Result<Option<TensorWriter>> {
    let Some(out) = &args.out else { return Ok(None) };
    let (name, InputArgs { weights, gradient, .. }) = (out.display(), &args.inputs);
    ensure!(
        !is_same_file(out, weights),
        "{name}: directions would replace the weights; `sphere step` is what updates them"
    );
    ensure!(!is_same_file(out, gradient), "{name}: directions would replace the gradient");
    let directions = inputs.paired().map(|tensor| Tensor::new(tensor.name(), tensor.shape().to_vec(), Float::F64));
    Ok(Some(TensorWriter::create(out, directions.collect(), None)?))
}
