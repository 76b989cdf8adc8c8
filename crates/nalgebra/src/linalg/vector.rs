//! Loops over slices, written so that the compiler vectorises them.

/// Independent partial sums: two registers of the widest instruction set.
const LANES: usize = 16;

/// Longer sums are split, so that their rounding error stays small.
pub(super) const STRETCH: usize = 64 * LANES;

/// Runs `work` compiled for the widest vectors of this processor. Only inlined code gains.
#[inline(always)]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut total = 0.0;
    for (a, b) in a.chunks(STRETCH).zip(b.chunks(STRETCH)) {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
        let mut sum = 0.0;
        if !a.is_empty() {
            let mut sums = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    sums[lane] += a[lane] * b[lane];
                }
            }
            sum = sums.iter().sum();
        }
        for (a, b) in a_rest.iter().zip(b_rest) {
            sum += a * b;
        }
        total += sum;
    }
    total
}

/// `target += factor · source`.
#[inline(always)]
pub(super) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += factor * source;
    }
}
