//! Cases on which a backend once failed, as `sphere verify` or a fuzz target saved them.

use std::fs;
use std::path::Path;

use spectral_sphere_verify::Replay;

use crate::backends;

#[test]
fn every_finding_is_judged_and_passes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/findings");
    let paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let replay = Replay::from_json(&fs::read_to_string(&path).unwrap()).unwrap();
        for backend in backends() {
            let outcome = replay.run(backend.subject).unwrap();
            assert!(outcome.passed() && outcome.unjudged.is_empty(), "{}: {outcome}", path.display());
        }
    }
}
