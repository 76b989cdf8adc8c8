use serde_json::json;

use crate::folder::{Folder, assert_close};

#[test]
fn the_default_pair_is_the_articles_optimum_on_both_backends() {
    for backend in ["faer", "nalgebra"] {
        let report = Folder::new().json(&format!("momentum --curvatures '0.2, 2, 5' --steps 2 --backend {backend}"), 0);
        for (field, value) in [("alpha", 5.0 / 9.0), ("beta", 4.0 / 9.0), ("rate", 2.0 / 3.0)] {
            assert_close(&report[field], value);
        }
        assert_eq!((&report["converges"], &report["modes"][1]["regime"]), (&json!(true), &json!("oscillating")));
        assert_close(&report["losses"][0], 3.6);
        // At λ = 0.2 the double root 2/3 gives (1 + k/3)·(2/3)ᵏ.
        assert_close(&report["modes"][0]["trajectory"][2], 20.0 / 27.0);
    }
}

#[test]
fn the_missing_half_of_a_pair_is_the_best_one() {
    let folder = Folder::new();
    let descent = folder.json("momentum --curvatures 1,9 --beta 0", 0);
    assert_close(&descent["alpha"], 0.2);
    assert_close(&descent["rate"], 0.8);
    assert_close(&folder.json("momentum --curvatures 1,9 --alpha 0.04", 0)["beta"], 0.64);
}

#[test]
fn a_divergent_pair_is_an_answer_with_finite_numbers_and_a_plot() {
    let folder = Folder::new();
    for pair in ["-1,2 --alpha 0.5 --beta 0.5", "5 --alpha 1 --beta 0.5", "1 --alpha -1e-0 --beta 2"] {
        let report = folder.json(&format!("momentum --steps 2000 --plot run.svg --curvatures {pair}"), 0);
        assert_eq!((&report["converges"], &report["status"]), (&json!(false), &json!("diverged")), "{pair}");
        assert!(report["losses"].as_array().unwrap().iter().all(|loss| loss.is_f64()));
    }
}

#[test]
fn several_betas_are_compared_in_the_json_and_the_legend() {
    let folder = Folder::new();
    let report = folder.json("momentum --curvatures 0.25 --alpha 1 --beta critical,0,0.81 --plot run.svg", 0);
    assert_close(&report["rate"], 0.5);
    assert_close(&report["compared"][0]["rate"], 0.75);
    assert_close(&report["compared"][1]["rate"], 0.9);
    let svg = std::fs::read_to_string(folder.path("run.svg")).unwrap();
    assert!(["β = 0.25: rate 0.5", "β = 0: rate 0.75", "β = 0.81: rate 0.9"].iter().all(|label| svg.contains(label)));
}

#[test]
fn runs_with_nothing_to_draw_still_give_a_small_plot() {
    let folder = Folder::new();
    for options in ["1", "1 --steps 0", "0 --alpha 1 --beta 0", "1e-300,1e-299", "1,2,3,4,5,6,7,8,1e6 --steps 50000"] {
        folder.run(&format!("momentum --plot run.svg --curvatures {options}")).success();
        assert!(std::fs::metadata(folder.path("run.svg")).unwrap().len() < 300_000, "{options}");
    }
}

#[test]
fn invalid_parameters_are_refused() {
    let folder = Folder::new();
    folder.refuses("momentum --curvatures -1,2", "must be positive and finite for an optimal pair, not -1");
    folder.refuses("momentum --curvatures 1 --alpha 1 --beta -0.5", "invalid beta");
    folder.refuses("momentum --curvatures 1 --alpha -1", "no β is critical");
    folder.refuses("momentum --curvatures 1 --steps 99999999999", "--steps can be at most");
    folder.refuses("momentum --curvatures 1 --beta 0,0,0,0,0,0,0,0 --plot a.svg", "at most 7");
}

#[test]
fn the_measured_region_agrees_with_the_theory_in_both_pictures() {
    let folder = Folder::new();
    for (axes, label) in [("parameters", "momentum β"), ("article", "a = β − αλ")] {
        let report = folder.json(&format!("region --resolution 19 --axes {axes} --plot region.svg"), 0);
        assert!(report["disagree"] == 0 && report["agree"].as_u64().unwrap() > 300);
        // Gradient descent at αλ = 0.25.
        assert_close(&report["rates"][0][2], 0.75);
        assert!(std::fs::read_to_string(folder.path("region.svg")).unwrap().contains(label));
    }
}
