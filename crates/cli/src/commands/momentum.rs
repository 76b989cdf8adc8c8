//! `sphere momentum`: heavy ball on `f = ½Σλᵢwᵢ²`, in theory and simulated.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde::Serialize;
use spectral_sphere::momentum::{HeavyBall, Root, RunStatus};

use super::Outcome;
use crate::arguments::word;
use crate::backend::Backend;
use crate::output::{self, Table, number};
use crate::plot::{self, PlotFile};
use crate::simulation::{Experiment, Motion};

const EXAMPLES: &str = "Examples:
  sphere momentum --curvatures 0.2,2,5
  sphere momentum --curvatures 0.2 --alpha 1 --beta critical,0,0.4,0.8 --plot betas.svg";

/// The most positions that are recorded in all: 80 MB.
const MOST_POSITIONS: usize = 10_000_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The eigenvalues λ of the quadratic, with commas between them
    #[arg(long, required = true, value_name = "λ,…", value_delimiter = ',', allow_hyphen_values = true, value_parser = trimmed::<f64>)]
    curvatures: Vec<f64>,
    /// The step size [default: the best one]
    #[arg(long, value_name = "α", allow_hyphen_values = true)]
    alpha: Option<f64>,
    /// The momentum, or `critical`; several are compared [default: the best one]
    #[arg(long, value_name = "β,…", value_delimiter = ',', allow_hyphen_values = true, value_parser = trimmed::<Beta>)]
    beta: Vec<Beta>,
    /// How many steps to simulate, from rest at w = 1
    #[arg(long, value_name = "N", default_value_t = 25, allow_hyphen_values = true)]
    steps: usize,
    /// The implementation that simulates
    #[arg(long, default_value_t, value_parser = word(Backend::ALL, Backend::name))]
    backend: Backend,
    /// Draw the trajectories and the loss
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

fn trimmed<T: FromStr>(text: &str) -> Result<T, T::Err> {
    text.trim().parse()
}

/// A number, or `None` for `critical`, which is the best for a given α.
#[derive(Clone, Copy)]
struct Beta(Option<f64>);

impl FromStr for Beta {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "critical" => Ok(Self(None)),
            _ => word.parse().map(|beta| Self(Some(beta))).map_err(|_| "expected a number or `critical`"),
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    first: &'a Experiment,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    compared: &'a [Experiment],
}

pub fn run(args: Args) -> Result<Outcome> {
    let betas = if args.beta.is_empty() { &[Beta(None)] } else { &args.beta[..] };
    let most = MOST_POSITIONS / (betas.len() * args.curvatures.len());
    ensure!(args.steps <= most, "--steps can be at most {most} for this many curvatures and values of β");
    let lines = plot::momentum::MOST_LINES;
    ensure!(args.plot.is_none() || betas.len() <= lines, "a plot can compare at most {lines} values of β");
    let file = args.plot.as_deref().map(PlotFile::create).transpose()?;

    let experiment = |&Beta(beta)| {
        let pair = HeavyBall::completed(args.alpha, beta, &args.curvatures)?;
        Experiment::run(args.backend.dynamics(), pair, &args.curvatures, args.steps)
    };
    let experiments = betas.iter().map(experiment).collect::<Result<Vec<_>>>()?;
    if let Some(file) = file {
        file.save(&plot::momentum::figure(&experiments))?;
    }
    if args.json {
        output::print_json(&Report { first: &experiments[0], compared: &experiments[1..] })?;
    } else {
        output::print(experiments.iter().map(describe).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(Outcome::Good)
}

fn describe(experiment: &Experiment) -> String {
    let verdict = if experiment.converges { "converges" } else { "does not converge" };
    // Six digits can round to 1, which would contradict the verdict.
    let [beta, rate] = [experiment.beta, experiment.rate]
        .map(|value| Some(number(value)).filter(|text| text != "1").unwrap_or_else(|| value.to_string()));
    let mut table = Table::new(&["curvature", "regime"], &["αλ", "discriminant", "roots", "rate", "critical β"]);
    for Motion { mode, .. } in &experiment.modes {
        let roots = match mode.roots {
            [Root { re: larger, im: 0.0 }, smaller] => format!("{}, {}", number(larger), number(smaller.re)),
            [Root { re, im }, _] => format!("{} ± {}i", number(re), number(im)),
        };
        table.row([
            number(mode.curvature),
            mode.regime.to_string(),
            number(experiment.alpha * mode.curvature),
            number(mode.discriminant),
            roots,
            number(mode.rate),
            mode.critical_beta.map_or_else(|| "none".to_owned(), number),
        ]);
    }
    let taken = experiment.losses.len() - 1;
    format!(
        "α = {}, β = {beta}: {verdict}, rate {rate}\n{table}\nloss: {} at the start, {} after {taken} steps{}",
        number(experiment.alpha),
        number(experiment.losses[0]),
        number(experiment.losses[taken]),
        if experiment.status == RunStatus::Diverged { ", where the run left the range of floats" } else { "" },
    )
}
