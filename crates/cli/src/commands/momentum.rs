//! `sphere momentum`: heavy ball on `f = ½Σλᵢwᵢ²`, in theory and simulated.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use spectral_sphere::momentum::{Dynamics, HeavyBall, Mode, Quadratic, Root, RunStatus, State, critical_beta};

use super::Outcome;
use crate::arguments::word;
use crate::backend::Backend;
use crate::output::{self, Table, number};
use crate::plot::{self, PlotFile};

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

#[derive(Clone, Copy)]
enum Beta {
    Given(f64),
    /// The least β at which no mode has distinct real roots. It is the best for a given α.
    Critical,
}

impl FromStr for Beta {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "critical" => Ok(Self::Critical),
            _ => word.parse().map(Self::Given).map_err(|_| "expected a number or `critical`"),
        }
    }
}

/// One pair's analysis and run. These are the fields of the JSON output.
#[derive(Serialize)]
pub struct Experiment {
    pub alpha: f64,
    pub beta: f64,
    converges: bool,
    pub rate: f64,
    pub modes: Vec<Motion>,
    status: RunStatus,
    /// At the start and after each step, for as long as every mode is in range.
    pub losses: Vec<f64>,
}

#[derive(Serialize)]
pub struct Motion {
    #[serde(flatten)]
    pub mode: Mode,
    pub trajectory: Vec<f64>,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    first: &'a Experiment,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    compared: &'a [Experiment],
}

pub fn run(args: Args) -> Result<Outcome> {
    let betas = if args.beta.is_empty() { &[Beta::Critical] } else { &args.beta[..] };
    let most = MOST_POSITIONS / (betas.len() * args.curvatures.len());
    ensure!(args.steps <= most, "--steps can be at most {most} for this many curvatures and values of β");
    let lines = plot::momentum::MOST_LINES;
    ensure!(args.plot.is_none() || betas.len() <= lines, "a plot can compare at most {lines} values of β");
    let file = args.plot.as_deref().map(PlotFile::create).transpose()?;

    let experiment = |&beta| {
        Experiment::run(
            args.backend.dynamics(),
            pair(args.alpha, beta, &args.curvatures)?,
            &args.curvatures,
            args.steps,
        )
    };
    let experiments = betas.iter().map(experiment).collect::<Result<Vec<_>>>()?;
    if let Some(file) = file {
        file.save(&plot::momentum::figure(&experiments))?;
    }
    if args.json {
        output::print_json(&Report { first: &experiments[0], compared: &experiments[1..] })?;
    } else {
        output::print(experiments.iter().map(Experiment::describe).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(Outcome::Good)
}

/// What the user gave, completed by the best value for the rest.
fn pair(alpha: Option<f64>, beta: Beta, curvatures: &[f64]) -> Result<HeavyBall> {
    Ok(match (alpha, beta) {
        (Some(alpha), Beta::Given(beta)) => HeavyBall { alpha, beta },
        (None, Beta::Critical) => HeavyBall::optimal(curvatures)?,
        (Some(alpha), Beta::Critical) => {
            if curvatures.iter().any(|curvature| alpha * curvature < 0.0) {
                bail!("no β is critical where αλ is negative; give --beta a number");
            }
            HeavyBall {
                alpha,
                beta: curvatures.iter().map(|curvature| critical_beta(alpha * curvature)).fold(0.0, f64::max),
            }
        }
        // `α = 2(1 + β)/(λ₁ + λₙ)` gives the extreme curvatures opposite traces, at the optimum too.
        (None, Beta::Given(beta)) => {
            let optimal = HeavyBall::optimal(curvatures)?;
            HeavyBall { beta, ..optimal }.check()?;
            HeavyBall { alpha: optimal.alpha * (1.0 + beta) / (1.0 + optimal.beta), beta }
        }
    })
}

impl Experiment {
    /// Each mode runs on its own, so that one that diverges does not cut the others short.
    fn run(dynamics: &dyn Dynamics, pair: HeavyBall, curvatures: &[f64], steps: usize) -> Result<Self> {
        let analysis = pair.analyse(curvatures)?;
        let (mut modes, mut losses) = (Vec::new(), vec![0.0; steps + 1]);
        for mode in analysis.modes {
            let run = dynamics.run(&Quadratic::diagonal(&[mode.curvature])?, pair, &State::at_rest(&[1.0]), steps)?;
            losses = losses.iter().zip(&run.losses).map(|(a, b)| a + b).take_while(|loss| loss.is_finite()).collect();
            modes.push(Motion { mode, trajectory: run.positions.view().data().to_vec() });
        }
        ensure!(
            !losses.is_empty(),
            "the loss at the start is outside the range of 64-bit floats; rescale the curvatures"
        );
        let status = if losses.len() > steps { RunStatus::Finished } else { RunStatus::Diverged };
        Ok(Self {
            alpha: pair.alpha,
            beta: pair.beta,
            converges: analysis.converges,
            rate: analysis.rate,
            modes,
            status,
            losses,
        })
    }

    fn describe(&self) -> String {
        let verdict = if self.converges { "converges" } else { "does not converge" };
        // Six digits can round to 1, which would contradict the verdict.
        let [beta, rate] = [self.beta, self.rate]
            .map(|value| Some(number(value)).filter(|text| text != "1").unwrap_or_else(|| value.to_string()));
        let mut table = Table::new(&["curvature", "regime"], &["αλ", "discriminant", "roots", "rate", "critical β"]);
        for Motion { mode, .. } in &self.modes {
            let roots = match mode.roots {
                [Root { re: larger, im: 0.0 }, smaller] => format!("{}, {}", number(larger), number(smaller.re)),
                [Root { re, im }, _] => format!("{} ± {}i", number(re), number(im)),
            };
            table.row([
                number(mode.curvature),
                mode.regime.to_string(),
                number(self.alpha * mode.curvature),
                number(mode.discriminant),
                roots,
                number(mode.rate),
                mode.critical_beta.map_or_else(|| "none".to_owned(), number),
            ]);
        }
        let taken = self.losses.len() - 1;
        format!(
            "α = {}, β = {beta}: {verdict}, rate {rate}\n{table}\nloss: {} at the start, {} after {taken} steps{}",
            number(self.alpha),
            number(self.losses[0]),
            number(self.losses[taken]),
            if self.status == RunStatus::Diverged { ", where the run left the range of floats" } else { "" },
        )
    }
}
