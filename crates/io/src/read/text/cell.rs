//! What one cell holds, and how its number is spelled.

/// What a spreadsheet leaves in a cell that it cannot compute. These do not start a comment.
const SPREADSHEET_ERRORS: [&str; 10] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV", "#WERT!", "#IND"];

/// How R, pandas and databases write a missing value.
const MISSING: [&str; 5] = ["NA", "N/A", "<NA>", "null", "None"];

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

pub(super) fn is_error(text: &str) -> bool {
    SPREADSHEET_ERRORS.iter().any(|error| text.trim_start_matches('"').starts_with(error))
}
