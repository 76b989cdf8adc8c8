//! Trajectories and the loss of heavy ball.

use super::geometry::{extent, padded};
use super::{Axis, BLACK, Figure, Mark, PALETTE, Panel, Series};
use crate::output::number;
use crate::simulation::{Experiment, Motion};

/// The most lines in one panel that have a colour each.
pub const MOST_LINES: usize = PALETTE.len();

/// A divergent run starts at 1 and is drawn only until it passes this size, so that the others stay visible.
const LARGEST_SHOWN: f64 = 5.0;

/// One experiment shows each curvature. Several show each pair, on the two extreme curvatures.
pub fn figure(experiments: &[Experiment]) -> Figure {
    let first = &experiments[0];
    let mut order: Vec<usize> = (0..first.modes.len()).collect();
    order.sort_by(|&a, &b| first.modes[a].mode.curvature.total_cmp(&first.modes[b].mode.curvature));
    let spread = |most: usize| -> Vec<usize> {
        let count = most.min(order.len());
        (0..count).map(|at| order[at * (order.len() - 1) / (count - 1).max(1)]).collect()
    };
    let steps = experiments.iter().flat_map(|experiment| &experiment.modes).map(|motion| motion.trajectory.len() - 1);
    let steps = steps.max().unwrap_or(0).max(5) as f64;

    let (mut panels, losses): (Vec<_>, Vec<_>) = if let [only] = experiments {
        let lines = spread(MOST_LINES - 1).into_iter().enumerate().map(|(line, at)| {
            let motion = &only.modes[at];
            series(format!("λ = {}, {}", short(motion.mode.curvature), motion.mode.regime), line, shown(motion))
        });
        let title = format!("Trajectories at α = {}, β = {}", short(only.alpha), short(only.beta));
        let loss = Series { colour: BLACK, ..series("loss".to_owned(), 0, logarithms(only)) };
        (vec![positions(title, lines.collect(), steps)], vec![loss])
    } else {
        let label = |experiment: &Experiment| {
            let (alpha, beta, rate) = (short(experiment.alpha), short(experiment.beta), short(experiment.rate));
            format!("α = {alpha}, β = {beta}: rate {rate}")
        };
        let panel = |at: usize| {
            let lines = experiments.iter().enumerate();
            let lines = lines.map(|(line, each)| series(label(each), line, shown(&each.modes[at])));
            positions(format!("Trajectories for λ = {}", short(first.modes[at].mode.curvature)), lines.collect(), steps)
        };
        let losses = experiments.iter().enumerate().map(|(line, each)| series(label(each), line, logarithms(each)));
        (spread(2).into_iter().map(panel).collect(), losses.collect())
    };
    panels.push(Panel {
        title: "Loss".to_owned(),
        x: Axis::linear("step", 0.0..steps),
        y: Axis::decades("|f(w)|, with f = ½Σλw²", heights(&losses)),
        series: losses,
    });
    Figure { rows: vec![panels], panel_size: (400, 340) }
}

fn positions(title: String, series: Vec<Series>, steps: f64) -> Panel {
    let y = Axis::linear("position w", padded(extent(heights(&series).chain([0.0]))));
    Panel { title, x: Axis::linear("step", 0.0..steps), y, series }
}

/// Neighbouring lines differ in their dashes as well as their colours.
fn series(label: String, line: usize, values: impl Iterator<Item = f64>) -> Series {
    let mark = if line.is_multiple_of(2) { Mark::Line } else { Mark::Dashes };
    Series::new(label, mark, PALETTE[line], (0..).map(f64::from).zip(values))
}

fn shown(Motion { mode, trajectory }: &Motion) -> impl Iterator<Item = f64> {
    let last = trajectory.iter().position(|position| !mode.converges && position.abs() > LARGEST_SHOWN);
    trajectory.iter().copied().take(last.map_or(usize::MAX, |last| last + 1))
}

fn logarithms(experiment: &Experiment) -> impl Iterator<Item = f64> {
    experiment.losses.iter().map(|loss| loss.abs().log10())
}

fn heights(series: &[Series]) -> impl Iterator<Item = f64> {
    series.iter().flat_map(|series| &series.points).map(|point| point.1)
}

/// Three significant digits, or all six where that would round to 1 and so hide the verdict.
fn short(value: f64) -> String {
    number(format!("{value:.2e}").parse().ok().filter(|&rounded| rounded != 1.0).unwrap_or(value))
}
