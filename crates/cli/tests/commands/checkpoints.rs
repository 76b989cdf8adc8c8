use serde_json::{Value, json};
use spectral_sphere_io::Float;

use crate::folder::{Folder, assert_close};

const SOLVE: &str = "solve --weights w.safetensors --gradient g.safetensors";
const WEIGHTS: &[f64] = &[1.0, 0.0, 0.0, 0.5];
/// Its optimum is 2.
const GRADIENT: &[f64] = &[-3.0, 1.0, 1.0, 1.0];

fn column(report: &Value, list: &str, field: &str) -> Value {
    report[list].as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

#[test]
fn tensors_are_paired_by_name_and_the_rest_are_listed() {
    let folder = Folder::new();
    let (square, conv, tripled) = (&[2, 2][..], &[2, 1, 2, 1][..], &[-9.0, 3.0, 3.0, 3.0][..]);
    let bias = ("bias", &[4][..], WEIGHTS);
    folder.save(
        "w.safetensors",
        Float::F32,
        &[("a", square, WEIGHTS), bias, ("conv", conv, WEIGHTS), ("frozen", square, WEIGHTS)],
    );
    folder.save(
        "g.safetensors",
        Float::F16,
        &[("conv", conv, tripled), bias, ("a", square, GRADIENT), ("extra", square, GRADIENT)],
    );
    for threads in [1, 2] {
        let report = folder.json(&format!("{SOLVE} --threads {threads}"), 0);
        assert_eq!(column(&report, "results", "name"), json!(["a", "conv"]));
        assert_close(&report["results"][0]["objective"], 2.0);
        assert_close(&report["results"][1]["objective"], 6.0);
        assert_eq!(column(&report, "skipped", "name"), json!(["bias", "frozen", "extra"]));
        assert_eq!(column(&report, "skipped", "reason"), json!(["not a matrix", "no gradient", "no weights"]));
    }
    assert_eq!(column(&folder.json(&format!("{SOLVE} --only 'c*' --only z"), 0), "results", "name"), json!(["conv"]));
    folder.refuses(&format!("{SOLVE} --only z"), "matches --only");
    folder.refuses(&format!("{SOLVE} --out phi.npy"), "a .npy file holds one tensor, and there are 2");
}

#[test]
fn a_lone_tensor_needs_no_name_but_is_never_matched_by_a_guess() {
    let folder = Folder::new();
    let names = |arguments: &str| column(&folder.json(arguments, 0), "results", "name");
    folder.save("w.safetensors", Float::F32, &[("a", &[2, 2], WEIGHTS)]);
    folder.save("g.safetensors", Float::F32, &[("grad", &[2, 2], GRADIENT)]);
    assert_eq!(names(SOLVE), json!(["a"]));

    folder.save("w.safetensors", Float::F32, &[("a", &[2, 2], WEIGHTS), ("b", &[2, 2], WEIGHTS)]);
    folder.refuses(SOLVE, "w.safetensors has `a` (2×2), `b` (2×2); g.safetensors has `grad` (2×2)");
    folder.refuses("solve --weights w.safetensors --gradient g.csv", "found no matrix that is in every file");
    assert_eq!(names("solve --weights w.safetensors --gradient g.csv --only b"), json!(["b"]));
    assert_eq!(names("solve --weights w.csv --gradient w.safetensors --only b"), json!(["w"]));
}

#[test]
fn the_user_says_what_a_3d_tensor_is() {
    let folder = Folder::new();
    folder.save("w.safetensors", Float::F64, &[("e", &[2, 2, 2], &[WEIGHTS, WEIGHTS].concat())]);
    folder.save("g.safetensors", Float::F64, &[("e", &[2, 2, 2], &[GRADIENT, &[0.0; 4]].concat())]);
    folder.refuses(SOLVE, "tensor `e`: the shape 2×2×2 could be a stack of matrices or a convolution; say which");
    assert_eq!(column(&folder.json(&format!("{SOLVE} --three-d conv"), 0), "results", "shape"), json!([[2, 4]]));

    let report = folder.json(&format!("{SOLVE} --three-d stack --out phi.safetensors"), 0);
    assert_eq!(column(&report, "results", "name"), json!(["e[0]", "e[1]"]));
    assert_eq!(column(&report, "results", "status"), json!(["optimal", "stationary"]));
    let largest: Vec<_> = folder.load("phi.safetensors", "e").iter().map(|phi| phi.view().max_abs().round()).collect();
    assert_eq!(largest, [1.0, 0.0]);
}

#[test]
fn bad_input_names_the_file_the_tensor_and_the_cause() {
    let folder = Folder::new();
    folder.save("w.safetensors", Float::F32, &[("up", &[1, 4], &[0.0; 4])]);
    folder.save("g.safetensors", Float::F32, &[("up", &[4, 1], GRADIENT)]);
    folder.refuses(SOLVE, "gradient `up` is 4×1 but its weights in w.safetensors are 1×4; is one of them transposed?");
    folder.save("g.safetensors", Float::F32, &[("up", &[1, 4], GRADIENT)]);
    folder.refuses(&format!("{SOLVE} --out phi.npy"), "w.safetensors: tensor `up`: every entry of the weights is zero");
    folder.refuses("solve --weights w.csv --gradient none.npy", "none.npy: ");
    folder.text("g.csv", "1,2\n3\n");
    folder.refuses("solve --weights w.csv --gradient g.csv", "g.csv: line 2: the rows are ragged");
}
