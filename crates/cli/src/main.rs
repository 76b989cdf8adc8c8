//! The `sphere` command.

mod arguments;
mod backend;
mod commands;
mod inputs;
mod output;
mod plot;
mod simulation;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{Command, Outcome};

/// It keeps freed matrices mapped, which spares the next solve their page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Solve, check and verify Muon on the spectral sphere.
#[derive(Parser)]
#[command(name = "sphere", version, after_help = "Exit codes: 0 good, 1 a check failed, 2 bad input or usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(Outcome::Good) => ExitCode::SUCCESS,
        Ok(Outcome::CheckFailed) => ExitCode::from(1),
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}
