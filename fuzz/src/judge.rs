//! The verification suite as the fuzzer's oracle.

use spectral_sphere::Threads;
use spectral_sphere_faer::{Faer, FaerOracle};
use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::inputs::Case;
use spectral_sphere_verify::{Property, Replay, Subject, Verdict};

/// Judges the case under each property on both backends, and says whether any verdict was a pass.
///
/// # Panics
/// On a failure, with the case in the format of `sphere verify --replay`.
pub fn judge(properties: &[&str], case: &Case) -> bool {
    let faer_oracle = FaerOracle::new(Threads::ONE);
    let subjects = [
        Subject::new(&Faer, &NalgebraOracle).with_dynamics(&Faer).with_peer(&Nalgebra),
        Subject::new(&Nalgebra, &faer_oracle).with_dynamics(&Nalgebra).with_peer(&Faer),
    ];
    let mut judged = false;
    for &name in properties {
        for subject in subjects {
            match Property::named(name).expect("the property exists").judge(subject, case).verdict {
                Verdict::Passed => judged = true,
                Verdict::Unjudged(_) => {}
                Verdict::Failed(message) => {
                    let replay = Replay { property: name.into(), recipe: "fuzzed".into(), case: case.clone() };
                    panic!("{name} on {}: {message}\n{}", subject.name(), replay.to_json());
                }
            }
        }
    }
    judged
}
