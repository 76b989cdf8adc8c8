//! Whether a first row or column of 0, 1, 2, … is labels, as pandas writes them, or entries.

use super::cell::{Cell, Spelling};

/// A count this long is not part of a matrix that someone typed, if the rest is mostly fractions.
const LONG_COUNT: usize = 5;
/// At this length, any fraction will do.
const VERY_LONG_COUNT: usize = 12;

/// How likely a first row or column is to be labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Labels {
    /// It is entries.
    No,
    /// Only the shape of another file can tell.
    Open,
    /// It is labels, unless the shape of another file says otherwise.
    Likely,
}

/// Where the cells start, if they count up in whole numbers from 0 or 1.
pub(super) fn count_start(cells: &[Cell]) -> Option<usize> {
    let counts = |start: &usize| {
        cells.iter().zip(*start..).all(|(cell, expected)| *cell == Cell::Number(expected as f64, Spelling::Whole))
    };
    (0..=1).find(counts).filter(|_| !cells.is_empty())
}

impl Labels {
    /// Judges `edge`, a first row or column, by how the `others` are written: a program that
    /// writes every entry with a decimal mark did not write `0,1,2` as entries.
    pub(super) fn of(edge: &[Cell], others: &[Cell]) -> Self {
        let Some(start) = count_start(edge).filter(|_| !others.is_empty()) else { return Self::No };
        let fractions = others.iter().filter(|cell| !cell.is_whole()).count();
        let all_fractions = fractions == others.len();
        // At most 2×2, as in most examples that are typed by hand.
        let is_tiny = edge.len() <= 2 && others.len() <= 2;
        match (start, edge.len()) {
            (_, VERY_LONG_COUNT..) if fractions > 0 => Self::Likely,
            (_, LONG_COUNT..) if 2 * fractions > others.len() => Self::Likely,
            (0, _) if is_tiny && all_fractions => Self::Open,
            _ if is_tiny => Self::No,
            (0, 2..) if all_fractions => Self::Likely,
            (0, 2..) => Self::Open,
            (0, 1) if all_fractions => Self::Open,
            (1, 3..) if fractions > 0 => Self::Open,
            _ => Self::No,
        }
    }

    /// Judges a first column that the header has no name for. That header could also be a title.
    pub(super) fn under_short_header(edge: &[Cell], others: &[Cell]) -> Self {
        let is_next = |pair: &[Cell]| matches!(pair, [Cell::Number(a, _), Cell::Number(b, _)] if a + 1.0 == *b);
        let counts = count_start(edge).is_some() || (edge.len() > 1 && edge.windows(2).all(is_next));
        let fractions = others.iter().filter(|cell| !cell.is_whole()).count();
        match (edge.iter().all(Cell::is_whole), counts) {
            (true, true) if fractions > 0 => Self::Likely,
            (true, true) => Self::Open,
            (true, false) if fractions == others.len() => Self::Open,
            _ => Self::No,
        }
    }

    /// How many rows or columns to drop for a side of `length` to become `wanted`, if that can be.
    pub(super) fn to_reach(self, length: usize, wanted: usize) -> Option<usize> {
        length.checked_sub(wanted).filter(|&dropped| dropped <= usize::from(self != Self::No))
    }

    /// How many to drop with nothing else to go by.
    pub(super) fn by_default(self) -> Option<usize> {
        (self != Self::Open).then_some(usize::from(self == Self::Likely))
    }
}
