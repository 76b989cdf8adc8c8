//! `sphere check` and `sphere cases`.

use serde_json::{Value, json};
use spectral_sphere_io::Float;

use crate::folder::{Folder, assert_close};

const CHECK: &str = "check --weights w.csv --gradient g.csv --direction phi.csv";
const CASES: &str = "--weights cases/weights.safetensors --gradient cases/gradients.safetensors";

/// The one result for this direction, which must give this exit `code`.
#[track_caller]
fn judge(folder: &Folder, direction: &str, options: &str, code: i32) -> Value {
    folder.text("phi.csv", direction);
    folder.json(&format!("{CHECK} {options}"), code)["results"][0].clone()
}

#[test]
fn the_right_direction_passes_every_profile_with_plain_muon_beside_it() {
    let result = judge(&Folder::new(), "0,1\n1,0\n", "--profile exact", 0);
    assert_eq!(result["verdict"], "pass");
    assert_eq!(result["profiles_passed"], json!(["exact", "fast", "f32", "bf16", "coarse"]));
    assert_close(&result["shortfall"], 0.0);
    assert_close(&result["muon"]["tangent_error"], 0.8f64.sqrt());
}

#[test]
fn the_profile_sets_the_exit_code() {
    let (folder, long) = (Folder::new(), "0,1.005\n1.005,0\n");
    assert_eq!(judge(&folder, long, "", 0)["profiles_passed"], json!(["bf16", "coarse"]));
    assert_close(&judge(&folder, long, "--profile f32", 1)["norm_excess"], 0.005);
}

#[test]
fn a_clearly_wrong_direction_fails_the_loosest_profile() {
    for direction in ["0,0\n0,0\n", "0,-1\n-1,0\n", "0,3\n3,0\n", "1,0\n0,1\n", "-0.894,0.447\n0.447,0.894\n"] {
        assert_eq!(judge(&Folder::new(), direction, "--profile coarse", 1)["verdict"], "fail");
    }
}

#[test]
fn an_unfair_verdict_is_undecided_and_says_why() {
    let folder = Folder::new();
    folder.text("w.csv", "1,0\n0,1\n");
    folder.text("g.csv", "1,0\n0,-1\n");
    let result = judge(&folder, "1,0\n0,-1\n", "", 0);
    assert_eq!(result["verdict"], "undecided");
    assert!(result["reasons"][0].as_str().unwrap().contains("are tied"));
    assert_eq!(judge(&folder, "1,0\n0,-1\n", "--profile fast", 1)["verdict"], "fail");
}

#[test]
fn a_bad_direction_is_refused() {
    let folder = Folder::new();
    folder.text("phi.csv", "0,1\n1,nan\n");
    folder.refuses(CHECK, "phi.csv");
    folder.text("phi.csv", "0.5,1,2\n7,0,2\n");
    folder.refuses(CHECK, "2×3");
}

#[test]
fn the_cases_pass_a_solver_and_fail_an_impostor() {
    let folder = Folder::new();
    folder.run("cases --out cases --seed 5").success();
    folder.run(&format!("solve {CASES} --backend nalgebra --out mine.safetensors")).success();
    let verdicts = |direction: &str, code, verdict: &str| {
        let report = folder.json(&format!("check {CASES} --direction {direction} --profile exact"), code);
        report["results"].as_array().unwrap().iter().filter(|result| result["verdict"] == verdict).count()
    };
    assert_eq!(verdicts("mine.safetensors", 0, "pass"), 20);
    assert_eq!(verdicts("cases/gradients.safetensors", 1, "fail"), 19);
}

#[test]
fn cases_replace_earlier_cases_but_never_a_checkpoint() {
    let folder = Folder::new();
    let first_gradient = |seed: u64| {
        folder.run(&format!("cases --out cases --seed {seed}")).success();
        folder.load("cases/gradients.safetensors", "plain-32x16")
    };
    assert_eq!(first_gradient(0), first_gradient(0));
    assert_ne!(first_gradient(0), first_gradient(1));

    folder.save("weights.safetensors", Float::F32, &[("layer", &[1, 2], &[1.0, 2.0])]);
    folder.refuses("cases --out .", "does not hold cases");
    assert_eq!(folder.load("weights.safetensors", "layer")[0][(0, 1)], 2.0);
}
