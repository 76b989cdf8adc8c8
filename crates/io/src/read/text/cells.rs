//! From text to rows of cells: comments, brackets, the separator and the spelling of numbers.

use std::borrow::Cow;

/// What a spreadsheet leaves in a cell that it cannot compute. These do not start a comment.
const SPREADSHEET_ERRORS: [&str; 10] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "#IND"];

/// How R, pandas and databases write a missing value.
const MISSING: [&str; 5] = ["NA", "N/A", "<NA>", "null", "None"];

/// The separator is chosen on this many lines from the end, where there is no title.
const SAMPLE: usize = 50;

/// A line without its comment.
pub(super) struct Line<'a> {
    /// From 1.
    pub(super) number: usize,
    pub(super) text: &'a str,
}

/// The lines that hold anything. Nested lists, as Python prints them, give one for each row.
pub(super) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let body = ["array(", "tensor("].iter().fold(text.trim(), |body, call| body.strip_prefix(call).unwrap_or(body));
    if body.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('[')) && body.ends_with([']', ')']) {
        // After the last bracket there is at most a type, as in `, dtype=float32)`.
        let text = text.rsplit_once(']').map_or(text, |(lists, _)| lists);
        let mut number = 1;
        for (index, piece) in text.split(']').enumerate() {
            let row = piece.splitn(if index == 0 { 3 } else { 2 }, '[').last().unwrap_or(piece);
            lines.push(Line { number: number + piece[..piece.len() - row.len()].matches('\n').count(), text: row });
            number += piece.matches('\n').count();
        }
    } else {
        let rows = text.lines().flat_map(|line| line.split('\r'));
        lines.extend(rows.enumerate().map(|(index, row)| Line { number: index + 1, text: without_comment(row) }));
    }
    lines.retain(|line| !line.text.trim_matches(|c| is_padding(c) || ",;\"".contains(c)).is_empty());
    lines
}

fn without_comment(line: &str) -> &str {
    if ["%", "//", "\"#"].iter().any(|mark| line.trim_start().starts_with(mark)) && !is_error(line) {
        return "";
    }
    // A `#` within a word, as in `row#1`, belongs to it, and a lone one can head a column.
    let starts_comment = |&(at, _): &(usize, &str)| {
        let in_word = line[..at].ends_with(|c: char| c.is_alphabetic() || c == '.');
        let is_heading = at == 0 && line[1..].starts_with([',', ';']);
        !in_word && !is_heading && !is_error(&line[at..])
    };
    line.match_indices('#').find(starts_comment).map_or(line, |(at, _)| &line[..at])
}

fn is_error(text: &str) -> bool {
    SPREADSHEET_ERRORS.iter().any(|error| text.trim_start_matches('"').starts_with(error))
}

/// White space, with the marks that joining files or an old editor leaves behind.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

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
        // Tabs that only line up columns are white space, and leave no empty cells.
        let aligned = lines.iter().rev().take(SAMPLE).all(|line| line.text.trim().contains("\t\t"));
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

/// How a number is written. Labels are whole, and one file has one decimal mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    /// `12`.
    Whole,
    /// `1e-3`, and `nan` or `inf`.
    Exponent,
    /// `1.5`.
    Point,
    /// `1,5`.
    Comma,
    /// `1,500`, where the comma could also group thousands.
    CommaOrThousands,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Empty,
    Number(f64, Spelling),
    /// What was meant as an entry and is none, such as `NA`, `1.O` or `5%`.
    Faulty,
    Text,
}

/// `1,234.5` or `1.234,5` without its thousands marks. Only a decimal mark after them shows what they are.
fn ungrouped(text: &str) -> Option<String> {
    let (whole, fraction) = text.split_at(text.rfind(['.', ','])?);
    let is_mark = |c: char| ".,'\u{a0}\u{202f}".contains(c) && !fraction.starts_with(c);
    let (first, groups) = whole.split_once(is_mark)?;
    let is_grouped = (1..=4).contains(&first.len()) && groups.split(is_mark).all(|group| group.len() == 3);
    is_grouped.then(|| whole.replace(is_mark, "") + fraction)
}

impl Cell {
    pub(super) fn parse(text: &str) -> Self {
        if text.is_empty() {
            return Self::Empty;
        }
        if let Some(plain) = ungrouped(text) {
            return Self::parse(&plain);
        }
        // Otherwise a typographic minus, a decimal comma, or Fortran's exponent.
        let respelled = || text.replace(['−', '–'], "-").replace(',', ".").replace(['D', 'd'], "e").parse();
        let Ok(value) = text.parse().or_else(|_| respelled()) else { return Self::other(text) };
        let unsigned = text.trim_start_matches(['+', '-', '−', '–']);
        let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let spelling = match unsigned.split_once(',') {
            // A comma at either end separates; it is no decimal mark.
            Some(("", _) | (_, "")) => return Self::Faulty,
            Some((whole, part)) if whole.len() <= 3 && !whole.starts_with('0') && part.len() == 3 && digits(part) => {
                Spelling::CommaOrThousands
            }
            Some(_) => Spelling::Comma,
            None if unsigned.contains('.') => Spelling::Point,
            None if digits(unsigned) => Spelling::Whole,
            None => Spelling::Exponent,
        };
        Self::Number(value, spelling)
    }

    fn other(text: &str) -> Self {
        let starts_like_number =
            text.trim_start_matches(['+', '-', '−', '.', '(', '$', '€']).starts_with(char::is_numeric);
        let is_missing = is_error(text) || MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(text));
        let letters = text.chars().filter(|c| c.is_alphabetic()).count();
        if is_missing || (starts_like_number && letters <= 1) { Self::Faulty } else { Self::Text }
    }

    pub(super) fn is_number(&self) -> bool {
        matches!(self, Self::Number(..))
    }

    pub(super) fn is_whole(&self) -> bool {
        matches!(self, Self::Number(_, Spelling::Whole))
    }
}
