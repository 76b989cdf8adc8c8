//! `sphere region`: simulates heavy ball over a grid of `(αλ, β)`, and compares with the theory.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use serde::Serialize;
use spectral_sphere::momentum::{HeavyBall, sweep};

use super::Outcome;
use crate::arguments::{ThreadArgs, word};
use crate::backend::Backend;
use crate::output::{self, residual};
use crate::plot::region::Axes;
use crate::plot::{self, PlotFile};
use crate::simulation::Grid;

const EXAMPLES: &str = "Examples:
  sphere region --plot region.svg
  sphere region --axes article --plot triangle.svg";

/// A measured rate's logarithm is off by `ln(c)/(steps/2)`, where `c` is how far the size of the
/// state swings about its trend. This over `steps` allows for `c` up to e¹⁰.
const MEASUREMENT_ERROR: f64 = 20.0;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Draw the measured rate under the theoretical boundary and the critical curve
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// The plot's coordinates: (αλ, β), or the momentum article's (β − αλ, β + αλ)
    #[arg(long, default_value = "parameters", requires = "plot", value_parser = word(Axes::ALL, Axes::name))]
    axes: Axes,
    /// Grid points along each axis
    #[arg(long, value_name = "N", default_value_t = 120, allow_hyphen_values = true, value_parser = value_parser!(u16).range(2..=1000))]
    resolution: u16,
    /// Steps to simulate at each point
    #[arg(long, value_name = "N", default_value_t = 1024, allow_hyphen_values = true, value_parser = value_parser!(u32).range(64..=100_000))]
    steps: u32,
    /// The implementation that simulates
    #[arg(long, default_value_t, value_parser = word(Backend::ALL, Backend::name))]
    backend: Backend,
    #[command(flatten)]
    threads: ThreadArgs,
    /// Print JSON, with every measured rate
    #[arg(long)]
    json: bool,
}

/// How many runs converge exactly when the theory says so.
#[derive(Default, Serialize)]
struct Tally {
    agree: usize,
    disagree: usize,
    /// Too near an edge for a run of this length to tell.
    undecided: usize,
    largest_rate_error: f64,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    tally: &'a Tally,
    #[serde(flatten)]
    grid: &'a Grid,
}

pub fn run(args: Args) -> Result<Outcome> {
    let file = args.plot.as_deref().map(PlotFile::create).transpose()?;
    // The region, `0 < αλ < 4` and `0 ≤ β < 1`, with a margin.
    let spaced = |from: f64, to: f64| -> Vec<f64> {
        (0..args.resolution).map(|at| from + (to - from) * f64::from(at) / f64::from(args.resolution - 1)).collect()
    };
    let (alpha_lambdas, betas) = (spaced(-0.25, 4.25), spaced(0.0, 1.1));
    let rates = sweep(args.backend.dynamics(), &alpha_lambdas, &betas, args.steps as usize, args.threads.threads()?)?;
    let grid = Grid { alpha_lambdas, betas, rates };
    let tally = Tally::of(&grid, MEASUREMENT_ERROR / f64::from(args.steps))?;

    if let Some(file) = file {
        file.save(&plot::region::figure(&grid, args.axes))?;
    }
    if args.json {
        output::print_json(&Report { tally: &tally, grid: &grid })?;
    } else {
        let Tally { agree, disagree, undecided, largest_rate_error } = tally;
        output::print(format_args!(
            "{} runs of {} steps, against 0 ≤ β < 1 and 0 < αλ < 2β + 2\n\
             {agree} agree, {disagree} disagree, {undecided} are too near an edge to tell\n\
             the measured rate is within {} of the predicted one",
            agree + disagree + undecided,
            args.steps,
            residual(largest_rate_error),
        ))?;
    }
    Ok(Outcome::from_passed(tally.disagree == 0))
}

impl Tally {
    /// A run is judged by its observed growth, unless that and the theory are both within `margin` of 1.
    fn of(grid: &Grid, margin: f64) -> Result<Self> {
        let mut tally = Self::default();
        for (row, &beta) in grid.betas.iter().enumerate() {
            for (column, &alpha_lambda) in grid.alpha_lambdas.iter().enumerate() {
                let (measured, mode) = (grid.rates[(row, column)], HeavyBall { alpha: 1.0, beta }.mode(alpha_lambda)?);
                tally.largest_rate_error = tally.largest_rate_error.max((measured - mode.rate).abs());
                if [measured, mode.rate].iter().all(|rate| (rate - 1.0).abs() <= margin) {
                    tally.undecided += 1;
                } else if (measured < 1.0) == mode.converges {
                    tally.agree += 1;
                } else {
                    tally.disagree += 1;
                }
            }
        }
        Ok(tally)
    }
}
