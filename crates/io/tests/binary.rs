//! Reading `.npy`, `.npz` and `.safetensors`: every valid form, and each way of being damaged.

use std::io::{Cursor, Write};

use half::{bf16, f16};
use spectral_sphere::Matrix;
use spectral_sphere_io::{Float, Result, TensorFile, ThreeD};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

const VALUES: [u8; 6] = [1, 2, 3, 4, 5, 6];

fn expected() -> Vec<Matrix> {
    vec![Matrix::from_rows(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]).unwrap()]
}

fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

fn zip(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive.start_file(*name, SimpleFileOptions::default().compression_method(method)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn read(name: &str, bytes: Vec<u8>, three_d: Option<ThreeD>) -> Result<Vec<Matrix>> {
    let file = TensorFile::from_bytes(name, bytes)?;
    Ok(file.tensors().into_iter().map(|tensor| file.read(tensor, three_d)).collect::<Result<Vec<_>>>()?.concat())
}

#[track_caller]
fn assert_refused(name: &str, bytes: Vec<u8>, message: &str) {
    let error = read(name, bytes, None).unwrap_err().to_string();
    assert!(error.starts_with(name) && error.contains(message), "{error}");
}

#[test]
fn npy_reads_the_same_in_every_type_byte_order_and_layout() {
    type Encode = fn(u8) -> Vec<u8>;
    let types: [(&str, Encode); 11] = [
        ("f8", |value| f64::from(value).to_le_bytes().into()),
        ("f4", |value| f32::from(value).to_le_bytes().into()),
        ("f2", |value| f16::from(value).to_le_bytes().into()),
        ("i8", |value| i64::from(value).to_le_bytes().into()),
        ("i4", |value| i32::from(value).to_le_bytes().into()),
        ("i2", |value| i16::from(value).to_le_bytes().into()),
        ("i1", |value| vec![value]),
        ("u8", |value| u64::from(value).to_le_bytes().into()),
        ("u4", |value| u32::from(value).to_le_bytes().into()),
        ("u2", |value| u16::from(value).to_le_bytes().into()),
        ("u1", |value| vec![value]),
    ];
    for (code, encode) in types {
        for (fortran, values) in [("False", VALUES), ("True", [1, 4, 2, 5, 3, 6])] {
            let little: Vec<_> = values.into_iter().flat_map(encode).collect();
            let big: Vec<_> = values.into_iter().flat_map(|value| encode(value).into_iter().rev()).collect();
            for (order, data) in [('<', little), ('>', big)] {
                let bytes = npy(&format!("{order}{code}"), fortran, "2, 3", &data);
                assert_eq!(read("no-extension", bytes, None).unwrap(), expected(), "{order}{code} {fortran}");
            }
        }
    }
}

#[test]
fn signed_integers_keep_their_sign() {
    for (code, size) in [("<i1", 1), ("<i2", 2), ("<i4", 4), ("<i8", 8)] {
        assert_eq!(read("a.npy", npy(code, "False", "1, 1", &vec![255; size]), None).unwrap()[0][(0, 0)], -1.0);
    }
}

#[test]
fn convolutions_are_flattened_and_stacks_are_split_in_either_layout() {
    for (fortran, data) in [("False", [1, 2, 3, 4, 5, 6, 7, 8]), ("True", [1, 5, 3, 7, 2, 6, 4, 8])] {
        let flat = [Matrix::from_rows(&[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]).unwrap()];
        let stack = [[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]].map(|rows| Matrix::from_rows(&rows).unwrap());
        let three = || npy("|u1", fortran, "2, 2, 2", &data);
        assert_eq!(read("a.npy", npy("|u1", fortran, "2, 1, 2, 2", &data), None).unwrap(), flat);
        assert_eq!(read("a.npy", three(), Some(ThreeD::Convolution)).unwrap(), flat);
        assert_eq!(read("a.npy", three(), Some(ThreeD::Stack)).unwrap(), stack);
        assert_refused("a.npy", three(), "2×2×2 could be a stack of matrices or a convolution");
    }
}

#[test]
fn npz_is_read_compressed_or_not() {
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        let bytes = zip(method, &[("layer.npy", &npy("|u1", "False", "2, 3", &VALUES)), ("notes.txt", b"hello")]);
        assert_eq!(TensorFile::from_bytes("a.npz", bytes.clone()).unwrap().tensors()[0].name(), "layer");
        assert_eq!(read("a.npz", bytes, None).unwrap(), expected());
    }
}

#[test]
fn a_changed_byte_in_an_npz_fails_its_checksum() {
    let mut bytes = zip(CompressionMethod::Stored, &[("layer.npy", &npy("|u1", "False", "2, 3", &VALUES))]);
    let at = bytes.windows(6).position(|window| window == VALUES).unwrap();
    bytes[at] = 9;
    assert_refused("a.npz", bytes, "tensor `layer`: Invalid checksum");
}

#[test]
fn safetensors_gives_names_types_and_metadata() {
    let data: Vec<_> = VALUES.into_iter().flat_map(|value| bf16::from(value).to_le_bytes()).collect();
    let header = r#"{"__metadata__":{"k":"v"},"w":{"dtype":"BF16","shape":[2,3],"data_offsets":[0,12]}}"#;
    // A header of 640 bytes has a length that starts like a pickle.
    let file = TensorFile::from_bytes("a.bin", safetensors(&format!("{header:640}"), &data)).unwrap();
    let tensor = file.tensor("w").unwrap();
    assert_eq!((tensor.float(), &*file.metadata().unwrap()["k"]), (Float::Bf16, "v"));
    assert_eq!(file.read(tensor, None).unwrap(), expected());
}

#[test]
fn every_truncation_is_an_error_and_no_changed_byte_is_a_panic() {
    let array = npy("|u1", "True", "2, 3", &VALUES);
    for (name, bytes) in [
        ("a.npz", zip(CompressionMethod::Deflated, &[("w.npy", &array)])),
        ("a.npy", array),
        ("a.safetensors", safetensors(r#"{"w":{"dtype":"U8","shape":[2,3],"data_offsets":[0,6]}}"#, &VALUES)),
    ] {
        for at in 0..bytes.len() {
            assert!(read(name, bytes[..at].to_vec(), None).is_err(), "{name} cut at {at}");
            for byte in [0, b'0', b'9', 0xff] {
                let changed = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
                let entries = |matrices: Vec<Matrix>| matrices.iter().map(|m| m.rows() * m.columns()).sum::<usize>();
                assert!(read(name, changed, None).map_or(0, entries) <= bytes.len());
            }
        }
    }
}

#[test]
fn a_lying_header_is_refused_with_the_tensor_and_the_cause() {
    let with = |shape: &str, offsets: &str| {
        safetensors(&format!(r#"{{"w":{{"dtype":"U8","shape":[{shape}],"data_offsets":[{offsets}]}}}}"#), &VALUES)
    };
    assert_refused("a.safetensors", with("3,3", "0,6"), "tensor `w`: the shape 3×3 needs 9 bytes but there are 6");
    assert_refused("a.safetensors", with("3,3", "0,9"), "tensor `w`: the shape 3×3 needs 9 bytes but there are 6");
    assert_refused("a.safetensors", with("2,2", "2,6"), "tensor `w`: not a valid .safetensors file: its data overlaps");
    assert_refused("a.safetensors", with("2,2", "0,4"), "its last 2 bytes belong to no tensor");
    assert_refused("a.safetensors", [&[0xff; 8][..], b"{}"].concat(), "its header claims 18446744073709551615 bytes");
    assert_refused("a.npy", npy("|u1", "False", "2, 2", &VALUES), "the file has data left over");
    assert_refused("a.npy", npy("|u1", "False", "2, -3", &VALUES), "no valid shape");
    assert_refused("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "its header claims to be 4294967295 bytes");
}

#[test]
fn a_matrix_past_the_limits_is_refused_from_its_header() {
    for shape in ["32769, 32769", "2147483649, 1", "9999999999999, 9999999999999"] {
        assert_refused("a.npy", npy("<f8", "False", shape, &[]), "is past the limit");
    }
    assert_refused("a.npy", npy("<f8", "False", "32768, 65536", &[]), "is truncated");
}

#[test]
fn what_is_no_real_finite_matrix_is_refused_by_name() {
    assert_refused("a.npy", npy("<c16", "False", "1, 1", &[0; 16]), "its type is complex");
    assert_refused("a.npy", npy("<c8", "False", "1, 1", &[0; 8]), "its type is complex");
    assert_refused("a.npy", npy("|O", "False", "1, 1", b"\x80\x04"), "a pickled Python object");
    assert_refused("a.npy", npy("<f8", "False", "0, 3", &[]), "cannot be empty");
    assert_refused("a.npy", npy("|u1", "False", "6,", &VALUES), "the shape 6 is no matrix");
    let data = [1.0, f32::NAN].map(f32::to_le_bytes).concat();
    assert_refused("a.npy", npy("<f4", "False", "1, 2", &data), "entry [0, 1] of the matrix is NaN");
}

#[test]
fn a_pickle_is_refused_with_the_way_to_convert_it() {
    assert_refused("a.bin", zip(CompressionMethod::Stored, &[("model/data.pkl", b"\x80\x02")]), "save_file(torch.load");
    assert_refused("a.bin", b"\x80\x02\x8a\x0a".to_vec(), "save_file(torch.load");
    assert_refused("a.safetensors", b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "git lfs pull");
}
