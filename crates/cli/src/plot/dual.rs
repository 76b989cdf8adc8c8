//! `h(λ) = ⟨Θ, msign(G + λΘ)⟩`, with the answer and the path of the published iteration.

use anyhow::Result;
use spectral_sphere::{Iterate, Matrix, Method, Options, Published, Solution, Solver, Threads, View};

use super::geometry::{extent, padded};
use super::{Axis, BLACK, BLUE, Figure, Mark, Panel, Point, Series, VERMILION};

/// The most matrices in one figure. Each takes a row, and `2·SAMPLES` polar factors.
pub const MOST_ROWS: usize = 8;
/// Values of `h` on each side of the answer.
const SAMPLES: usize = 20;
/// As in the article's example.
const ITERATIONS: usize = 10;
/// Smaller tangent errors are rounding, and are drawn at this height.
const FLOOR: f64 = 1e-16;

const PATH: &str = "published iteration";

/// The panels for one matrix.
pub struct Row(Vec<Panel>);

pub fn figure(rows: Vec<Row>) -> Figure {
    Figure { rows: rows.into_iter().map(|row| row.0).collect(), panel_size: (400, 320) }
}

/// `found` is the solution under `options`; the other method is run here. At a tie there is no
/// single λ, so only the iteration's error is drawn.
pub fn row(
    name: &str,
    solver: &dyn Solver,
    [weights, gradient]: [View<'_>; 2],
    options: &Options,
    found: &Solution,
) -> Result<Row> {
    let is_certified = options.method == Method::Certified;
    let published = Method::Published(Published { iterations: ITERATIONS, ..Published::default() });
    let method = if is_certified { published } else { Method::Certified };
    let other = solver.solve_from(weights, gradient, &Options { method, ..*options }, found.top.as_ref())?;
    let (answer, history) = if is_certified { (found, &other.history) } else { (&other, &found.history) };

    let Some(root) = answer.multiplier.scalar() else {
        let title = format!("{}: {} tied values, so no single λ", shortened(name), answer.multiplicity);
        return Ok(Row(vec![errors(title, history, answer)]));
    };
    let normal = match &answer.top {
        Some(top) => Matrix::from_fn(weights.rows(), weights.columns(), |i, j| top.left[(i, 0)] * top.right[(j, 0)]),
        None => {
            let norm = weights.frobenius_norm();
            weights.map(|entry| entry / norm)
        }
    };

    // The view covers the path, and the mean singular value, over which `h` changes markedly.
    let mean = answer.objective / weights.rows().min(weights.columns()) as f64;
    let reach = if mean == 0.0 && root == 0.0 { 1.0 } else { mean.max(1e-3 * root.abs()).max(1e-305) };
    // λ is taken in a power of ten that keeps the ticks short, and in which the view cannot overflow.
    let largest = history.iter().fold(reach.max(root.abs()), |most, iterate| iterate.multipliers[0].abs().max(most));
    let exponent = Some(largest.log10().floor()).filter(|exponent| exponent.abs() > 1.0).unwrap_or(0.0);
    let unit = 10f64.powf(exponent);
    let (root, reach) = (root / unit, reach / unit);
    let path: Vec<_> = history.iter().map(|iterate| (iterate.multipliers[0] / unit, iterate.tangent_error)).collect();
    let view = padded(extent(path.iter().map(|point| point.0).chain([root - reach, root + reach])));

    // `h` does not depend on the scale of the sum.
    let h = |multiplier: f64| -> Result<Point> {
        let shifted = gradient.zip_with(normal.view(), |g, theta| g / unit + multiplier * theta);
        Ok((multiplier, normal.view().dot(solver.msign(shifted.view(), Threads::ONE)?.view())))
    };
    // The samples crowd towards the answer, where `h` may be steep or jump.
    let samples = options.threads.map(2 * SAMPLES, |at| {
        let (end, fraction) = ([view.start, view.end][at % 2], (at / 2 + 1) as f64 / SAMPLES as f64);
        h(root + (end - root) * (4.0 * fraction).sinh() / 4f64.sinh())
    });
    let mut curve = [samples.into_iter().collect::<Result<Vec<_>>>()?, path.clone()].concat();
    curve.sort_by(|a, b| a.0.total_cmp(&b.0));

    let label =
        if exponent == 0.0 { "multiplier λ".to_owned() } else { format!("multiplier λ, in units of 1e{exponent}") };
    let panel = Panel {
        title: shortened(name),
        x: Axis::linear(label, view),
        y: Axis::linear("tangent error h(λ)", padded(extent(curve.iter().map(|point| point.1).chain([-1e-3, 1e-3])))),
        series: vec![
            Series::new("h(λ)", Mark::Line, BLUE, curve),
            Series::new(PATH, Mark::Path, VERMILION, path.clone()),
            Series::new("its start", Mark::Ring, VERMILION, path.first().copied()),
            Series::new("certified answer", Mark::Diamond, BLACK, [(root, 0.0)]),
        ],
    };
    Ok(Row(vec![panel, errors("Tangent error at each step".to_owned(), history, answer)]))
}

fn errors(title: String, history: &[Iterate], answer: &Solution) -> Panel {
    let height = |error: f64| error.abs().max(FLOOR).log10();
    let path: Vec<_> =
        (0..).zip(history).map(|(step, iterate)| (f64::from(step), height(iterate.tangent_error))).collect();
    let (last, certified) = (path.len().max(ITERATIONS) as f64, height(answer.residuals.tangent_error));
    Panel {
        title,
        x: Axis::linear("step", 0.0..last),
        y: Axis::decades("|tangent error|", path.iter().map(|point| point.1 + 0.5).chain([certified - 0.5, 0.0])),
        series: vec![
            Series::new(PATH, Mark::Path, VERMILION, path),
            Series::new("certified error", Mark::Dashes, BLACK, [(0.0, certified), (last, certified)]),
        ],
    }
}

/// The end of a name that is too long for a title.
fn shortened(name: &str) -> String {
    const MOST: usize = 42;
    match name.chars().count() {
        ..=MOST => name.to_owned(),
        count => format!("…{}", name.chars().skip(count - MOST + 1).collect::<String>()),
    }
}
