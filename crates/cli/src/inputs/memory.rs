//! An estimate of the memory that a run needs, asked for before it starts.

use anyhow::{Result, ensure};
use spectral_sphere::Threads;
use spectral_sphere_io::Unfolding;

use super::Inputs;

/// What a solve holds beyond its inputs, in copies of the matrix and of its Gram matrix.
const MATRIX_COPIES: usize = 4;
const GRAM_COPIES: usize = 6;
/// The bytes that faer's products reserve in each thread, as seen on an AMD EPYC. One more is
/// allowed for the threads' stacks and the allocator's rounding.
const PACKING_BUFFER: usize = 64 << 20;
/// Up to this many entries, a matrix is not refused for want of those buffers.
const SMALL: usize = 64 * 64;

impl Inputs {
    /// A failed allocation within a solver aborts the process, so the room that the `first` and
    /// largest jobs will need together is asked for, untouched, before they start.
    pub(super) fn check_memory(&self, first: &[usize], threads: Threads) -> Result<()> {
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
}
