//! `sphere verify` as a user runs it. The properties themselves are tested in their own crate.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;
use spectral_sphere_verify::Property;

/// The exit code, standard output and standard error of `sphere verify` in `folder`.
fn verify(folder: &Path, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sphere"));
    let output = command.current_dir(folder).arg("verify").args(arguments.split(' ')).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), stdout, stderr)
}

fn json(arguments: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let (code, stdout, stderr) = verify(folder.path(), &format!("--json {arguments}"));
    assert_eq!((code, stderr.as_str()), (0, ""), "{stdout}");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "a run that passes writes nothing");
    serde_json::from_str(&stdout).unwrap()
}

/// A saved case that claims this direction as the answer. The true one is `[[0, 0.5], [0.5, 0.75]]`.
fn case(direction: &str) -> String {
    format!(
        r#"{{"version": 1, "property": "planted-jump", "recipe": "by hand\u001b[2J", "case": {{"problem": {{
        "weights": [[1, 0], [0, 0.5]], "gradient": [[0, 1], [1, 2]], "draws": [0, 0, 0],
        "options": {{"accuracy": "exact", "sphere": "spectral", "method": "certified",
            "ties": {{"rule": "symmetric", "tolerance": 1e-5, "spread": 0}}}},
        "planted": {{"direction": {direction}, "multiplier": 0.5}}}}}}}}"#
    )
}

#[test]
fn json_has_every_property_on_both_backends() {
    let report = json("--cases 3 --seed 5");
    assert_eq!((&report["seed"], &report["passed"]), (&5.into(), &true.into()));
    let rows = report["properties"].as_array().unwrap();
    assert_eq!(rows.len(), 2 * Property::all().count());
    for (pair, property) in rows.chunks(2).zip(Property::all()) {
        for (row, backend) in pair.iter().zip(["faer", "nalgebra"]) {
            assert_eq!((&row["name"], &row["backend"]), (&property.name.into(), &backend.into()));
            assert_eq!(row["cases"], 3u64.div_ceil(property.cost));
            assert!(row["worst_ratio"].as_f64().unwrap() <= 1.0);
        }
    }
}

#[test]
fn the_table_shows_ratios_routes_unjudged_cases_and_the_seed() {
    let (code, stdout, _) = verify(Path::new("."), "--only tangent --cases 100 --seed 9");
    assert_eq!(code, 0);
    for words in ["residual/allowance", "tangent error", "one_svd", "unjudged because", "200 cases, 0 failed", "seed 9"]
    {
        assert!(stdout.contains(words), "{words} is not in {stdout}");
    }
}

#[test]
fn only_backend_and_shard_select_cases_and_threads_change_nothing() {
    let run = |more: &str| {
        json(&format!("--only tangent,negation --backend nalgebra --cases 10 {more}"))["properties"].clone()
    };
    assert_eq!(run("--threads 1"), run("--threads 2"));
    let part = run("--shard 3/3");
    assert_eq!(part.as_array().unwrap().len(), 2);
    assert_eq!(
        (&part[1]["name"], &part[1]["backend"], &part[1]["cases"]),
        (&"negation".into(), &"nalgebra".into(), &3.into())
    );
}

#[test]
fn a_replay_exits_0_if_it_passes_and_1_if_it_fails() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("right.json"), case("[[0, 0.5], [0.5, 0.75]]")).unwrap();
    fs::write(folder.path().join("wrong.json"), case("[[0, 1], [1, 0]]")).unwrap();
    assert_eq!(verify(folder.path(), "--replay right.json").0, 0);
    let (code, stdout, _) = verify(folder.path(), "--replay wrong.json");
    assert_eq!(code, 1);
    assert!(stdout.contains("FAILED") && stdout.contains("the difference of objectives is"), "{stdout}");
    assert!(!stdout.contains('\u{1b}'));
}

#[test]
fn bad_usage_exits_2_and_names_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("later.json"), r#"{"version": 2}"#).unwrap();
    fs::write(folder.path().join("ragged.json"), case("[[0, 1]]")).unwrap();
    let cases = [
        ("--only tangnet", "tangent"),
        ("--shard 0/2", "from 1 to N"),
        ("--cases 1 --shard 2/2", "has no cases"),
        ("--cases 0", "--cases"),
        ("--threads 0", "thread count"),
        ("--replay missing.json", "missing.json"),
        ("--replay later.json", "version 2"),
        ("--replay ragged.json", "1×2"),
        ("--replay later.json --seed 1", "cannot be used with"),
    ];
    for (arguments, cause) in cases {
        let (code, stdout, stderr) = verify(folder.path(), arguments);
        assert_eq!((code, stdout.as_str()), (2, ""), "{arguments}");
        assert!(stderr.contains(cause), "{arguments}: {stderr}");
    }
}

#[test]
fn the_list_gives_every_claim() {
    let (_, stdout, _) = verify(Path::new("."), "--list");
    assert!(Property::all().count() >= 20 && Property::all().all(|property| stdout.contains(property.claim)));
}
