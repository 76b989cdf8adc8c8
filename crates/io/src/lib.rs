//! Tensor files: `.npy`, `.npz`, `.safetensors` and text in, `.npy` and `.safetensors` out.
//!
//! A [`TensorFile`] reads only headers when it is opened, and then one tensor at a time. A
//! [`TensorWriter`] takes tensors in any order, and replaces its target only when all are there.
//!
//! ```
//! use spectral_sphere_io::{Float, Tensor, TensorFile, TensorWriter};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("weights.safetensors");
//! let text = TensorFile::from_bytes("weights.csv", b"1,0\n0,0.5\n".to_vec())?;
//! let matrices = text.read(text.tensors()[0], None)?;
//!
//! let writer = TensorWriter::create(&path, vec![Tensor::new("layer", vec![2, 2], Float::Bf16)], None)?;
//! writer.write("layer", 0, matrices[0].view())?;
//! writer.finish()?;
//!
//! let saved = TensorFile::open(&path)?;
//! assert_eq!(saved.read(saved.tensors()[0], None)?, matrices);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod element;
mod error;
mod read;
mod tensor;
mod write;

pub use element::Float;
pub use error::{Cause, Error, Result};
pub use read::{Metadata, TensorFile};
pub use tensor::{Tensor, ThreeD, Unfolding};
pub use write::{AtomicFile, TensorWriter};
