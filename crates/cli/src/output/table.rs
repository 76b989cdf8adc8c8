//! Tables, and how numbers look in them.

use std::fmt;

use comfy_table::{CellAlignment, presets};

use super::plain;

/// Aligned columns under a header. Every cell is made [`plain`].
pub struct Table(comfy_table::Table);

impl Table {
    /// The `words` columns come first and are flush left; the `numbers` are flush right.
    pub fn new(words: &[&str], numbers: &[&str]) -> Self {
        let mut table = comfy_table::Table::new();
        table.load_preset(presets::NOTHING).set_header(words.iter().chain(numbers));
        for (at, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            column.set_cell_alignment(if at < words.len() { CellAlignment::Left } else { CellAlignment::Right });
        }
        Self(table)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.0.add_row(cells.into_iter().map(|cell| plain(&cell)));
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.trim_fmt())
    }
}

/// Six significant digits, without trailing zeros.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{:.5e}", value + 0.0).parse().unwrap_or(value);
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// Two significant digits, as in `3.1e-15`.
pub fn residual(value: f64) -> String {
    if value == 0.0 { "0".to_owned() } else { format!("{value:.1e}") }
}

/// As in `576×1536`.
pub fn shape((rows, columns): (usize, usize)) -> String {
    format!("{rows}×{columns}")
}
