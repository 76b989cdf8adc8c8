//! A [`Figure`] as SVG, through plotters.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::geometry::{clip, thin};
use super::{Axis, Colour, Figure, Mark, Panel, Series};
use crate::output::{number, plain};

/// plotters rounds to whole units, so a pixel is this many, which keeps curves smooth.
const UNITS: i32 = 4;
/// About two points for each pixel of a panel's width.
const MOST_POINTS: usize = 800;
/// A path with more points than this is drawn without dots.
const MOST_DOTS: usize = 40;
/// The height of a line of the legend, and the mean width of its letters, in pixels.
const LEGEND_LINE: i32 = 21;
const LEGEND_LETTER: i32 = 7;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub(super) fn svg(figure: &Figure) -> Result<String> {
    let mut legend: Vec<&Series> = Vec::new();
    for series in figure.rows.iter().flatten().flat_map(|panel| &panel.series) {
        if !series.label.is_empty()
            && legend.iter().all(|listed| (&listed.label, listed.colour) != (&series.label, series.colour))
        {
            legend.push(series);
        }
    }
    let letters = legend.iter().map(|series| series.label.chars().count()).max().unwrap_or(0) as i32;
    let columns = figure.rows.iter().map(Vec::len).max().unwrap_or(1);
    let panels_width = columns as i32 * figure.panel_size.0 as i32;
    let width = panels_width + 48 + LEGEND_LETTER * letters;
    let height = figure.rows.len() as i32 * figure.panel_size.1 as i32;

    let mut text = String::new();
    let root =
        SVGBackend::with_string(&mut text, ((width * UNITS) as u32, (height * UNITS) as u32)).into_drawing_area();
    root.fill(&WHITE)?;
    let (panels, side) = root.split_horizontally(panels_width * UNITS);
    for (row, area) in figure.rows.iter().zip(panels.split_evenly((figure.rows.len(), 1))) {
        for (panel, area) in row.iter().zip(area.split_evenly((1, row.len()))) {
            draw_panel(panel, &area)?;
        }
    }
    for (line, series) in (0..).zip(legend) {
        let y = (44 + LEGEND_LINE * line) * UNITS;
        let sample = match series.mark {
            Mark::Line | Mark::Dashes => vec![(0, y), (28 * UNITS, y)],
            Mark::Path | Mark::Ring | Mark::Diamond => vec![(14 * UNITS, y)],
            Mark::Area => [(0, -8), (28, -8), (28, 8), (0, 8)].map(|(dx, dy)| (dx * UNITS, y + dy * UNITS)).to_vec(),
        };
        draw_mark(series, sample, &side)?;
        side.draw_text(&plain(&series.label), &font(13).pos(Pos::new(HPos::Left, VPos::Center)), (36 * UNITS, y))?;
    }
    root.present()?;
    drop((root, panels, side));
    let size = |scale: i32| format!("width=\"{}\" height=\"{}\"", width * scale, height * scale);
    Ok(text.replacen(&size(UNITS), &size(1), 1).replace(" opacity=\"1\"", ""))
}

/// plotters divides font sizes by 1.24.
fn font(pixels: i32) -> TextStyle<'static> {
    ("sans-serif", 1.24 * f64::from(pixels * UNITS)).into()
}

fn draw_panel(panel: &Panel, area: &Area<'_>) -> Result<()> {
    let (x, y) = (&panel.x, &panel.y);
    let mut chart = ChartBuilder::on(area)
        .margin_top(34 * UNITS)
        .margin_right(18 * UNITS)
        .margin_left(8 * UNITS)
        .margin_bottom(6 * UNITS)
        .x_label_area_size(42 * UNITS)
        .y_label_area_size(62 * UNITS)
        .build_cartesian_2d(x.range.clone(), y.range.clone())?;
    chart
        .configure_mesh()
        .x_labels(ticks(x))
        .y_labels(ticks(y))
        .max_light_lines(0)
        .bold_line_style(RGBColor(228, 228, 228).stroke_width(UNITS as u32))
        .axis_style(BLACK.stroke_width(UNITS as u32))
        .set_all_tick_mark_size(4 * UNITS)
        .label_style(font(12))
        .axis_desc_style(font(13))
        .x_label_formatter(&|&value| tick(x, value))
        .y_label_formatter(&|&value| tick(y, value))
        .x_desc(&x.label)
        .y_desc(&y.label)
        .draw()?;
    area.draw_text(&plain(&panel.title), &font(14), (70 * UNITS, 11 * UNITS))?;

    let (left, top) = area.get_base_pixel();
    for series in &panel.series {
        let pieces = match series.mark {
            Mark::Line | Mark::Dashes => clip(&thin(&series.points, MOST_POINTS), &x.range, &y.range),
            Mark::Path => vec![thin(&series.points, MOST_POINTS)],
            Mark::Ring | Mark::Diamond | Mark::Area => vec![series.points.clone()],
        };
        for piece in pieces {
            let mut points: Vec<_> =
                piece.iter().map(|point| chart.backend_coord(point)).map(|(x, y)| (x - left, y - top)).collect();
            points.dedup();
            draw_mark(series, points, area)?;
        }
    }
    Ok(())
}

/// The most ticks: on a logarithmic axis, no more than there are whole decades.
fn ticks(axis: &Axis) -> usize {
    if axis.logarithmic { ((axis.range.end - axis.range.start) as usize + 1).min(9) } else { 9 }
}

fn tick(axis: &Axis, value: f64) -> String {
    if axis.logarithmic { format!("1e{}", value.round() + 0.0) } else { number((value * 1e9).round() / 1e9) }
}

fn draw_mark(series: &Series, points: Vec<(i32, i32)>, area: &Area<'_>) -> Result<()> {
    let Colour(red, green, blue) = series.colour;
    let colour = RGBColor(red, green, blue);
    let stroke = |pixels: i32| colour.stroke_width((pixels * UNITS) as u32);
    match series.mark {
        Mark::Line => area.draw(&PathElement::new(points, stroke(2)))?,
        Mark::Dashes => area.draw(&DashedPathElement::new(points, 8 * UNITS, 4 * UNITS, stroke(2)))?,
        Mark::Area => area.draw(&Polygon::new(points, colour))?,
        Mark::Path => {
            if points.len() <= MOST_DOTS {
                points.iter().try_for_each(|&point| area.draw(&Circle::new(point, 3 * UNITS, colour.filled())))?;
            }
            area.draw(&PathElement::new(points, stroke(1)))?;
        }
        Mark::Ring => points.iter().try_for_each(|&point| area.draw(&Circle::new(point, 7 * UNITS, stroke(2))))?,
        Mark::Diamond => points.iter().try_for_each(|&(x, y)| {
            let corners = [(-6, 0), (0, -6), (6, 0), (0, 6)].map(|(dx, dy)| (x + dx * UNITS, y + dy * UNITS));
            area.draw(&Polygon::new(corners, colour))
        })?,
    }
    Ok(())
}
