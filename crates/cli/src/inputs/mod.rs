//! From the files on the command line to matrices: which tensors belong together, and when each is read.

mod memory;
mod pairing;
mod schedule;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use globset::Glob;
use spectral_sphere::Input;
use spectral_sphere_io::{Tensor, TensorFile, ThreeD, Unfolding};

pub use self::pairing::Skipped;
use crate::arguments::word;

/// The weights, the gradient, and which of their tensors to take.
#[derive(clap::Args)]
pub struct InputArgs {
    /// The weights W: .safetensors, .npy, .npz, or text such as CSV
    #[arg(long, value_name = "FILE")]
    pub weights: PathBuf,
    /// The gradient G. Tensors are paired by name; a lone tensor needs none
    #[arg(long, value_name = "FILE")]
    pub gradient: PathBuf,
    /// Take only tensors whose name matches, such as '*.attn.*'. Can be repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<Glob>,
    /// Whether 3-D tensors are stacks of matrices, or convolutions to flatten to out × rest
    #[arg(long, value_name = "KIND", value_parser = word(ThreeD::ALL, ThreeD::name))]
    three_d: Option<ThreeD>,
}

impl InputArgs {
    /// Opens the weights, the gradient and any `more` files, and pairs their tensors. Only headers
    /// are read. It is an error if that leaves nothing to do.
    pub fn open(&self, more: &[(Input, &Path)]) -> Result<Inputs> {
        let named = [&[(Input::Weights, &*self.weights), (Input::Gradient, &*self.gradient)], more].concat();
        let (roles, paths): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        let files = TensorFile::open_together(&paths)?;
        let (groups, skipped) = pairing::pair(&files, &roles, &self.only, self.three_d)?;
        Ok(Inputs { files, groups, skipped, three_d: self.three_d })
    }
}

/// Whether both paths lead to one existing file.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    fs::canonicalize(first).is_ok_and(|first| fs::canonicalize(second).is_ok_and(|second| first == second))
}

/// Tensors of one shape that belong together, one from each file.
struct Group {
    tensors: Vec<Tensor>,
    unfolding: Unfolding,
}

/// Open files with their tensors paired. [`map`](Self::map) does the work.
pub struct Inputs {
    files: Vec<TensorFile>,
    groups: Vec<Group>,
    three_d: Option<ThreeD>,
    /// The tensors that are in no problem.
    pub skipped: Vec<Skipped>,
}

impl Inputs {
    /// The file of the weights.
    pub fn weights(&self) -> &TensorFile {
        &self.files[0]
    }

    /// The tensors of the weights that have a partner in every other file.
    pub fn paired(&self) -> impl Iterator<Item = &Tensor> {
        self.groups.iter().map(|group| &group.tensors[0])
    }

    /// The number of problems: one for each paired tensor, or for each matrix of a stack.
    pub fn count(&self) -> usize {
        self.groups.iter().map(|group| group.unfolding.count).sum()
    }
}
