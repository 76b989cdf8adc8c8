//! `sphere cases`: the revealing inputs as files, for code in any language.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use spectral_sphere::{Matrix, Options, Threads};
use spectral_sphere_audit::{Case, Judge};
use spectral_sphere_faer::{Faer, FaerOracle};
use spectral_sphere_io::{Float, Tensor, TensorFile, TensorWriter};

use super::Outcome;
use crate::output::{self, plain};

const EXAMPLES: &str = "Example:
  sphere cases --out cases
  (run your solver on each pair of tensors, and save its directions under the same names)
  sphere check --weights cases/weights.safetensors --gradient cases/gradients.safetensors \\
      --direction mine.safetensors";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder for weights.safetensors and gradients.safetensors; it is created if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The seed of the random inputs
    #[arg(long, default_value_t = 0, allow_hyphen_values = true)]
    seed: u64,
}

pub fn run(args: Args) -> Result<Outcome> {
    let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(Threads::ONE), options: Options::default() };
    let cases = judge.cases(args.seed)?;
    let paths = ["weights.safetensors", "gradients.safetensors"].map(|name| args.out.join(name));
    // These are common names for a real checkpoint, which must not be lost.
    for path in paths.iter().filter(|path| path.exists()) {
        let is_case = |tensor: &&Tensor| cases.iter().any(|case| case.name == tensor.name());
        let is_ours = TensorFile::open(path).is_ok_and(|file| file.tensors().iter().all(is_case));
        ensure!(is_ours, "{} exists and does not hold cases; choose another folder", path.display());
    }
    fs::create_dir_all(&args.out).with_context(|| format!("cannot create the folder {}", args.out.display()))?;

    let parts: [fn(&Case) -> &Matrix; 2] = [|case| &case.weights, |case| &case.gradient];
    let mut writers = Vec::new();
    for (path, part) in paths.iter().zip(parts) {
        let tensor = |case: &Case| Tensor::new(&case.name, <[usize; 2]>::from(part(case).shape()).into(), Float::F64);
        let writer = TensorWriter::create(path, cases.iter().map(tensor).collect(), None)?;
        cases.iter().try_for_each(|case| writer.write(&case.name, 0, part(case).view()))?;
        writers.push(writer);
    }
    writers.into_iter().try_for_each(TensorWriter::finish)?;

    let [weights, gradients] = paths.map(|path| plain(&path.display().to_string()));
    output::print(format_args!("wrote {} cases to {weights} and {gradients}", cases.len()))?;
    Ok(Outcome::Good)
}
