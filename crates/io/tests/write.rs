//! Writing: other libraries can read the result, and a failure changes nothing.

use std::fs;
use std::path::Path;

use safetensors::{Dtype, SafeTensors};
use spectral_sphere::{Layout, Matrix};
use spectral_sphere_io::{Float, Metadata, Result, Tensor, TensorFile, TensorWriter, ThreeD};

fn save(path: &Path, float: Float, matrix: &Matrix) -> Result<()> {
    let writer =
        TensorWriter::create(path, vec![Tensor::new("w", vec![matrix.rows(), matrix.columns()], float)], None)?;
    writer.write("w", 0, matrix.view())?;
    writer.finish()
}

fn load(path: &Path) -> Vec<Matrix> {
    let file = TensorFile::open(path).unwrap();
    file.read(file.tensors()[0], Some(ThreeD::Stack)).unwrap()
}

#[test]
fn every_float_type_round_trips_past_one_chunk_from_either_layout() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.safetensors");
    let matrix = Matrix::from_fn(300, 120, |i, j| ((i * 7 + j) % 251) as f64 / 64.0 - 2.0);
    for &float in Float::ALL {
        for layout in [Layout::RowMajor, Layout::ColumnMajor] {
            save(&path, float, &matrix.view().to_layout(layout)).unwrap();
            assert_eq!(load(&path)[0], matrix, "{float}");
        }
    }
}

#[test]
fn npy_output_is_read_by_another_library() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("W.NPY");
    save(&path, Float::F32, &Matrix::from_rows(&[[1.0, 2.0, 3.0], [4.0, 5.0, 0.1]]).unwrap()).unwrap();
    let bytes = fs::read(&path).unwrap();
    let array = npyz::NpyFile::new(&bytes[..]).unwrap();
    assert_eq!((array.shape(), bytes.len() % 64), (&[2, 3][..], 24));
    assert_eq!(array.into_vec::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0, 5.0, 0.1]);
}

#[test]
fn copies_stacks_and_metadata_reach_the_reference_reader_aligned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.safetensors");
    let odd = safetensors::tensor::TensorView::new(Dtype::F8_E4M3, vec![3], &[1, 0xff, 3]).unwrap();
    let source = TensorFile::from_bytes("old", safetensors::serialize([("a", odd)], None).unwrap()).unwrap();
    let tensors = vec![source.tensors()[0].clone(), Tensor::new("b", vec![2, 1, 1], Float::F64)];
    let writer = TensorWriter::create(&path, tensors, Some(&Metadata::from([("k".into(), "v".into())]))).unwrap();
    writer.write("b", 1, Matrix::diagonal(&[8.0]).view()).unwrap();
    writer.copy(&source, source.tensors()[0]).unwrap();
    writer.write("b", 0, Matrix::diagonal(&[7.0]).view()).unwrap();
    assert!(writer.write("b", 2, Matrix::diagonal(&[9.0]).view()).is_err());
    writer.finish().unwrap();

    let bytes = fs::read(&path).unwrap();
    let saved = SafeTensors::deserialize(&bytes).unwrap();
    assert_eq!(saved.tensor("a").unwrap().data(), [1, 0xff, 3]);
    assert_eq!(saved.tensor("b").unwrap().data(), [7f64, 8.0].map(f64::to_le_bytes).concat());
    let (size, header) = SafeTensors::read_metadata(&bytes).unwrap();
    assert_eq!((size + header.info("b").unwrap().data_offsets.0) % 8, 0);
    assert_eq!(header.metadata().as_ref().unwrap()["k"], "v");
}

#[test]
fn a_failed_or_unfinished_write_leaves_the_old_file_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.npy");
    fs::write(&path, "old").unwrap();
    for (float, entry, message) in [
        (Float::F16, 7e4, "7.000e4 do not fit in f16"),
        (Float::F16, 1e-7, "1.000e-7 do not fit in f16"),
        (Float::F32, 1e39, "do not fit in f32"),
        (Float::F32, 1e-300, "do not fit in f32"),
        (Float::F64, f64::NAN, "is NaN"),
        (Float::Bf16, 1.0, "cannot hold bf16"),
    ] {
        let error = save(&path, float, &Matrix::diagonal(&[entry])).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let unfinished = TensorWriter::create(&path, vec![Tensor::new("w", vec![1, 1], Float::F64)], None).unwrap();
    assert!(unfinished.finish().is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions_and_its_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real.npy"), folder.path().join("latest.npy"));
    symlink("real.npy", &link).unwrap();
    save(&link, Float::F64, &Matrix::diagonal(&[1.0])).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    save(&link, Float::F64, &Matrix::diagonal(&[2.0])).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    assert!(save(&link, Float::F64, &Matrix::diagonal(&[3.0])).unwrap_err().to_string().contains("read-only"));
    assert_eq!(load(&real), [Matrix::diagonal(&[2.0])]);
}

#[test]
fn a_repeated_or_transposed_matrix_does_not_fill_a_stack() {
    let folder = tempfile::tempdir().unwrap();
    let stack = vec![Tensor::new("w", vec![2, 2, 3], Float::F64)];
    let writer = TensorWriter::create(folder.path().join("w.npy"), stack, None).unwrap();
    let matrix = Matrix::zeros(2, 3);
    writer.write("w", 0, matrix.view()).unwrap();
    assert!(writer.write("w", 0, matrix.view()).unwrap_err().to_string().contains("twice"));
    assert!(writer.write("w", 1, matrix.view().transposed()).is_err());
    assert!(writer.finish().is_err());
}
