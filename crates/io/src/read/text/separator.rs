//! Which character separates the cells.

use std::borrow::Cow;

use super::cell::Cell;
use super::lines::{Line, is_padding};

/// The separator is chosen on this many lines from the end, where there is no title.
const SAMPLE: usize = 50;

/// What stands between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Separator {
    Byte(u8),
    Spaces,
}

impl Separator {
    pub(super) const SEMICOLON: Self = Self::Byte(b';');

    /// The separator under which the most digits are part of a number; the earlier on a draw.
    /// White space must win clearly, since it also splits a faulty cell such as `about 3`.
    pub(super) fn of(lines: &[Line<'_>]) -> Self {
        let digits = |separator: &Self| -> usize {
            let cells = lines.iter().rev().take(SAMPLE).flat_map(|line| separator.split(line.text));
            let numbers = cells.filter(|cell| matches!(Cell::parse(cell), Cell::Number(..)));
            let digits: usize = numbers.map(|cell| cell.bytes().filter(u8::is_ascii_digit).count()).sum();
            digits * if *separator == Self::Spaces { 3 } else { 4 }
        };
        let candidates = [Self::Byte(b','), Self::Byte(b'\t'), Self::SEMICOLON, Self::Byte(b'|'), Self::Spaces];
        let aligned = tabs_only_align(&lines[lines.len().saturating_sub(SAMPLE)..]);
        let candidates = candidates.into_iter().filter(|&separator| !(aligned && separator == Self::Byte(b'\t')));
        candidates.rev().max_by_key(digits).unwrap_or(Self::Spaces)
    }

    pub(super) fn split(self, line: &str) -> Vec<Cow<'_, str>> {
        fn trim(cell: &str) -> &str {
            cell.trim_matches(|c| is_padding(c) || c == '"')
        }
        match self {
            Self::Spaces => line.split_whitespace().map(|cell| trim(cell).into()).collect(),
            Self::Byte(byte) if !line.contains('"') => line.split(byte as char).map(|cell| trim(cell).into()).collect(),
            Self::Byte(byte) => {
                let mut reader =
                    csv::ReaderBuilder::new().has_headers(false).delimiter(byte).from_reader(line.as_bytes());
                let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
                record.iter().map(|cell| trim(cell).to_owned().into()).collect()
            }
        }
    }
}

/// Whether repeated tabs only line up columns. In rows of equal length that have them in different
/// places, they mark missing entries.
fn tabs_only_align(lines: &[Line<'_>]) -> bool {
    let gaps: Vec<Vec<_>> = lines.iter().map(|line| line.text.split('\t').map(str::is_empty).collect()).collect();
    let is_table_with_holes =
        gaps.iter().all(|row| row.len() == gaps[0].len()) && gaps.iter().any(|row| *row != gaps[0]);
    lines.iter().all(|line| line.text.trim().contains("\t\t")) && !is_table_with_holes
}
