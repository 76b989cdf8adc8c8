//! From text to the lines that hold rows: comments, blank rows and printed lists.

use super::cell::is_error;
use crate::Cause;

/// A line without its comment.
pub(super) struct Line<'a> {
    /// From 1.
    pub(super) number: usize,
    pub(super) text: &'a str,
}

/// The lines that hold anything. Nested lists, as Python prints them, give one for each row.
pub(super) fn lines(text: &str) -> Result<Vec<Line<'_>>, Cause> {
    let mut lines = match start_of_lists(text) {
        Some(start) => listed_rows(&text[start..], 1 + text[..start].matches('\n').count())?,
        None => {
            let rows = text.lines().flat_map(|line| line.split('\r'));
            rows.enumerate().map(|(index, row)| Line { number: index + 1, text: without_comment(row) }).collect()
        }
    };
    lines.retain(|line| !is_blank(line.text));
    Ok(lines)
}

fn is_blank(text: &str) -> bool {
    text.chars().all(|c| is_padding(c) || ",;\"".contains(c))
}

/// Where the rows begin, if the text after any comments is a list of lists.
fn start_of_lists(text: &str) -> Option<usize> {
    let comments = text.split_inclusive('\n').take_while(|line| is_blank(without_comment(line)));
    let body = text[comments.map(str::len).sum()..].trim_start();
    let body = ["array(", "tensor("].iter().fold(body, |body, call| body.strip_prefix(call).unwrap_or(body));
    let rows = body.strip_prefix('[')?;
    (rows.trim_start().starts_with('[') && rows.trim_end().ends_with([']', ')'])).then(|| text.len() - rows.len())
}

/// The contents of each `[…]`, for a `text` that starts on line `number`.
fn listed_rows(text: &str, mut number: usize) -> Result<Vec<Line<'_>>, Cause> {
    // After the last bracket there is at most a type, as in `, dtype=float32)`.
    let lists = text.rsplit_once(']').map_or(text, |(lists, _)| lists);
    let mut rows = Vec::new();
    for piece in lists.split(']') {
        let (between, row) = piece.split_once('[').unwrap_or((piece, ""));
        if let Some(at) = between.find(|c: char| c != ',' && !is_padding(c)) {
            let reason = if between.contains("...") {
                "this print leaves rows out; save the array with numpy.save"
            } else {
                "there is something between the rows' brackets"
            };
            return Err(Cause::Text { line: number + between[..at].matches('\n').count(), reason: reason.into() });
        }
        rows.push(Line { number: number + between.matches('\n').count(), text: row });
        number += piece.matches('\n').count();
    }
    Ok(rows)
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

/// White space, with the marks that joining files or an old editor leaves behind.
pub(super) fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}
