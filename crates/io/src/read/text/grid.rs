//! Finds the block of numbers among a text file's titles, headers, labels and margins.

use std::ops::Range;

use super::cells::{Cell, Line, Separator};
use super::labels::count_start;
use crate::Cause;

/// Headings that mark a column of numbers as an index, in lower case.
const INDEX_HEADINGS: [&str; 7] = ["", "index", "idx", "id", "row", "unnamed: 0", "level_0"];

pub(super) struct Row<'a> {
    pub(super) line: Line<'a>,
    /// Without the empty cells at its end.
    pub(super) cells: Vec<Cell>,
    separator: Separator,
}

impl<'a> Row<'a> {
    pub(super) fn new(line: Line<'a>, separator: Separator) -> Self {
        let mut cells: Vec<_> = separator.split(line.text).iter().map(|cell| Cell::parse(cell)).collect();
        cells.truncate(cells.iter().rposition(|cell| *cell != Cell::Empty).map_or(0, |last| last + 1));
        Self { line, cells, separator }
    }

    /// The text of a cell, cut to a length that suits a message.
    pub(super) fn text(&self, column: usize) -> String {
        self.separator
            .split(self.line.text)
            .get(column)
            .map_or_else(String::new, |text| text.chars().take(40).collect())
    }

    pub(super) fn error(&self, reason: String) -> Cause {
        Cause::Text { line: self.line.number, reason }
    }

    fn margin(&self) -> usize {
        self.cells.iter().take_while(|cell| **cell == Cell::Empty).count()
    }

    fn count(&self, test: impl Fn(&Cell) -> bool) -> usize {
        self.cells.iter().filter(|cell| test(cell)).count()
    }

    /// Numbers only, perhaps after a label.
    fn is_numeric(&self) -> bool {
        self.cells.last().is_some_and(Cell::is_number) && self.cells[self.margin() + 1..].iter().all(Cell::is_number)
    }

    fn has_label(&self) -> bool {
        self.cells.get(self.margin()) == Some(&Cell::Text)
    }

    /// Whether this is a title or a header, rather than a row like `model`, sound or faulty.
    fn is_heading(&self, model: &Row<'_>) -> bool {
        let (words, numbers) = (self.count(|cell| *cell == Cell::Text), self.count(Cell::is_number));
        let label = usize::from(model.has_label());
        words > 0
            && (numbers == 0 || words > numbers + label || (self.has_label() && self.cells.len() != model.cells.len()))
    }
}

/// The rows and columns that must hold numbers.
pub(super) struct Grid<'a> {
    pub(super) rows: Vec<Row<'a>>,
    pub(super) columns: Range<usize>,
    /// Whether a header of numbers was found, so that the first row is not one.
    pub(super) has_header: bool,
    /// Whether an index was found, so that the first column is not one.
    pub(super) has_index: bool,
    /// Whether the header is one cell short, as R and printed data frames have it over an index.
    pub(super) short_header: bool,
}

impl<'a> Grid<'a> {
    pub(super) fn find(mut rows: Vec<Row<'a>>) -> Result<Self, Cause> {
        rows.retain(|row| !row.cells.is_empty());
        // A typical row: of the numeric ones, the last with the most numbers.
        let model =
            (0..rows.len()).filter(|&at| rows[at].is_numeric()).max_by_key(|&at| rows[at].count(Cell::is_number));
        let model = model.or_else(|| rows.iter().rposition(|row| row.cells.iter().any(Cell::is_number)));
        let Some(model) = model else {
            return Err(Cause::Unsupported(
                "found no numbers; expected .npy, .npz, .safetensors or a text table".into(),
            ));
        };
        let (width, labelled) = (rows[model].cells.len(), rows[model].has_label());
        let is_note = |row: &Row<'_>| row.is_heading(&rows[model]) && row.cells.len() != width && !labelled;
        let end = rows.len() - rows[model + 1..].iter().rev().take_while(|row| is_note(row)).count();
        let start = rows[..model].iter().take_while(|row| row.is_heading(&rows[model])).count();
        let mut body = rows.drain(start..end).collect::<Vec<_>>();
        rows.truncate(start);

        let margin = body.iter().map(Row::margin).min().unwrap_or(0);
        let numbered = is_numbered_header(&body, margin).then(|| body.remove(0));
        let width = body[0].cells.len();
        let header = numbered.as_ref().or(rows.last()).filter(|header| header.cells.len().abs_diff(width) <= 1);
        let first_column: Vec<_> = body.iter().map(|row| row.cells[margin]).collect();
        let headed_as_index = header.is_some_and(|header| {
            let heading = header.text(margin).to_lowercase();
            header.cells.len() == width && width > margin + 1 && INDEX_HEADINGS.contains(&heading.as_str())
        });
        let has_index = numbered.is_some()
            || (width > margin + 1 && first_column.iter().all(|cell| *cell == Cell::Text))
            || (headed_as_index && first_column.iter().all(|cell| cell.is_whole() || *cell == Cell::Text));
        Ok(Self {
            columns: margin + usize::from(has_index && width > margin + 1)..width,
            has_header: numbered.is_some(),
            has_index,
            short_header: header.is_some_and(|header| header.cells.len() + 1 == width && header.cells.len() > 1),
            rows: body,
        })
    }
}

/// Whether the first row numbers the columns of an indexed table: `,0,1,2`, or `name,0,1,2`, or
/// `0 1 2` over rows that are one cell longer.
fn is_numbered_header(rows: &[Row<'_>], margin: usize) -> bool {
    let [header, body @ ..] = rows else { return false };
    let index: Vec<_> = body.iter().map(|row| row.cells[margin]).collect();
    let Some(width) = body.first().map(|row| row.cells.len()) else { return false };
    let (counted, named) = (count_start(&index).is_some(), index.iter().all(|cell| *cell == Cell::Text));
    let labels = &header.cells[margin + 1..];
    match header.cells[margin] {
        Cell::Number(..) => {
            let start = count_start(&header.cells[margin..]);
            header.cells.len() + 1 == width && (named && start.is_some() || counted && start == Some(0))
        }
        _ if header.cells.len() != width => false,
        Cell::Empty => count_start(labels) == Some(0) || (labels.iter().all(Cell::is_whole) && (counted || named)),
        // Beside named rows, `a,1,2` is a row like the others; `a,0,1` is pandas' header over fractions.
        Cell::Text if named => {
            count_start(labels) == Some(0) && body.iter().all(|row| !row.cells.iter().any(Cell::is_whole))
        }
        Cell::Text => count_start(labels).is_some_and(|start| counted || (start == 0 && labels.len() > 1)),
    }
}
