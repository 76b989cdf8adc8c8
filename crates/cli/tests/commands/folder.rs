//! A scratch folder with tensor files in it, and `sphere` run there.

use std::path::PathBuf;

use assert_cmd::assert::Assert;
use serde_json::Value;
use spectral_sphere::Matrix;
use spectral_sphere_io::{Float, Metadata, Tensor, TensorFile, TensorWriter, ThreeD};

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// It starts with `w.csv`, `diag(1, 0.5)`, and `g.csv`, whose multiplier is 4.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.text("w.csv", "1,0\n0,0.5\n");
        folder.text("g.csv", "-3,1\n1,1\n");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Saves `(name, shape, entries)` triples, with some metadata.
    pub fn save(&self, file: &str, float: Float, tensors: &[(&str, &[usize], &[f64])]) {
        let described = tensors.iter().map(|(name, shape, _)| Tensor::new(*name, shape.to_vec(), float)).collect();
        let metadata = Metadata::from([("format".into(), "pt".into())]);
        let writer = TensorWriter::create(self.path(file), described, Some(&metadata)).unwrap();
        for (name, _, entries) in tensors {
            writer.write(name, 0, Matrix::from_rows(&[entries]).unwrap().view()).unwrap();
        }
        writer.finish().unwrap();
    }

    pub fn load(&self, file: &str, name: &str) -> Vec<Matrix> {
        let file = TensorFile::open(self.path(file)).unwrap();
        file.read(file.tensor(name).unwrap(), Some(ThreeD::Stack)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_sphere"));
        command.current_dir(self.0.path()).args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Assert {
        assert_cmd::Command::from_std(self.command(arguments)).assert()
    }

    /// The JSON output of a command that exits with `code`.
    #[track_caller]
    pub fn json(&self, arguments: &str, code: i32) -> Value {
        serde_json::from_slice(&self.run(&format!("{arguments} --json")).code(code).get_output().stdout).unwrap()
    }

    /// Asserts exit code 2, `message` on standard error, no results, and no file made or lost.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, message: &str) {
        let files = || std::fs::read_dir(self.0.path()).unwrap().count();
        let before = files();
        let assert = self.run(arguments).code(2).stdout("");
        let error = String::from_utf8_lossy(&assert.get_output().stderr);
        assert!(error.contains(message), "`{arguments}` said: {error}");
        assert_eq!(files(), before);
    }
}

#[track_caller]
pub fn assert_close(value: &Value, expected: f64) {
    approx::assert_relative_eq!(value.as_f64().unwrap(), expected, epsilon = 1e-9, max_relative = 1e-9);
}
