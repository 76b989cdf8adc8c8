//! `sphere check`: the verdict on anyone's directions.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use spectral_sphere::{Choices, Input, Sphere};
use spectral_sphere_audit::{Check, Judge, Profile, Verdict};
use spectral_sphere_faer::{Faer, FaerOracle};

use super::Outcome;
use crate::arguments::{ThreadArgs, word};
use crate::inputs::{InputArgs, Skipped};
use crate::output::{self, Table, plain, residual, shape};

const EXAMPLES: &str = "Examples:
  sphere check --weights w.npy --gradient g.npy --direction phi.npy
  sphere check --weights cases/weights.safetensors --gradient cases/gradients.safetensors \\
      --direction mine.safetensors --profile coarse

A verdict is `undecided` when a figure is over its limit by no more than the input can cost a correct
implementation. Only `fail` gives exit code 1.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    inputs: InputArgs,
    /// The direction Φ to judge: the one to subtract from the weights, with spectral norm 1
    #[arg(long, value_name = "FILE")]
    direction: PathBuf,
    /// The accuracy that the direction claims, which sets the verdict and the exit code
    #[arg(long, default_value_t, value_parser = word(Profile::ALL, Profile::name))]
    profile: Profile,
    /// The norm of the weights that is held fixed
    #[arg(long, default_value_t, value_parser = word(Sphere::ALL, Sphere::name))]
    sphere: Sphere,
    /// Singular values within this fraction of the largest are tied [default: as for `solve`]
    #[arg(long, value_name = "FRACTION", allow_hyphen_values = true)]
    tie_tolerance: Option<f64>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    profile: Profile,
    results: &'a [Judged],
    skipped: &'a [Skipped],
}

#[derive(Serialize)]
struct Judged {
    name: String,
    verdict: Verdict,
    reasons: Vec<String>,
    #[serde(flatten)]
    check: Check,
}

pub fn run(args: Args) -> Result<Outcome> {
    let threads = args.threads.threads()?;
    let choices = Choices { sphere: args.sphere, tie_tolerance: args.tie_tolerance, threads, ..Choices::default() };
    choices.options(0.0)?;
    let inputs = args.inputs.open(&[(Input::Direction, &args.direction)])?;

    let results = inputs.map(threads, |problem| {
        let options = problem.options(&choices)?;
        let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(problem.threads), options };
        let [weights, gradient, direction] = [0, 1, 2].map(|file| problem.matrices[file].view());
        let check = judge.check(weights, gradient, direction)?;
        let ruling = check.ruling(args.profile);
        Ok(Judged { name: problem.name, verdict: ruling.verdict, reasons: ruling.reasons.clone(), check })
    })?;

    if args.json {
        output::print_json(&Report { profile: args.profile, results: &results, skipped: &inputs.skipped })?;
    } else {
        print(&results, args.profile)?;
        output::print_skipped(&inputs.skipped)?;
    }
    Ok(Outcome::from_passed(results.iter().all(|result| result.verdict != Verdict::Fail)))
}

fn print(results: &[Judged], profile: Profile) -> Result<()> {
    let mut table = Table::new(
        &["tensor", "shape", "verdict", "profiles passed"],
        &["tangent", "excess", "shortfall", "Muon tangent", "Muon shortfall"],
    );
    for Judged { name, verdict, check, .. } in results {
        let passed: Vec<_> = check.profiles_passed.iter().map(|profile| profile.name()).collect();
        let passed = if passed.is_empty() { "none".to_owned() } else { passed.join(" ") };
        let (own, muon) = (check.figures, check.muon);
        let figures = [own.tangent_error, own.norm_excess, own.shortfall, muon.tangent_error, muon.shortfall];
        let words = [name.clone(), shape(check.shape), verdict.to_string(), passed];
        table.row(words.into_iter().chain(figures.map(residual)));
    }
    output::print(table)?;
    for Judged { name, reasons, .. } in results {
        reasons.iter().try_for_each(|reason| output::print(format_args!("{}: {reason}", plain(name))))?;
    }
    let count = |verdict| results.iter().filter(|result| result.verdict == verdict).count();
    let [pass, undecided, fail] = [Verdict::Pass, Verdict::Undecided, Verdict::Fail].map(count);
    output::print(format_args!("profile {profile}: {pass} passed, {undecided} undecided, {fail} failed"))
}
