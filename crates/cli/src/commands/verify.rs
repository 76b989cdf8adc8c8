//! `sphere verify`: the verification suite on both backends, each judged by the other's oracle.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use spectral_sphere::{Route, Threads};
use spectral_sphere_faer::{Faer, FaerOracle};
use spectral_sphere_io::AtomicFile;
use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::{self as verify, Property, Replay, Shard, Subject, Suite};

use super::Outcome;
use crate::arguments::{ThreadArgs, word};
use crate::backend::Backend;
use crate::output::{self, Table};

const EXAMPLES: &str = "Examples:
  sphere verify
  sphere verify --only degenerate,degenerate-tied --cases 100000 --seed 7 --shard 1/4
  sphere verify --replay sphere-failures/tangent-faer-7-1234.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Cases for each property and backend; the few costly properties run a fixed share of them
    #[arg(long, value_name = "N", default_value_t = Suite::default().cases, allow_hyphen_values = true)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    cases: u64,
    /// The seed; the same one gives the same cases
    #[arg(long, value_name = "S", default_value_t = Suite::default().seed, allow_hyphen_values = true)]
    seed: u64,
    /// Run only these properties; repeat it, or separate names with commas
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Run only part I of N; the N parts together are exactly the whole run
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    /// Test only this implementation [default: both]
    #[arg(long, value_parser = word(Backend::ALL, Backend::name))]
    backend: Option<Backend>,
    /// Judge one saved case again
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "seed", "only", "shard", "save"])]
    replay: Option<PathBuf>,
    /// The folder for failing cases; it is made only if one fails
    #[arg(long, value_name = "FOLDER", default_value = "sphere-failures")]
    save: PathBuf,
    /// List the properties with their claims, and run nothing
    #[arg(long, conflicts_with_all = ["replay", "json"])]
    list: bool,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: ThreadArgs,
}

#[derive(Serialize)]
struct Report<'a> {
    /// `None` for a replay, as is the shard.
    seed: Option<u64>,
    shard: Option<String>,
    passed: bool,
    properties: &'a [Row],
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    outcome: verify::Outcome,
    passed: bool,
    /// An infinite ratio is `null` in JSON.
    worst_ratio: f64,
    /// The file that holds the failing case.
    saved: Option<String>,
}

impl Row {
    fn new(outcome: verify::Outcome, saved: Option<&Path>) -> Self {
        let worst_ratio = outcome.worst.map_or(0.0, |worst| worst.ratio());
        Self { passed: outcome.passed(), worst_ratio, saved: saved.map(|path| path.display().to_string()), outcome }
    }
}

pub fn run(args: Args) -> Result<Outcome> {
    let suite = Suite { cases: args.cases, seed: args.seed, shard: args.shard, threads: args.threads.threads()? };
    args.only.iter().try_for_each(|name| Property::named(name).map(drop))?;
    let chosen = |property: &&Property| args.only.is_empty() || args.only.iter().any(|name| name == property.name);
    let properties: Vec<_> = Property::all().filter(chosen).collect();
    if args.list {
        let mut table = Table::new(&["property", "claim"], &[]);
        properties.iter().for_each(|property| table.row([property.name.into(), property.claim.into()]));
        return output::print(table).map(|()| Outcome::Good);
    }

    let has_cases = properties.iter().any(|property| suite.count(property) > 0);
    ensure!(has_cases, "shard {} has no cases; give more --cases or fewer shards", suite.shard);

    let faer_oracle = FaerOracle::new(Threads::ONE);
    let subjects: Vec<_> = (Backend::ALL.iter())
        .filter(|&&backend| args.backend.is_none_or(|only| only == backend))
        .map(|backend| match backend {
            Backend::Faer => Subject::new(&Faer, &NalgebraOracle).with_dynamics(&Faer).with_peer(&Nalgebra),
            Backend::Nalgebra => Subject::new(&Nalgebra, &faer_oracle).with_dynamics(&Nalgebra).with_peer(&Faer),
        })
        .collect();
    let rows = match &args.replay {
        Some(path) => replay(path, &subjects).with_context(|| path.display().to_string())?,
        None => check(&suite, &properties, &subjects, &args.save),
    };

    let (passed, seeded) = (rows.iter().all(|row| row.passed), args.replay.is_none());
    let (seed, shard) = (seeded.then_some(suite.seed), seeded.then(|| suite.shard.to_string()));
    let report = Report { seed, shard, passed, properties: &rows };
    if args.json { output::print_json(&report) } else { print(&report) }?;
    Ok(Outcome::from_passed(passed))
}

fn replay(path: &Path, subjects: &[Subject<'_>]) -> Result<Vec<Row>> {
    let replay = Replay::from_json(&fs::read_to_string(path)?)?;
    subjects.iter().map(|&subject| Ok(Row::new(replay.run(subject)?, None))).collect()
}

fn check(suite: &Suite, properties: &[&Property], subjects: &[Subject<'_>], folder: &Path) -> Vec<Row> {
    let progress = output::progress(properties.len() * subjects.len());
    let mut rows = Vec::new();
    for property in properties {
        for &subject in subjects {
            progress.set_message(format!("{} on {}", property.name, subject.name()));
            let outcome = suite.check(property, subject);
            // A case that cannot be saved is still reported, and its seed repeats it.
            let saved = save(&outcome, suite.seed, folder).unwrap_or_else(|error| {
                progress.suspend(|| output::note(format_args!("cannot save a failing case: {error:#}")));
                None
            });
            rows.push(Row::new(outcome, saved.as_deref()));
            progress.inc(1);
        }
    }
    rows
}

fn save(outcome: &verify::Outcome, seed: u64, folder: &Path) -> Result<Option<PathBuf>> {
    let Some(verify::Failure { index, replay: Some(replay), .. }) = &outcome.failure else { return Ok(None) };
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    let path = folder.join(format!("{}-{}-{seed}-{index}.json", outcome.property, outcome.backend));
    let mut file = AtomicFile::create(&path)?;
    file.write_at(0, replay.to_json().as_bytes())?;
    file.commit()?;
    Ok(Some(path))
}

fn print(report: &Report<'_>) -> Result<()> {
    let words = ["property", "backend", "result", "worst quantity"];
    let mut table = Table::new(&words, &["residual/allowance", "cases", "unjudged"]);
    for Row { outcome, passed, worst_ratio, .. } in report.properties {
        let result = match passed {
            false => "FAILED",
            true if outcome.cases == outcome.unjudged_cases() => "unjudged",
            true => "ok",
        };
        let (quantity, ratio) =
            outcome.worst.map_or(("-", "-".into()), |w| (w.quantity, output::residual(*worst_ratio)));
        let words = [outcome.property, &outcome.backend, result, quantity].map(String::from);
        table.row(words.into_iter().chain([ratio, outcome.cases.to_string(), outcome.unjudged_cases().to_string()]));
    }
    output::print(table)?;
    print_counts(report.properties)?;

    for Row { outcome, saved, .. } in report.properties.iter().filter(|row| !row.passed) {
        output::print(format_args!(
            "\n{}",
            outcome.to_string().lines().map(output::plain).collect::<Vec<_>>().join("\n")
        ))?;
        saved
            .iter()
            .try_for_each(|path| output::print(format_args!("  saved for --replay: {}", output::plain(path))))?;
    }
    let total =
        |count: fn(&verify::Outcome) -> u64| report.properties.iter().map(|row| count(&row.outcome)).sum::<u64>();
    let origin = match (report.seed, &report.shard) {
        (Some(seed), Some(shard)) => format!("seed {seed}, shard {shard}"),
        _ => "replayed".into(),
    };
    let (cases, failed, unjudged) = (total(|o| o.cases), total(|o| o.failed), total(verify::Outcome::unjudged_cases));
    output::print(format_args!("\n{cases} cases, {failed} failed, {unjudged} unjudged ({origin})"))
}

/// The routes that the solves took, and the reasons why cases were not judged.
fn print_counts(rows: &[Row]) -> Result<()> {
    let mut routes = BTreeMap::<(&str, Route), [u64; 2]>::new();
    let mut reasons = BTreeMap::<&str, u64>::new();
    for Row { outcome, .. } in rows {
        for (column, counts) in [&outcome.routes, &outcome.abandoned].into_iter().enumerate() {
            counts
                .iter()
                .for_each(|(&route, count)| routes.entry((&outcome.backend, route)).or_default()[column] += count);
        }
        outcome.unjudged.iter().for_each(|(reason, count)| *reasons.entry(reason).or_default() += count);
    }
    if !routes.is_empty() {
        let mut table = Table::new(&["backend", "route"], &["answered", "fell back"]);
        for ((backend, route), [answered, abandoned]) in routes {
            table.row([backend.into(), route.to_string(), answered.to_string(), abandoned.to_string()]);
        }
        output::print(format_args!("\n{table}"))?;
    }
    if !reasons.is_empty() {
        let mut table = Table::new(&["unjudged because"], &["cases"]);
        reasons.into_iter().for_each(|(reason, count)| table.row([reason.into(), count.to_string()]));
        output::print(format_args!("\n{table}"))?;
    }
    Ok(())
}
