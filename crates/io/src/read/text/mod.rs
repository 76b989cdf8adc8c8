//! A matrix as text: CSV, TSV or white space, as programs, spreadsheets and people write it.

mod cell;
mod grid;
mod labels;
mod lines;
mod separator;

use spectral_sphere::Matrix;

use self::cell::{Cell, Spelling};
use self::grid::{Grid, Row};
use self::labels::Labels;
use self::separator::Separator;
use crate::Cause;

/// The numbers of a text file, whose first row and column may still turn out to be labels.
pub(super) struct Table {
    numbers: Matrix,
    first_line: usize,
    first_row: Labels,
    first_column: Labels,
}

impl Table {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Cause> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        if text.contains('\0') {
            return Err(Cause::Unsupported("this is not a .npy, .npz, .safetensors or UTF-8 text file".into()));
        }
        let lines = lines::lines(&text)?;
        let separator = Separator::of(&lines);
        let grid = Grid::find(lines.into_iter().map(|line| Row::new(line, separator)).collect())?;
        let numbers = numbers(&grid)?;
        check_decimal_marks(&grid, separator)?;

        let (rows, first) = (&grid.rows, grid.columns.start);
        let below: Vec<_> = rows[1..].iter().flat_map(|row| &row.cells[first..]).copied().collect();
        let first_row = if grid.has_header { Labels::No } else { Labels::of(&rows[0].cells[first..], &below) };
        let edge: Vec<_> = rows.iter().map(|row| row.cells[first]).collect();
        let beside: Vec<_> = rows.iter().flat_map(|row| &row.cells[first + 1..]).copied().collect();
        let first_column = match (grid.has_index, grid.short_header) {
            (true, _) => Labels::No,
            (false, true) => Labels::under_short_header(&edge, &beside),
            (false, false) => Labels::of(&edge, &beside),
        };
        Ok(Self { numbers, first_line: rows[0].line.number, first_row, first_column })
    }

    /// The shape, unless the first row or column may be labels.
    pub(super) fn certain_shape(&self) -> Option<(usize, usize)> {
        (self.first_row == Labels::No && self.first_column == Labels::No).then(|| self.numbers.shape())
    }

    /// The matrix without its labels. Of several readings, one of the `expected` shape wins.
    pub(super) fn into_matrix(self, expected: Option<(usize, usize)>) -> Result<Matrix, Cause> {
        let (rows, columns) = self.numbers.shape();
        let fitted = expected.and_then(|(wanted_rows, wanted_columns)| {
            self.first_row.to_reach(rows, wanted_rows).zip(self.first_column.to_reach(columns, wanted_columns))
        });
        let Some((top, left)) = fitted.or(self.first_row.by_default().zip(self.first_column.by_default())) else {
            let (edge, labels) =
                if self.first_row == Labels::Open { ("row", "a header") } else { ("column", "an index") };
            let corner = self.numbers[(0, 0)];
            let reason = format!(
                "the first {edge} could be {labels} or entries; \
                 delete it if it is {labels}, or write its {corner} as {corner:.1} if not"
            );
            return Err(Cause::Text { line: self.first_line, reason });
        };
        Ok(Matrix::from_fn(rows - top, columns - left, |i, j| self.numbers[(i + top, j + left)]))
    }
}

/// The grid's values, or the first place where it is ragged or holds no finite number.
fn numbers(grid: &Grid<'_>) -> Result<Matrix, Cause> {
    let mut rows = Vec::new();
    for row in &grid.rows {
        let value = |column: usize| {
            let fault = match row.cells.get(column).copied().unwrap_or(Cell::Empty) {
                Cell::Number(value, _) if value.is_finite() => return Ok(value),
                Cell::Number(..) => format!("is {:?}; every entry must be finite", row.text(column)),
                Cell::Empty => "is empty".to_owned(),
                Cell::Faulty => format!("is {:?}, which is not a number", row.text(column)),
                Cell::Text => {
                    format!("is {:?}, which is not a number; a note needs a # before it", row.text(column))
                }
            };
            Err(row.error(format!("column {} {fault}", column + 1)))
        };
        let end = if row.cells.len() < grid.columns.end { row.length().min(grid.columns.end) } else { row.cells.len() };
        let values = (grid.columns.start..end).map(value).collect::<Result<Vec<_>, _>>()?;
        if row.cells.len() != grid.columns.end {
            let (found, expected, first) = (values.len(), grid.columns.len(), grid.rows[0].line.number);
            return Err(
                row.error(format!("the rows are ragged: this one has {found} entries, line {first} has {expected}"))
            );
        }
        rows.push(values);
    }
    Ok(Matrix::from_rows(&rows)?)
}

/// Fails unless every comma within a number is surely a decimal mark.
fn check_decimal_marks(grid: &Grid<'_>, separator: Separator) -> Result<(), Cause> {
    let find = |wanted: Spelling| {
        grid.rows.iter().find_map(|row| {
            let spelled =
                |&column: &usize| matches!(row.cells[column], Cell::Number(_, spelling) if spelling == wanted);
            grid.columns.clone().find(spelled).map(|column| (row, row.text(column)))
        })
    };
    let sure = find(Spelling::Comma);
    let is_sure = sure.is_some() || separator == Separator::SEMICOLON;
    let Some((row, text)) = sure.or_else(|| find(Spelling::CommaOrThousands)) else { return Ok(()) };
    match find(Spelling::Point) {
        Some((other, with_point)) => Err(row.error(format!(
            "{text:?} has a comma but {with_point:?} on line {} has a point; use one decimal mark, and none for thousands",
            other.line.number
        ))),
        None if is_sure => Ok(()),
        None => Err(row.error(format!(
            "the comma in {text:?} could mark decimals or thousands; use a point for decimals, and nothing for thousands"
        ))),
    }
}
