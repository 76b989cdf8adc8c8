//! Runs a job on every problem in parallel, holding only the tensors in flight in memory.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use spectral_sphere::{Choices, Matrix, Options, Threads, cost};
use spectral_sphere_io::{Tensor, ThreeD};

use super::{Group, Inputs};
use crate::output::{plain, progress};

/// One matrix from each file.
pub struct Problem<'a> {
    /// The tensor's name, with `[index]` after it in a stack.
    pub name: String,
    /// The tensor of the weights.
    pub tensor: &'a Tensor,
    /// The position in a stack, and 0 otherwise.
    pub index: usize,
    /// The weights, the gradient, and one for each further file.
    pub matrices: Vec<Matrix>,
    /// What this job may use.
    pub threads: Threads,
}

impl Problem<'_> {
    /// The options for this problem's threads and for the float type of its weights.
    pub fn options(&self, choices: &Choices) -> Result<Options> {
        Ok(Choices { threads: self.threads, ..*choices }.options(self.tensor.float().tie_spread())?)
    }
}

/// The matrices of a group that have been read and not yet taken: one list for each file.
type Waiting = Mutex<Vec<Vec<Matrix>>>;

impl Inputs {
    /// The job's result for every problem, in the order of the weights' file, under a progress bar.
    /// No job starts after one has failed; its error is given the files' and the tensor's names.
    pub fn map<T: Send>(&self, threads: Threads, job: impl Fn(Problem<'_>) -> Result<T> + Sync) -> Result<Vec<T>> {
        // The largest start first, so that no thread is left with a long job at the end.
        let mut queue: Vec<usize> = Vec::new();
        for (at, group) in self.groups.iter().enumerate() {
            queue.extend(std::iter::repeat_n(at, group.unfolding.count));
        }
        queue.sort_by_key(|&at| Reverse(cost((self.groups[at].unfolding.rows, self.groups[at].unfolding.columns))));
        let waiting: Vec<Waiting> = self.groups.iter().map(|_| Mutex::default()).collect();
        let each = threads.shared_by(queue.len());

        self.check_memory(&queue[..queue.len().min(threads.count())], threads)?;

        let bar = progress(queue.len());
        let next = AtomicUsize::new(0);
        let workers = threads.map(queue.len().min(threads.count()), |_| {
            let mut results = Vec::new();
            while let Some(&at) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                let result = self.take(&self.groups[at], &waiting[at], each).and_then(|problem| {
                    let (index, place) = (problem.index, self.place(&problem.name));
                    let result = job(problem);
                    // An error from a file already says where it is.
                    let placed = result.as_ref().is_err_and(|error| error.is::<spectral_sphere_io::Error>());
                    Ok((at, index, if placed { result? } else { result.context(place)? }))
                });
                results.push(result.inspect_err(|_| next.store(queue.len(), Ordering::Relaxed))?);
                bar.inc(1);
            }
            Ok(results)
        });
        let mut results: Vec<_> = workers.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        results.sort_by_key(|&(at, index, _)| (at, index));
        Ok(results.into_iter().map(|(.., result)| result).collect())
    }

    /// The group's next problem. The first to ask reads its tensors.
    fn take<'a>(&self, group: &'a Group, waiting: &Waiting, threads: Threads) -> Result<Problem<'a>> {
        let mut waiting = waiting.lock().unwrap_or_else(PoisonError::into_inner);
        if waiting.is_empty() {
            let read = self.files.iter().zip(&group.tensors).map(|(file, tensor)| file.read(tensor, self.three_d));
            *waiting = read.collect::<Result<_, _>>()?;
        }
        let matrices = waiting.iter_mut().filter_map(Vec::pop).collect();
        let (tensor, index) = (&group.tensors[0], waiting[0].len());
        let name = match (tensor.shape().len(), self.three_d) {
            (3, Some(ThreeD::Stack)) => format!("{}[{index}]", tensor.name()),
            _ => tensor.name().to_owned(),
        };
        Ok(Problem { name, tensor, index, matrices, threads })
    }

    pub(super) fn place(&self, name: &str) -> String {
        format!("{}: tensor `{}`", self.weights().path().display(), plain(name))
    }
}
