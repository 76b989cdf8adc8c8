//! Finds the block of numbers among a text file's titles, headers, labels and margins.

use std::ops::Range;

use super::cell::Cell;
use super::labels::count_start;
use super::lines::Line;
use super::separator::Separator;
use crate::Cause;

/// Headings that mark a column of numbers as an index, in lower case.
const INDEX_HEADINGS: [&str; 9] = ["", "#", "id", "idx", "index", "no", "no.", "nr", "row"];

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

    /// The number of cells, with the empty ones at the end.
    pub(super) fn length(&self) -> usize {
        self.separator.split(self.line.text).len()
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

    /// Several single words, as the names of columns are and few titles are.
    fn is_names(&self) -> bool {
        let is_word = |column: usize| self.cells[column] == Cell::Text && !self.text(column).contains(' ');
        self.cells.len() > 1 && (0..self.cells.len()).all(is_word)
    }

    fn has_label(&self) -> bool {
        self.cells.get(self.margin()) == Some(&Cell::Text)
    }

    /// Whether this is a title, a header or a note, rather than a row like `model`, sound or faulty.
    fn is_heading(&self, model: &Row<'_>) -> bool {
        let (words, numbers) = (self.count(|cell| *cell == Cell::Text), self.count(Cell::is_number));
        if self.cells.len() == model.cells.len() {
            words > numbers + usize::from(model.has_label() && numbers > 0)
        } else {
            numbers == 0
                || words > numbers
                || (self.has_label() && numbers < model.count(Cell::is_number) && !model.has_label())
        }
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
    pub(super) fn find(rows: Vec<Row<'a>>) -> Result<Self, Cause> {
        let (above, mut body) = without_notes(rows)?;
        let margin = body.iter().map(Row::margin).min().unwrap_or(0);
        let numbered = is_numbered_header(&body, margin).then(|| body.remove(0));
        let header = numbered.as_ref().or(above.as_ref());
        let mut width = body[0].cells.len();
        // A column that has a heading and only empty cells is missing, not a margin.
        if let Some(header) = header.filter(|header| header.cells.len() == body[0].length()) {
            width = width.max(header.cells.len());
        }

        let is_index = |&column: &usize| {
            let all = |test: fn(&Cell) -> bool| body.iter().all(|row| row.cells.get(column).is_some_and(test));
            let heading =
                header.filter(|header| header.cells.len() == width).map(|header| header.text(column).to_lowercase());
            let is_announced =
                heading.is_some_and(|text| INDEX_HEADINGS.contains(&&*text) || text.starts_with("unnamed: "));
            (column == margin && (numbered.is_some() || all(|cell| *cell == Cell::Text)))
                || (is_announced && all(|cell| cell.is_whole() || matches!(cell, Cell::Text | Cell::Faulty)))
        };
        let indexes = (margin..width.saturating_sub(1)).take_while(is_index).count();
        Ok(Self {
            columns: margin + indexes..width,
            has_header: numbered.is_some(),
            has_index: indexes > 0,
            short_header: header.is_some_and(|header| header.cells.len() + 1 == width && header.is_names()),
            rows: body,
        })
    }
}

/// The last of the headings above the table, and its rows without the notes below them.
fn without_notes(mut rows: Vec<Row<'_>>) -> Result<(Option<Row<'_>>, Vec<Row<'_>>), Cause> {
    rows.retain(|row| !row.cells.is_empty());
    // A typical row: of the numeric ones, the last with the most numbers.
    let numeric = (0..rows.len()).filter(|&at| rows[at].is_numeric());
    let at = numeric.max_by_key(|&at| rows[at].count(Cell::is_number));
    let Some(at) = at.or_else(|| rows.iter().rposition(|row| row.count(Cell::is_number) > 0)) else {
        return Err(Cause::Unsupported("found no numbers; expected .npy, .npz, .safetensors or a text table".into()));
    };
    let model = &rows[at];
    let is_note = |row: &&Row<'_>| {
        row.is_heading(model) && row.count(|cell| *cell == Cell::Text) > 0 && row.cells.len() != model.cells.len()
    };
    let end = rows.len() - rows[at + 1..].iter().rev().take_while(is_note).count();
    // Above a header, a line that starts with a word is a title even if numbers follow.
    let could_be_title = |row: &&Row<'_>| row.is_heading(model) || (row.has_label() && !model.has_label());
    let titles = rows[..at].iter().take_while(could_be_title).count();
    let last_heading = rows[..titles].iter().rposition(|row| row.is_heading(model));
    let start = if rows[titles].margin() > model.margin() { titles } else { last_heading.map_or(0, |at| at + 1) };
    let body = rows.drain(start..end).collect();
    rows.truncate(start);
    Ok((rows.pop(), body))
}

/// Whether the first row numbers the columns of an indexed table: `,0,1,2`, or `name,0,1,2`, or
/// `0 1 2` over rows that are one cell longer.
fn is_numbered_header(rows: &[Row<'_>], margin: usize) -> bool {
    let [header, body @ ..] = rows else { return false };
    let Some(width) = body.first().map(|row| row.cells.len()) else { return false };
    let index: Vec<_> = body.iter().map(|row| row.cells[margin]).collect();
    let (counted, named) = (count_start(&index).is_some(), index.iter().all(|cell| *cell == Cell::Text));
    let labels = &header.cells[header.cells.iter().position(Cell::is_number).unwrap_or(0)..];
    let start = count_start(labels);
    let from_zero = |cells: &[Cell]| {
        (0..).zip(cells).all(|(at, cell)| matches!(cell, Cell::Number(value, _) if *value == f64::from(at)))
    };
    match header.cells[margin] {
        Cell::Number(..) => {
            header.cells.len() + 1 == width && (named && start.is_some() || counted && start == Some(0))
        }
        _ if header.cells.len() != width => false,
        // Otherwise the corner is a missing entry.
        Cell::Empty => {
            let only_edges_whole = labels.iter().chain(&index).all(Cell::is_whole)
                && body.iter().all(|row| row.count(Cell::is_whole) == 1);
            from_zero(labels)
                || named
                || only_edges_whole
                || (counted && start.is_some())
                || (index.len() > 1 && from_zero(&index))
        }
        // Beside named rows, `a,0,1` is a row like the others, unless they all hold fractions.
        Cell::Text if named => start == Some(0) && body.iter().all(|row| row.count(Cell::is_whole) == 0),
        Cell::Text => start.is_some_and(|start| counted || (start == 0 && labels.len() > 1)),
        Cell::Faulty => false,
    }
}
