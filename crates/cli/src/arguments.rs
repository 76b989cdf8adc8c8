//! Options that several subcommands share.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spectral_sphere::{Accuracy, Choices, MethodName, Sphere, Threads, TieRule};

use crate::backend::Backend;

/// The parser of a `words!` enum, whose words `--help` then lists: `word(Sphere::ALL, Sphere::name)`.
pub fn word<T>(all: &'static [T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + std::str::FromStr<Err = spectral_sphere::Error> + 'static,
{
    PossibleValuesParser::new(all.iter().copied().map(name)).try_map(|word| word.parse::<T>())
}

#[derive(clap::Args)]
pub struct ThreadArgs {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    threads: Option<usize>,
}

impl ThreadArgs {
    pub fn threads(&self) -> Result<Threads> {
        Ok(self.threads.map_or(Ok(Threads::all()), Threads::new)?)
    }
}

/// How `solve` and `step` find the direction.
#[derive(clap::Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverArgs {
    /// The implementation
    #[arg(long, default_value_t, value_parser = word(Backend::ALL, Backend::name))]
    pub backend: Backend,
    /// `exact` certifies to about 1e-12, `fast` to about 1e-3
    #[arg(long, default_value_t, value_parser = word(Accuracy::ALL, Accuracy::name))]
    accuracy: Accuracy,
    /// The norm of the weights that is held fixed
    #[arg(long, default_value_t, value_parser = word(Sphere::ALL, Sphere::name))]
    sphere: Sphere,
    /// The tangent space when the top singular value is tied [default: symmetric]
    #[arg(long, value_name = "RULE", value_parser = word(TieRule::ALL, TieRule::name))]
    ties: Option<TieRule>,
    /// Singular values within this fraction of the largest are tied [default: 1e-5, and wider for
    /// f16 or bf16 weights whose values are all close]
    #[arg(long, value_name = "FRACTION", allow_hyphen_values = true)]
    tie_tolerance: Option<f64>,
    /// `published` is the iteration in the article's code, `published-inverse` its update with Q⁻¹
    #[arg(long, default_value_t, value_parser = word(MethodName::ALL, MethodName::name))]
    method: MethodName,
    /// The most steps of the published iteration [default: 100]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    iterations: Option<usize>,
    /// Heavy-ball momentum for the published iteration [default: 0]
    #[arg(long, value_name = "β", allow_hyphen_values = true)]
    beta: Option<f64>,
    /// The published iteration's first multiplier [default: −⟨G,Θ⟩]
    #[arg(long, value_name = "λ", allow_hyphen_values = true)]
    start: Option<f64>,
    #[command(flatten)]
    threads: ThreadArgs,
}

impl SolverArgs {
    /// The choices, checked before any file is read.
    pub fn choices(&self) -> Result<Choices> {
        let Self { accuracy, sphere, tie_tolerance, method, iterations, beta, start, .. } = *self;
        let (tie_rule, threads) = (self.ties, self.threads.threads()?);
        let choices = Choices {
            accuracy,
            sphere,
            tie_rule,
            tie_tolerance,
            tie_spread: None,
            method,
            iterations,
            beta,
            start,
            threads,
        };
        choices.options(0.0)?;
        Ok(choices)
    }
}
