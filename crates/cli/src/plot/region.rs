//! The measured rate of heavy ball over `(αλ, β)`, under the theory's curves.

use spectral_sphere::momentum::critical_beta;
use spectral_sphere::words;

use super::{Axis, BLACK, Colour, Figure, Mark, Panel, Point, Series, VERMILION};
use crate::simulation::Grid;

words! {
    /// The coordinates of the picture.
    Axes("axes") {
        /// `αλ` across and β up.
        Parameters = "parameters",
        /// The momentum article's `a = β − αλ` and `b = β + αλ`.
        Article = "article",
    }
}

/// Five steps of the viridis scale, whose lightness falls steadily: rates up to 1, 0.8, …, 0.2.
const BANDS: [Colour; 5] =
    [Colour(253, 231, 37), Colour(94, 201, 98), Colour(33, 145, 140), Colour(59, 82, 139), Colour(68, 1, 84)];
const DIVERGENT: Colour = Colour(222, 222, 222);

pub fn figure(grid: &Grid, axes: Axes) -> Figure {
    let (across, up) = (&grid.alpha_lambdas, &grid.betas);
    let (left, right, top) = (across[0], across[across.len() - 1], up[up.len() - 1]);
    let corners = [(left, 0.0), (right, 0.0), (right, top), (left, top)];
    let mut series = vec![Series::new("measured: diverges", Mark::Area, DIVERGENT, corners)];
    for (band, &colour) in BANDS.iter().enumerate() {
        let [high, low] = [band, band + 1].map(|band| (BANDS.len() - band) as f64 / BANDS.len() as f64);
        series.push(Series::new(format!("measured rate {low} to {high}"), Mark::Area, colour, outline(grid, high)));
    }
    // Evenly spaced in √(αλ), where the curve is a parabola.
    let critical = (0..=100).map(|at| (f64::from(at) / 50.0).powi(2)).map(|s| (s, critical_beta(s)));
    let boundary = [(0.0, 0.0), (0.0, 1.0), (4.0, 1.0), (2.0, 0.0)];
    series.push(Series::new("β < 1, 0 < αλ < 2β + 2", Mark::Line, BLACK, boundary));
    // Black dashes on white show against every band.
    series.push(Series::new("", Mark::Line, Colour(255, 255, 255), critical.clone()));
    series.push(Series::new("critical, β = (1 − √(αλ))²", Mark::Dashes, BLACK, critical));

    let (x, y) = match axes {
        Axes::Parameters => {
            (Axis::linear("step size × curvature, αλ", left..right), Axis::linear("momentum β", 0.0..top))
        }
        Axes::Article => {
            series.push(Series::new(
                "the same edges for β < 0",
                Mark::Dashes,
                VERMILION,
                [(0.0, 0.0), (0.0, -1.0), (2.0, 0.0)],
            ));
            for point in series.iter_mut().flat_map(|series| &mut series.points) {
                *point = (point.1 - point.0, point.1 + point.0);
            }
            (Axis::linear("a = β − αλ", -4.5..1.5), Axis::linear("b = β + αλ", -1.5..5.5))
        }
    };
    let title = "Heavy ball: the factor by which the error shrinks at each step".to_owned();
    Figure { rows: vec![vec![Panel { title, x, y, series }]], panel_size: (620, 420) }
}

/// The outline of the measurements below `level`: up through each row's first crossing of that
/// level, and down through each row's last.
fn outline(grid: &Grid, level: f64) -> Vec<Point> {
    let (mut up, mut down) = (Vec::new(), Vec::new());
    let last_column = grid.alpha_lambdas.len() - 1;
    for (row, &beta) in grid.betas.iter().enumerate() {
        let rate = |column: usize| grid.rates[(row, column)];
        let crossing = |inside: usize, outside: usize| {
            let fraction =
                if inside == outside { 0.0 } else { (level - rate(inside)) / (rate(outside) - rate(inside)) };
            (grid.alpha_lambdas[inside] * (1.0 - fraction) + grid.alpha_lambdas[outside] * fraction, beta)
        };
        let below = || (0..=last_column).filter(|&column| rate(column) < level);
        if let Some((first, last)) = below().next().zip(below().next_back()) {
            up.push(crossing(first, first.saturating_sub(1)));
            down.push(crossing(last, (last + 1).min(last_column)));
        }
    }
    up.extend(down.into_iter().rev());
    up
}
