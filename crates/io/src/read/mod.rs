//! Reading: headers when a file is opened, entries one tensor at a time.

mod format;
pub(crate) mod npy;
mod npz;
pub(crate) mod safetensors;
mod source;
mod text;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use spectral_sphere::{Input, Layout, Matrix};
use zip::ZipArchive;

use self::format::Format;
use self::npy::Encoding;
use self::source::Source;
use self::text::Table;
use crate::error::reserve;
use crate::{Cause, Error, Float, Result, Tensor, ThreeD, Unfolding};

/// Entries are converted this many at a time, so that their bytes stay in the cache.
pub(crate) const CHUNK: usize = 1 << 15;

/// The free-form strings in the header of a `.safetensors` file.
pub type Metadata = BTreeMap<String, String>;

/// A tensor, and where its entries are.
struct Entry {
    tensor: Tensor,
    encoding: Encoding,
    /// Its position in the archive, for `.npz`.
    member: usize,
}

enum Storage {
    Plain(Source),
    Archive(ZipArchive<Source>),
}

/// A file that has been parsed, except that a text file's labels may still be in doubt.
enum Parsed {
    Binary(TensorFile),
    Text(PathBuf, Table),
}

/// An open `.npy`, `.npz`, `.safetensors` or text file. Several threads can read from it at once.
pub struct TensorFile {
    path: PathBuf,
    storage: Storage,
    entries: Vec<Entry>,
    positions: HashMap<String, usize>,
    metadata: Option<Metadata>,
    has_names: bool,
}

impl TensorFile {
    /// Opens a file and checks its headers against its size.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Parsed::open(path.as_ref())?.settle(None)
    }

    /// Opens files whose tensors have the same shapes, such as weights and their gradient.
    ///
    /// Where a text file's first row or column could be labels or entries, the other files decide.
    pub fn open_together(paths: &[&Path]) -> Result<Vec<Self>> {
        let parsed = paths.iter().map(|path| Parsed::open(path)).collect::<Result<Vec<_>>>()?;
        let shape = parsed.iter().find_map(Parsed::certain_shape);
        parsed.into_iter().map(|file| file.settle(shape)).collect()
    }

    /// Reads a file's contents from memory. `name` stands for its path.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: Vec<u8>) -> Result<Self> {
        let path = name.as_ref();
        Parsed::new(path, Source::from_bytes(bytes)).map_err(|cause| cause.in_file(path))?.settle(None)
    }

    fn new(path: &Path, storage: Storage, entries: Vec<Entry>, has_names: bool) -> Self {
        let positions = entries.iter().enumerate().map(|(at, entry)| (entry.tensor.name.clone(), at)).collect();
        Self { path: path.to_owned(), storage, entries, positions, metadata: None, has_names }
    }

    /// The path that was opened.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The tensors: by name for `.safetensors`, and in the archive's order for `.npz`.
    pub fn tensors(&self) -> Vec<&Tensor> {
        self.entries.iter().map(|entry| &entry.tensor).collect()
    }

    /// The tensor of this name.
    pub fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.positions.get(name).map(|&at| &self.entries[at].tensor)
    }

    /// Whether the format stores names. `.npy` and text do not.
    pub fn has_names(&self) -> bool {
        self.has_names
    }

    /// The metadata, if this is a `.safetensors` file that has any.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.metadata.as_ref()
    }

    /// The matrices that [`read`](Self::read) would return, from the header alone. From four
    /// dimensions on, a tensor is a convolution and is flattened to `out × rest`.
    ///
    /// Fails for a vector, an empty tensor, entries that are not real numbers, a matrix past the
    /// limits, and a 3-D tensor without `three_d`.
    pub fn unfold(&self, tensor: &Tensor, three_d: Option<ThreeD>) -> Result<Unfolding> {
        tensor.unfold(three_d).map_err(|cause| self.error(tensor, cause))
    }

    /// Reads one of this file's tensors as finite, row-major matrices: one, except for a stack.
    pub fn read(&self, tensor: &Tensor, three_d: Option<ThreeD>) -> Result<Vec<Matrix>> {
        let Unfolding { count, rows, columns } = self.unfold(tensor, three_d)?;
        self.with_bytes(tensor, |stream| {
            let (size, decode) = tensor.element.decoder()?;
            let entries = rows * columns;
            let mut chunk = vec![0; entries.min(CHUNK) * size];
            let mut matrices = reserve(count)?;
            for _ in 0..count {
                let mut values = reserve(entries)?;
                while values.len() < entries {
                    let bytes = &mut chunk[..(entries - values.len()).min(CHUNK) * size];
                    stream.read_exact(bytes)?;
                    decode(bytes, &mut values);
                }
                let matrix = Matrix::new(rows, columns, Layout::RowMajor, values)?;
                matrix.view().check_finite(Input::Matrix)?;
                matrices.push(matrix);
            }
            Ok(matrices)
        })
    }

    /// Calls `consume` with the tensor's entries as little-endian, row-major bytes.
    pub(crate) fn with_bytes<T>(
        &self,
        tensor: &Tensor,
        consume: impl FnOnce(&mut dyn Read) -> Result<T, Cause>,
    ) -> Result<T> {
        let entry = self.positions.get(&tensor.name).map(|&at| &self.entries[at]);
        let Some(entry) = entry.filter(|entry| entry.tensor == *tensor) else {
            return Err(self.error(tensor, Cause::Unsupported("it is not in this file".into())));
        };
        self.storage.with_bytes(entry, consume).map_err(|cause| self.error(tensor, cause))
    }

    fn error(&self, tensor: &Tensor, cause: Cause) -> Error {
        Error { path: self.path.clone(), tensor: self.has_names.then(|| tensor.name.clone()), cause }
    }
}

impl Storage {
    fn with_bytes<T>(
        &self,
        entry: &Entry,
        consume: impl FnOnce(&mut dyn Read) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        let Entry { tensor, encoding, member } = entry;
        let length = tensor.bytes()?;
        let plain = |stream: &mut dyn Read| {
            let mut stream = stream.take(length as u64);
            if encoding.is_plain() {
                return consume(&mut stream);
            }
            let mut bytes = reserve(length)?;
            if stream.read_to_end(&mut bytes)? < length {
                return Err(Cause::Damaged("its data is truncated".into()));
            }
            consume(&mut &encoding.to_plain(tensor, bytes)?[..])
        };
        match self {
            Self::Plain(source) => plain(&mut source.at(encoding.offset)),
            Self::Archive(archive) => {
                let mut archive = archive.clone();
                let mut stream = archive.by_index(*member).map_err(npz::damaged)?;
                io::copy(&mut stream.by_ref().take(encoding.offset), &mut io::sink())?;
                let result = plain(&mut stream)?;
                // The checksum is compared only on reaching the end.
                match stream.read(&mut [0])? {
                    0 => Ok(result),
                    _ => Err(Cause::Damaged("it has more data than its header says".into())),
                }
            }
        }
    }
}

impl Parsed {
    fn open(path: &Path) -> Result<Self> {
        Source::open(path).and_then(|source| Self::new(path, source)).map_err(|cause| cause.in_file(path))
    }

    fn new(path: &Path, source: Source) -> Result<Self, Cause> {
        Ok(Self::Binary(match Format::of(path, &source.slice(0, format::START)?)? {
            Format::Text => return Ok(Self::Text(path.to_owned(), Table::parse(&source.slice(0, u64::MAX)?)?)),
            Format::Npy => {
                let (tensor, encoding) = npy::header(stem(path), &mut source.at(0), source.length())?;
                TensorFile::new(path, Storage::Plain(source), vec![Entry { tensor, encoding, member: 0 }], false)
            }
            Format::Npz => {
                let (archive, entries) = npz::open(source)?;
                TensorFile::new(path, Storage::Archive(archive), entries, true)
            }
            Format::Safetensors => {
                let (entries, metadata) = safetensors::header(&source)?;
                TensorFile { metadata, ..TensorFile::new(path, Storage::Plain(source), entries, true) }
            }
        }))
    }

    /// The shape of the file's only matrix, if there is no doubt about it.
    fn certain_shape(&self) -> Option<(usize, usize)> {
        match self {
            Self::Text(_, table) => table.certain_shape(),
            Self::Binary(file) => match file.entries[..] {
                [Entry { ref tensor, .. }] if tensor.shape.len() == 2 => Some((tensor.shape[0], tensor.shape[1])),
                _ => None,
            },
        }
    }

    fn settle(self, expected: Option<(usize, usize)>) -> Result<TensorFile> {
        let (path, table) = match self {
            Self::Binary(file) => return Ok(file),
            Self::Text(path, table) => (path, table),
        };
        let matrix = table.into_matrix(expected).map_err(|cause| cause.in_file(&path))?;
        let tensor = Tensor::new(stem(&path), vec![matrix.rows(), matrix.columns()], Float::F64);
        let source = Source::from_bytes(Float::F64.encode(&matrix.into_data(Layout::RowMajor)));
        let entry = Entry { tensor, encoding: Encoding::default(), member: 0 };
        Ok(TensorFile::new(&path, Storage::Plain(source), vec![entry], false))
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
