//! Replays the fuzz targets' seed inputs, which include everything that fuzzing has found.

#[path = "../../../fuzz/src/lib.rs"]
mod targets;

use std::fs;
use std::path::Path;

/// A finding panics. Most seeds must be judged, so that a change of format cannot empty the corpus.
fn replay(name: &str, target: fn(&[u8]) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/seeds").join(name);
    let seeds: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
    let judged = seeds.iter().filter(|seed| target(seed)).count();
    assert!(2 * judged > seeds.len(), "{judged} of {}", seeds.len());
}

#[test]
fn the_solve_seeds_pass() {
    replay("solve", targets::solve);
}

#[test]
fn the_tied_seeds_pass() {
    replay("tied", targets::tied);
}

#[test]
fn the_momentum_seeds_pass() {
    replay("momentum", targets::momentum);
}

#[test]
fn the_reader_seeds_pass() {
    replay("readers", targets::readers);
}
