use std::fs;

use spectral_sphere::Oracle;
use spectral_sphere_io::{Float, TensorFile};
use spectral_sphere_nalgebra::NalgebraOracle;

use crate::folder::{Folder, assert_close};

const IN_PLACE: &str = "step --weights w.safetensors --gradient g.safetensors --out w.safetensors";

/// Entries with no pattern, of either sign.
fn entries(count: usize, seed: f64) -> Vec<f64> {
    (0..count).map(|at| (seed * (at * at + 1) as f64).sin()).collect()
}

fn folder_with(float: Float) -> Folder {
    let folder = Folder::new();
    folder.save("w.safetensors", float, &[("w", &[12, 3], &entries(36, 1.0))]);
    folder.save("g.safetensors", Float::F32, &[("w", &[12, 3], &entries(36, 2.0))]);
    folder
}

fn norm(folder: &Folder) -> f64 {
    NalgebraOracle.singular_values(folder.load("w.safetensors", "w")[0].view()).unwrap()[0]
}

#[test]
fn the_new_weights_are_the_normalised_update() {
    let folder = Folder::new();
    folder.text("g.csv", "0,0\n0,1\n");
    let report = folder.json("step --weights w.csv --gradient g.csv --lr 0.125 --out new.npy", 0);
    assert_close(&report["results"][0]["old_norm"], 1.0);
    let new = folder.load("new.npy", "new").remove(0);
    approx::assert_abs_diff_eq!(new.view().data(), &[1.0, 0.0, 0.0, 0.375][..], epsilon = 1e-12);
}

#[test]
fn each_radius_gives_its_norm() {
    for (radius, expected) in [("keep", None), ("mup", Some(2.0)), ("0.25", Some(0.25))] {
        let folder = folder_with(Float::F64);
        let old = norm(&folder);
        let report = folder.json(&format!("{IN_PLACE} --lr 0.1 --radius {radius}"), 0);
        assert_close(&report["results"][0]["old_norm"], old);
        assert_close(&report["results"][0]["new_norm"], expected.unwrap_or(old));
        approx::assert_relative_eq!(norm(&folder), expected.unwrap_or(old), max_relative = 1e-12);
    }
}

#[test]
fn the_output_keeps_its_type_and_can_be_stepped_again_without_a_radius() {
    for &float in Float::ALL {
        let folder = folder_with(float);
        folder.run(&format!("{IN_PLACE} --lr 0.1 --radius 1")).success();
        for _ in 0..5 {
            let before = folder.load("w.safetensors", "w");
            folder.run(&format!("{IN_PLACE} --lr 0.1")).success();
            assert_ne!(folder.load("w.safetensors", "w"), before);
            approx::assert_abs_diff_eq!(norm(&folder), 1.0, epsilon = float.epsilon().max(1e-12));
        }
        assert_eq!(TensorFile::open(folder.path("w.safetensors")).unwrap().tensors()[0].float(), float);
    }
}

#[test]
fn a_refused_or_uncertified_step_leaves_the_checkpoint_as_it_was() {
    let folder = folder_with(Float::F16);
    let before = fs::read(folder.path("w.safetensors")).unwrap();
    for (options, message) in [
        ("--lr 0.1", "choose --radius keep, --radius 1, --radius mup"),
        ("--lr 0.1 --radius 1e6", "do not fit in f16"),
        ("--lr 0.1 --radius 1e-9", "do not fit in f16"),
        ("--lr 0.1 --radius -1", "invalid radius"),
        ("--lr -1e-3", "between 0 and 1e300, not -0.001"),
        ("--lr nan", "invalid learning rate"),
    ] {
        folder.refuses(&format!("{IN_PLACE} {options}"), message);
    }
    let uncertified = format!("{IN_PLACE} --lr 0.1 --radius keep --method published --iterations 1");
    folder.run(&uncertified).code(1).stderr("w.safetensors was not written: 1 of 1 directions are not certified\n");
    assert_eq!(folder.json(&uncertified, 1)["written"], false);
    assert_eq!(fs::read(folder.path("w.safetensors")).unwrap(), before);
}

#[test]
fn skipped_tensors_and_metadata_pass_through_unchanged() {
    let folder = Folder::new();
    let (square, bias) = (entries(4, 1.0), entries(2, 3.0));
    let tensors = [("a", &[2, 2][..], &square[..]), ("bias", &[2], &bias), ("frozen", &[2, 2], &square)];
    folder.save("w.safetensors", Float::Bf16, &tensors);
    folder.save("g.safetensors", Float::F32, &tensors[..2]);
    let before = fs::read(folder.path("w.safetensors")).unwrap();
    folder.run(&format!("{IN_PLACE} --lr 0.5 --radius keep")).success();

    // Only the 8 bytes of `a` differ; the 12 of the other two follow them.
    let (after, end) = (fs::read(folder.path("w.safetensors")).unwrap(), before.len() - 12);
    assert_eq!((&after[..end - 8], &after[end..]), (&before[..end - 8], &before[end..]));
    assert_ne!(after, before);
}

#[cfg(target_os = "linux")]
#[test]
fn a_matrix_that_does_not_fit_in_memory_is_refused_before_it_is_read() {
    let folder = Folder::new();
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (16384, 16384)}";
    let start = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    fs::write(folder.path("w.npy"), &start).unwrap();
    let sparse = fs::File::options().write(true).open(folder.path("w.npy")).unwrap();
    sparse.set_len(start.len() as u64 + (1 << 28)).unwrap();
    let script = "ulimit -v 2000000; exec \"$0\" step --weights w.npy --gradient w.npy --lr 0.1 --out w.npy";
    let mut shell = std::process::Command::new("sh");
    let output =
        shell.current_dir(folder.path("")).args(["-c", script, env!("CARGO_BIN_EXE_sphere")]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("not enough memory: at 16384×16384"));
}

/// A file-size limit fails a write just as a full disk does, or kills the process in the middle of one.
#[cfg(target_os = "linux")]
#[test]
fn a_write_that_is_cut_short_leaves_the_checkpoint_whole_and_no_litter() {
    let folder = Folder::new();
    for (file, seed) in [("w.safetensors", 1.0), ("g.safetensors", 2.0)] {
        folder.save(file, Float::F64, &[("w", &[500, 4], &entries(2000, seed))]);
    }
    let before = fs::read(folder.path("w.safetensors")).unwrap();
    for (trap, code) in [("trap '' XFSZ", Some(2)), ("ulimit -c 0", None)] {
        let script = format!("{trap}; ulimit -f 4; exec \"$0\" {IN_PLACE} --lr 0.1 --radius 1");
        let mut shell = std::process::Command::new("sh");
        let output = shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_sphere")]).output();
        assert_eq!(output.unwrap().status.code(), code);
        assert_eq!(fs::read(folder.path("w.safetensors")).unwrap(), before);
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 4);
    }
}
