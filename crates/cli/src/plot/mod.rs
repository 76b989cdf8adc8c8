//! SVG plots. Each kind describes a [`Figure`]; only `draw` knows the plotting library.

mod draw;
pub mod dual;
mod geometry;
pub mod momentum;
pub mod region;

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use spectral_sphere_io::AtomicFile;

type Point = (f64, f64);

/// Red, green and blue.
#[derive(Clone, Copy, PartialEq)]
struct Colour(u8, u8, u8);

const BLACK: Colour = Colour(0, 0, 0);
const BLUE: Colour = Colour(0, 114, 178);
const VERMILION: Colour = Colour(213, 94, 0);

/// Okabe and Ito's palette, whose colours stay apart for colour-blind readers, without its yellow.
const PALETTE: [Colour; 7] =
    [BLUE, VERMILION, Colour(0, 158, 115), Colour(230, 159, 0), Colour(204, 121, 167), Colour(86, 180, 233), BLACK];

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Line,
    Dashes,
    /// Dots, joined by a thin line.
    Path,
    Ring,
    Diamond,
    /// A filled polygon.
    Area,
}

struct Series {
    /// Its entry in the legend; the same label in several panels has one entry.
    label: String,
    mark: Mark,
    colour: Colour,
    points: Vec<Point>,
}

impl Series {
    fn new(label: impl Into<String>, mark: Mark, colour: Colour, points: impl IntoIterator<Item = Point>) -> Self {
        Self { label: label.into(), mark, colour, points: points.into_iter().collect() }
    }
}

struct Axis {
    label: String,
    range: Range<f64>,
    /// Whether the coordinates are base-10 logarithms of what the ticks show.
    logarithmic: bool,
}

impl Axis {
    fn linear(label: impl Into<String>, range: Range<f64>) -> Self {
        Self { label: label.into(), range, logarithmic: false }
    }

    /// Whole decades that cover these logarithms.
    fn decades(label: impl Into<String>, logarithms: impl Iterator<Item = f64>) -> Self {
        let Range { start, end } = geometry::extent(logarithms);
        Self { label: label.into(), range: start.floor()..end.ceil().max(start.floor() + 1.0), logarithmic: true }
    }
}

struct Panel {
    title: String,
    x: Axis,
    y: Axis,
    /// Drawn in this order, and cut off at the axes.
    series: Vec<Series>,
}

/// Rows of panels, with one legend on their right.
pub struct Figure {
    rows: Vec<Vec<Panel>>,
    /// The width and height of a panel, in pixels.
    panel_size: (u32, u32),
}

/// The file for a plot. It is opened before the work, so that a bad path fails early.
pub struct PlotFile(AtomicFile);

impl PlotFile {
    pub fn create(path: &Path) -> Result<Self> {
        let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
        ensure!(is_svg, "{}: plots are SVG, so the file must end in .svg", path.display());
        Ok(Self(AtomicFile::create(path)?))
    }

    pub fn save(mut self, figure: &Figure) -> Result<()> {
        self.0.write_at(0, draw::svg(figure)?.as_bytes())?;
        Ok(self.0.commit()?)
    }
}
