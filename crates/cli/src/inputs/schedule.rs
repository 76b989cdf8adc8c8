//! Runs a job on every problem in parallel, holding only the tensors in flight in memory.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, ensure};
use spectral_sphere::{Matrix, Threads};
use spectral_sphere_io::{Tensor, ThreeD, Unfolding};

use super::{Group, Inputs};
use crate::output::{plain, progress};

/// What a solve holds beyond its inputs, in copies of the matrix and of its Gram matrix.
const MATRIX_COPIES: usize = 4;
const GRAM_COPIES: usize = 6;
/// The bytes that faer's products reserve in each thread, as seen on an AMD EPYC. One more is
/// allowed for the threads' stacks and the allocator's rounding.
const PACKING_BUFFER: usize = 64 << 20;
/// Up to this many entries, a matrix is not refused for want of those buffers.
const SMALL: usize = 64 * 64;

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
        queue.sort_by_key(|&at| Reverse(work(self.groups[at].unfolding)));
        let waiting: Vec<Waiting> = self.groups.iter().map(|_| Mutex::default()).collect();
        let each = if queue.len() < threads.count() { threads } else { Threads::ONE };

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

    /// A failed allocation within a solver aborts the process, so the room that the `first` and
    /// largest jobs will need together is asked for, untouched, before they start.
    fn check_memory(&self, first: &[usize], threads: Threads) -> Result<()> {
        let entries = |&at: &usize| {
            let Unfolding { rows, columns, .. } = self.groups[at].unfolding;
            (self.files.len() + MATRIX_COPIES) as f64 * (rows * columns) as f64
                + (GRAM_COPIES * rows.min(columns).pow(2)) as f64
        };
        let largest = &self.groups[first[0]];
        let Unfolding { rows, columns, .. } = largest.unfolding;
        let buffers = if rows * columns > SMALL { PACKING_BUFFER * (threads.count() + 1) } else { 0 };
        let bytes = (8.0 * first.iter().map(entries).sum::<f64>() + buffers as f64) as usize;
        let mut room = Vec::<u8>::new();
        let granted = room.try_reserve_exact(bytes).is_ok();
        std::hint::black_box(&room);
        let (place, mebibytes) = (self.place(largest.tensors[0].name()), bytes.div_ceil(1 << 20));
        let advice = if first.len() > 1 { "; fewer --threads would need less" } else { "" };
        ensure!(
            granted,
            "{place}: not enough memory: at {rows}×{columns} this run needs about {mebibytes} MiB{advice}"
        );
        Ok(())
    }

    fn place(&self, name: &str) -> String {
        format!("{}: tensor `{}`", self.weights().path().display(), plain(name))
    }
}

/// In proportion to the time that a solve takes.
fn work(Unfolding { rows, columns, .. }: Unfolding) -> usize {
    (rows * columns).saturating_mul(rows.min(columns))
}
