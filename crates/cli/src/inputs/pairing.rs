//! Pairs tensors across files by name, and accounts for those that are left over.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail};
use globset::{Glob, GlobSet};
use serde::Serialize;
use spectral_sphere::Input;
use spectral_sphere_io::{Cause, Tensor, TensorFile, ThreeD};

use super::Group;
use crate::output::plain;

/// A tensor that takes part in no problem.
#[derive(Serialize)]
pub struct Skipped {
    pub name: String,
    pub shape: Vec<usize>,
    pub reason: String,
}

/// The first file holds the weights, and gives the groups their order.
pub(super) fn pair(
    files: &[TensorFile],
    roles: &[Input],
    only: &[Glob],
    three_d: Option<ThreeD>,
) -> Result<(Vec<Group>, Vec<Skipped>)> {
    let globs = GlobSet::new(only)?;
    // A name such as `layers[0]` selects itself, although as a pattern it would not.
    let is_selected =
        |name: &str| only.is_empty() || globs.is_match(name) || only.iter().any(|glob| glob.glob() == name);
    let is_candidate = |tensor: &&Tensor| is_selected(tensor.name()) && is_matrix(tensor);
    let weights = &files[0];
    let candidates = weights.tensors().into_iter().filter(is_candidate).count();

    // The tensor that needs no name: each file has one, or the one without names meets one candidate.
    let lone: Vec<_> = files
        .iter()
        .map(|file| match (&file.tensors()[..], file.has_names() && weights.has_names()) {
            (&[tensor], true) => Some(tensor).filter(|_| weights.tensors().len() == 1),
            (&[tensor], false) => Some(tensor).filter(|_| candidates == 1 || !weights.has_names()),
            (tensors, false) => only_one(tensors.iter().copied().filter(is_candidate)),
            _ => None,
        })
        .collect();

    let (mut groups, mut skipped) = (Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for tensor in weights.tensors() {
        let partners: Vec<_> =
            files.iter().zip(&lone).map(|(file, &lone)| file.tensor(tensor.name()).or(lone)).collect();
        let selected = is_selected(tensor.name())
            || (!weights.has_names() && partners.iter().flatten().any(|partner| is_selected(partner.name())));
        seen.insert(tensor.name());
        let reason = match partners.iter().position(Option::is_none) {
            _ if !selected => "not selected".to_owned(),
            _ if !is_matrix(tensor) => "not a matrix".to_owned(),
            Some(file) => format!("no {}", roles[file]),
            None => {
                let tensors: Vec<_> = partners.into_iter().flatten().collect();
                seen.extend(tensors.iter().map(|tensor| tensor.name()));
                groups.push(group(files, roles, &tensors, three_d)?);
                continue;
            }
        };
        skipped.push(Skipped::new(tensor, reason));
    }
    for tensor in files[1..].iter().flat_map(TensorFile::tensors) {
        if seen.insert(tensor.name()) {
            skipped.push(Skipped::new(tensor, "no weights".to_owned()));
        }
    }
    if groups.is_empty() {
        let contents: Vec<_> = files.iter().map(contents).collect();
        let advice = if only.is_empty() { "" } else { " and matches --only" };
        bail!("found no matrix that is in every file under one name{advice}: {}", contents.join("; "));
    }
    Ok((groups, skipped))
}

impl Skipped {
    fn new(tensor: &Tensor, reason: String) -> Self {
        Self { name: tensor.name().to_owned(), shape: tensor.shape().to_vec(), reason }
    }
}

fn is_matrix(tensor: &Tensor) -> bool {
    tensor.shape().len() >= 2
}

fn only_one<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// Checks from the headers that these partners can be read, and have one shape.
fn group(files: &[TensorFile], roles: &[Input], tensors: &[&Tensor], three_d: Option<ThreeD>) -> Result<Group> {
    let unfold = |file: usize| {
        files[file].unfold(tensors[file], three_d).map_err(|error| match error.cause {
            Cause::ThreeD { .. } => anyhow!("{error}; say which with --three-d stack or --three-d conv"),
            _ => error.into(),
        })
    };
    let unfolding = unfold(0)?;
    for (file, tensor) in tensors.iter().enumerate().skip(1) {
        unfold(file)?;
        if tensor.shape() != tensors[0].shape() {
            let transposed = tensor.shape().iter().eq(tensors[0].shape().iter().rev());
            bail!(
                "{}: {} `{}` is {} but its weights in {} are {}{}",
                files[file].path().display(),
                roles[file],
                plain(tensor.name()),
                tensor.shape_text(),
                files[0].path().display(),
                tensors[0].shape_text(),
                if transposed { "; is one of them transposed?" } else { "" }
            );
        }
    }
    Ok(Group { tensors: tensors.iter().map(|&tensor| tensor.clone()).collect(), unfolding })
}

/// A file's first few tensors, for a message.
fn contents(file: &TensorFile) -> String {
    const SHOWN: usize = 3;
    let tensors = file.tensors();
    let mut shown: Vec<_> = tensors
        .iter()
        .take(SHOWN)
        .map(|tensor| format!("`{}` ({})", plain(tensor.name()), tensor.shape_text()))
        .collect();
    match tensors.len() {
        0 => shown.push("no tensors".to_owned()),
        1..=SHOWN => {}
        count => shown.push(format!("{} more", count - SHOWN)),
    }
    format!("{} has {}", file.path().display(), shown.join(", "))
}
