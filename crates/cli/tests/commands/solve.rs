use serde_json::json;
use spectral_sphere::Matrix;
use spectral_sphere_io::Float;

use crate::folder::{Folder, assert_close};

const SOLVE: &str = "solve --weights w.csv --gradient g.csv";

#[test]
fn both_backends_report_the_known_answer_in_every_field() {
    let folder = Folder::new();
    for backend in ["faer", "nalgebra"] {
        let report = folder.json(&format!("{SOLVE} --backend {backend}"), 0);
        let result = &report["results"][0];
        assert_eq!([&result["name"], &result["shape"]], [&json!("w"), &json!([2, 2])]);
        assert_eq!([&result["status"], &result["multiplicity"]], [&json!("optimal"), &json!(1)]);
        // h is 0 at λ = 4, where it jumps: Φ = [[0, 1], [1, 0]] and ‖[[1, 1], [1, 1]]‖_* = 2.
        approx::assert_abs_diff_eq!(result["multiplier"].as_f64().unwrap(), 4.0, epsilon = 1e-5);
        for (field, value) in
            [("objective", 2.0), ("dual_bound", 2.0), ("tangent_error", 0.0), ("norm_excess", 0.0), ("gap", 0.0)]
        {
            assert_close(&result[field], value);
        }
        assert!(result["seconds"].is_f64());
    }
}

#[test]
fn the_direction_is_written_under_the_name_of_the_weights() {
    let folder = Folder::new();
    folder.text("g.csv", "0,1\n1,2\n");
    folder.run(&format!("{SOLVE} --out phi.safetensors")).success();
    let expected = Matrix::from_rows(&[[0.0, 0.5], [0.5, 0.75]]).unwrap();
    let error = folder.load("phi.safetensors", "w")[0].view().zip_with(expected.view(), |a, b| a - b);
    assert!(error.view().max_abs() < 1e-6, "{error:?}");
}

#[test]
fn a_normal_gradient_is_stationary_and_reports_its_component() {
    let folder = Folder::new();
    folder.text("g.csv", "3,0\n0,0\n");
    let report = folder.json(&format!("{SOLVE} --plot h.svg"), 0);
    assert_eq!(report["results"][0]["status"], "stationary");
    assert_close(&report["results"][0]["multiplier"], -3.0);
}

#[test]
fn the_sphere_and_the_tie_options_reach_the_solver() {
    let folder = Folder::new();
    folder.text("g.csv", "2,0\n0,-4\n");
    // G ⟂ W, so the Frobenius optimum is at Φ = diag(0.5, −1); the spectral one is at diag(0, −1).
    assert_close(&folder.json(&format!("{SOLVE} --sphere frobenius"), 0)["results"][0]["objective"], 5.0);
    assert_close(&folder.json(SOLVE, 0)["results"][0]["objective"], 4.0);

    folder.text("w.csv", "1,0,0\n0,0.999,0\n0,0,0.5\n");
    folder.text("g.csv", "0,1,0\n1,0,0\n0,0,3\n");
    assert_eq!(folder.json(SOLVE, 0)["results"][0]["multiplicity"], 1);
    for (rule, objective) in [("symmetric", 3.0), ("diagonal", 5.0)] {
        let report = folder.json(&format!("{SOLVE} --tie-tolerance 1e-2 --ties {rule} --plot h.svg"), 0);
        assert_eq!(report["results"][0]["multiplier"].as_array().unwrap().len(), 2);
        approx::assert_abs_diff_eq!(report["results"][0]["objective"].as_f64().unwrap(), objective, epsilon = 1e-6);
    }
}

#[test]
fn orthogonal_weights_in_a_short_type_are_tied_unless_the_user_says_otherwise() {
    let folder = Folder::new();
    for (float, second, option, multiplicity) in [
        (Float::Bf16, 1.0 - 1.0 / 256.0, "", 2),
        (Float::F16, 1.0 - 1.0 / 2048.0, "", 2),
        (Float::F16, 1.0 - 1.0 / 256.0, "", 1),
        (Float::F32, 1.0 - 1.0 / 2048.0, "", 1),
        (Float::Bf16, 1.0 - 1.0 / 256.0, "--tie-tolerance 1e-5", 1),
    ] {
        folder.save("w.safetensors", float, &[("w", &[2, 2], &[1.0, 0.0, 0.0, second])]);
        let report = folder.json(&format!("solve --weights w.safetensors --gradient g.csv {option}"), 0);
        assert_eq!(report["results"][0]["multiplicity"], multiplicity, "{float} {second} {option}");
    }
}

#[test]
fn a_published_iteration_that_fails_says_so_and_exits_1() {
    let folder = Folder::new();
    folder.text("g.csv", "0,1\n1,2\n");
    let second_multiplier = |method: &str| {
        let report = folder.json(&format!("{SOLVE} --method {method} --iterations 3 --start -2 --trace"), 1);
        assert_eq!(report["results"][0]["status"], "not_converged");
        let history = report["results"][0]["history"].as_array().unwrap().clone();
        assert_eq!((history.len(), &history[0]["multipliers"]), (3, &json!([-2.0])));
        history[2]["multipliers"][0].as_f64().unwrap()
    };
    let plain = second_multiplier("published");
    assert_ne!(plain, second_multiplier("published-inverse"));
    assert_ne!(plain, second_multiplier("published --beta 0.5"));
}

#[test]
fn the_plot_shows_h_at_any_scale() {
    let folder = Folder::new();
    for exponent in [-300, 0, 300, 307] {
        folder.text("g.csv", &format!("0,1e{exponent}\n1e{exponent},2e{exponent}\n"));
        folder.run(&format!("{SOLVE} --plot h.svg")).success();
        let svg = std::fs::read_to_string(folder.path("h.svg")).unwrap();
        assert!(["h(λ)", "published iteration", "certified answer"].iter().all(|label| svg.contains(label)));
        assert_eq!(svg.contains(&format!("in units of 1e{exponent}")), exponent != 0);
    }
}

#[test]
fn an_option_that_is_invalid_or_would_be_ignored_is_refused() {
    let folder = Folder::new();
    for (options, message) in [
        ("--threads 0", "must be at least 1"),
        ("--tie-tolerance -1e-3", "must be between 0 and 0.5, not -0.001"),
        ("--beta 0.5", "need published or published-inverse"),
        ("--trace", "needs --method published"),
        ("--method published --ties symmetric", "knows only diagonal"),
        ("--method published --beta -0.5", "must be at least 0 and below 1"),
        ("--out phi.csv", "must end in .npy or .safetensors"),
        ("--out missing/phi.npy", "missing/phi.npy: "),
        ("--out w.csv", "directions would replace the weights"),
        ("--out g.csv", "directions would replace the gradient"),
        ("--plot h.png", "must end in .svg"),
    ] {
        folder.refuses(&format!("{SOLVE} {options}"), message);
    }
}
