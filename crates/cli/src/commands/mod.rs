//! One file for each subcommand, with its `Args` and its `run`.

mod cases;
mod check;
mod momentum;
mod region;
mod solve;
mod step;
mod verify;

/// How a command ended that had valid input. Bad input is an `Err`, and exit code 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Exit code 0.
    Good,
    /// Exit code 1.
    CheckFailed,
}

impl Outcome {
    /// Good if the checks `passed`.
    pub fn from_passed(passed: bool) -> Self {
        if passed { Self::Good } else { Self::CheckFailed }
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the verification suite on both backends
    Verify(verify::Args),
    /// Find the steepest direction that is tangent to the sphere, with its certificate
    Solve(solve::Args),
    /// Take that step, normalise, and write the new weights
    Step(step::Args),
    /// Judge anyone's directions: tangent error, norm excess and shortfall
    Check(check::Args),
    /// Write inputs that reveal the faults of a solver, for `check`
    Cases(cases::Args),
    /// Analyse and simulate heavy-ball momentum on a quadratic
    Momentum(momentum::Args),
    /// Measure where heavy-ball momentum converges, and compare with the theory
    Region(region::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Self::Verify(args) => verify::run(args),
            Self::Solve(args) => solve::run(args),
            Self::Step(args) => step::run(args),
            Self::Check(args) => check::run(args),
            Self::Cases(args) => cases::run(args),
            Self::Momentum(args) => momentum::run(args),
            Self::Region(args) => region::run(args),
        }
    }
}
