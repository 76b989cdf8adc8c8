//! The symmetric rule when every singular value of the weights is tied.

use spectral_sphere::{Result, Route, Threads, Work};

use super::Proposal;
use super::normals::Pairs;
use crate::linalg::{Dense, Qr, Svd, plain, product, transposed};

/// With `O = UVᵀ` and `A = msign(GOᵀ − OGᵀ)`, the optimum is `Φ = ½(A − Aᵀ)·O`.
///
/// `A` lives in the span of `U` and `G`, so it is formed there, in at most `2m` dimensions.
pub(super) fn all_tied(gradient: &Dense, pairs: &Pairs, threads: Threads) -> Result<Proposal> {
    let columns = gradient.ncols();
    let mut both = pairs.left.clone().resize_horizontally(2 * columns, 0.0);
    both.columns_mut(columns, columns).copy_from(&product(plain(gradient), plain(&pairs.right), threads));
    let Qr { q, r } = Qr::new(both, threads);

    let half = product(plain(&r).columns(columns, columns), transposed(&r).rows(0, columns), threads);
    let svd = Svd::new(&half - half.transpose(), threads)?;
    let sign = svd.polar(threads);
    let skew = (&sign - sign.transpose()) * 0.5;
    let frame = product(plain(&r).columns(0, columns), transposed(&pairs.right), threads);
    Ok(Proposal {
        direction: q.apply(product(plain(&skew), plain(&frame), threads), threads),
        multiplier: None,
        dual_bound: 0.5 * svd.nuclear_norm(),
        work: Work::new(Route::ClosedForm, 1, 0),
    })
}
