//! Results go to standard output; errors, notes and progress go to standard error.

mod certificate;
mod table;

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

pub use self::certificate::Certificate;
pub use self::table::{Table, number, residual, shape};
use crate::inputs::Skipped;

/// Prints `text` and a newline. A reader that has gone away, such as `head`, is no error.
pub fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(format!("{text}\n").as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Prints `value` as JSON, with every character that could act on a terminal escaped.
pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    print(escape(&json, |c| if c == '\n' { c.into() } else { format!("\\u{:04x}", u32::from(c)) }))
}

/// Lists the tensors that were left out, one line for each reason.
pub fn print_skipped(skipped: &[Skipped]) -> Result<()> {
    let mut sorted: Vec<_> = skipped.iter().collect();
    sorted.sort_by_key(|tensor| &tensor.reason);
    sorted.chunk_by(|a, b| a.reason == b.reason).try_for_each(|tensors| {
        let names: Vec<_> = tensors.iter().map(|tensor| plain(&tensor.name)).collect();
        print(format_args!("skipped ({}): {}", tensors[0].reason, names.join(", ")))
    })
}

/// Prints a message on standard error. If that fails there is nowhere left to say so.
pub fn note(text: impl Display) {
    let lines: Vec<_> = text.to_string().split('\n').map(plain).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// A user's text, such as a tensor's name, made safe for one line of a terminal or a plot.
pub fn plain(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

/// Replaces control characters, those that reorder text, and the two that XML forbids.
fn escape(text: &str, replacement: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders =
            matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders || matches!(c, '\u{fffe}' | '\u{ffff}') {
            escaped.push_str(&replacement(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// A bar for `length` items, shown only on a terminal, and cleared when it is dropped.
pub fn progress(length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {elapsed} {msg}").expect("the template is valid");
    let bar = ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}
