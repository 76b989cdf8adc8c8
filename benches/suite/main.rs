//! `cargo bench`. Every benchmark verifies its answer before it is timed; see docs/performance.md.

mod inputs;
mod kernels;
mod regressions;
mod scaling;
mod solves;
mod training;

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use criterion::Criterion;

/// The allocator of the CLI and the Python package.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How often a benchmark must be slow in a row to count as a regression, since other load comes and goes.
const ATTEMPTS: usize = 3;

fn main() -> ExitCode {
    let default_home = || Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("criterion");
    let home = std::env::var_os("CRITERION_HOME").map_or_else(default_home, PathBuf::from);
    let Some(baseline) = regressions::baseline_name(std::env::args()) else {
        run(configured(&home));
        return ExitCode::SUCCESS;
    };
    match confirmed_regressions(&home, &baseline) {
        Ok(slower) => {
            slower.iter().for_each(|(name, ratio)| println!("regression: {name} takes {ratio:.2} times as long"));
            println!("{} regressions against baseline {baseline}", slower.len());
            ExitCode::from(u8::from(!slower.is_empty()))
        }
        Err(error) => {
            eprintln!("error: cannot compare with baseline {baseline}: {error}");
            ExitCode::from(2)
        }
    }
}

fn configured(home: &Path) -> Criterion {
    Criterion::default()
        .output_directory(home)
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600))
        .nresamples(10_000)
        .configure_from_args()
}

fn run(mut criterion: Criterion) {
    for add in [kernels::add, solves::add, training::add, scaling::add] {
        add(&mut criterion);
    }
    criterion.final_summary();
}

/// Runs the selected benchmarks, and then again those that were slow.
fn confirmed_regressions(home: &Path, baseline: &str) -> io::Result<Vec<(String, f64)>> {
    let compare = |criterion| {
        let started = SystemTime::now();
        run(criterion);
        regressions::since(started, home, baseline)
    };
    let mut slower = compare(configured(home))?;
    for _ in 1..ATTEMPTS {
        if !slower.is_empty() {
            let names: Vec<_> = slower.iter().map(|(name, _)| name.as_str()).collect();
            slower = compare(configured(home).with_filter(format!("(?i)^({})$", names.join("|"))))?;
        }
    }
    Ok(slower)
}
