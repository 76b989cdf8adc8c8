//! The results of simulating heavy ball, which the commands print and the plots draw.

use anyhow::{Result, ensure};
use serde::Serialize;
use spectral_sphere::Matrix;
use spectral_sphere::momentum::{Dynamics, HeavyBall, Mode, Quadratic, RunStatus, State};

/// One pair's analysis and run. These are the fields of the JSON output.
#[derive(Serialize)]
pub struct Experiment {
    pub alpha: f64,
    pub beta: f64,
    pub converges: bool,
    pub rate: f64,
    pub modes: Vec<Motion>,
    pub status: RunStatus,
    /// At the start and after each step, for as long as every mode is in range.
    pub losses: Vec<f64>,
}

#[derive(Serialize)]
pub struct Motion {
    #[serde(flatten)]
    pub mode: Mode,
    pub trajectory: Vec<f64>,
}

impl Experiment {
    /// Each mode runs on its own, so that one that diverges does not cut the others short.
    pub fn run(dynamics: &dyn Dynamics, pair: HeavyBall, curvatures: &[f64], steps: usize) -> Result<Self> {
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
}

/// Measured rates: one row for each β, one column for each `αλ`.
#[derive(Serialize)]
pub struct Grid {
    pub alpha_lambdas: Vec<f64>,
    pub betas: Vec<f64>,
    pub rates: Matrix,
}
