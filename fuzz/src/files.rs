//! The file readers.

use spectral_sphere::{Input, Matrix};
use spectral_sphere_io::{TensorFile, ThreeD};

/// Any bytes give an error, or finite matrices with all the entries that the header promised.
/// Written out as text, those read back bit for bit.
pub fn readers(bytes: &[u8]) -> bool {
    let file = match TensorFile::from_bytes("fuzzed", bytes.to_vec()) {
        Ok(file) => file,
        Err(error) => {
            assert!(error.to_string().contains("fuzzed"), "the message does not name the file: {error}");
            return false;
        }
    };
    let mut read = false;
    for tensor in file.tensors() {
        for three_d in [ThreeD::Stack, ThreeD::Convolution] {
            let Ok(matrices) = file.read(tensor, Some(three_d)) else { continue };
            let entries: usize = matrices.iter().map(|matrix| matrix.rows() * matrix.columns()).sum();
            assert_eq!(entries, tensor.shape().iter().product::<usize>());
            matrices.iter().for_each(|matrix| matrix.view().check_finite(Input::Matrix).expect("entries are finite"));
            matrices.first().into_iter().for_each(survives_as_text);
            read = true;
        }
    }
    read
}

/// In the format of NumPy's `savetxt`, where no row or column can be taken for labels.
fn survives_as_text(matrix: &Matrix) {
    let line = |i| (0..matrix.columns()).map(|j| format!("{:.18e}", matrix[(i, j)])).collect::<Vec<_>>().join(" ");
    let text: String = (0..matrix.rows()).map(|i| line(i) + "\n").collect();
    let file = TensorFile::from_bytes("text", text.into_bytes()).expect("clean text opens");
    assert_eq!(file.read(file.tensors()[0], None).expect("clean text reads"), std::slice::from_ref(matrix));
}
