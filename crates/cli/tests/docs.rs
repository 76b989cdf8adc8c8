//! Runs every `console` block of the README and `docs/`, and compares what it prints.
//!
//! A page's commands share one fresh folder with a copy of `docs/samples/`. Spacing is ignored, a
//! line `...` stands for any lines, and times and rounding-level numbers match whatever their value.
//! A command with no lines under it only has to succeed; `$ echo $?` shows the last exit code.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Numbers below this size are rounding error, which differs between processors.
const ROUNDING: f64 = 1e-9;

/// Each command of a page, with the lines under it.
fn sessions(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut sessions: Vec<(String, Vec<&str>)> = Vec::new();
    for block in page.split("```console").skip(1) {
        for line in block.lines().skip(1).take_while(|line| !line.trim_start().starts_with("```")) {
            match (line.trim_start().strip_prefix("$ "), sessions.last_mut()) {
                (Some(command), _) => sessions.push((command.to_owned(), Vec::new())),
                (None, Some((command, _))) if command.ends_with('\\') => {
                    command.pop();
                    command.push_str(line);
                }
                (None, Some((_, output))) if !line.trim().is_empty() => output.push(line),
                (None, last) => assert!(last.is_some(), "a console block must start with a command"),
            }
        }
    }
    sessions
}

/// The words of a line, with those that may vary replaced.
fn words(line: &str) -> Vec<&str> {
    let words: Vec<_> = line.split([' ', ',']).filter(|word| !word.is_empty()).collect();
    let settled = |(at, &word): (usize, &&'_ str)| match word.parse::<f64>() {
        Ok(_) if matches!(words.get(at + 1), Some(&("ms" | "s"))) || words[0] == "\"seconds\":" => Some("time"),
        Ok(value) if value.abs() < ROUNDING => Some("0"),
        _ => None,
    };
    words.iter().enumerate().map(|each| settled(each).unwrap_or(each.1)).collect()
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([gap, rest @ ..], _) if gap.trim() == "..." => (0..=printed.len()).any(|at| matches(rest, &printed[at..])),
        ([a, shown @ ..], [b, printed @ ..]) => words(a) == words(b) && matches(shown, printed),
        _ => shown.is_empty() && printed.is_empty(),
    }
}

/// What is wrong with each command of a page, if anything.
fn check(root: &Path, page: &str) -> Vec<Option<String>> {
    let folder = tempfile::tempdir().unwrap();
    let samples = folder.path().join("docs/samples");
    fs::create_dir_all(&samples).unwrap();
    for sample in fs::read_dir(root.join("docs/samples")).unwrap().map(Result::unwrap) {
        fs::copy(sample.path(), samples.join(sample.file_name())).unwrap();
    }
    let mut code = None;
    let run = |(command, shown): (String, Vec<&str>)| {
        let printed = match command.strip_prefix("sphere ").and_then(shlex::split) {
            Some(arguments) => {
                let output =
                    Command::new(env!("CARGO_BIN_EXE_sphere")).args(arguments).current_dir(&folder).output().unwrap();
                code = output.status.code();
                String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
            }
            None if command == "echo $?" => code.unwrap().to_string(),
            None => return Some(format!("$ {command}\nis not a sphere command; put it in an `sh` block")),
        };
        let lines: Vec<_> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
        let good = if shown.is_empty() { code == Some(0) } else { matches(&shown, &lines) };
        (!good).then(|| format!("$ {command}\nshown:\n{}\nprinted:\n{printed}", shown.join("\n")))
    };
    sessions(page).into_iter().map(run).collect()
}

#[test]
fn the_documented_commands_print_what_the_pages_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let (mut commands, mut faults) = (0, Vec::new());
    for path in pages.chain([root.join("README.md")]) {
        let results = check(&root, &fs::read_to_string(&path).unwrap());
        commands += results.len();
        faults.extend(results.into_iter().flatten().map(|fault| format!("{}: {fault}", path.display())));
    }
    assert!(commands > 0 && faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn only_times_rounding_and_gaps_may_differ() {
    assert!(matches(&["w  4  1.1e-16  0.3 ms", "...", "end"], &["w 4 0 12.5 ms", "a", "b", "end"]));
    assert!(!matches(&["w 4 1.1e-16"], &["w 4 1e-3"]));
    assert!(!matches(&["w 4"], &["w 4.1"]));
    assert!(!matches(&["w"], &["w", "more"]));
}
