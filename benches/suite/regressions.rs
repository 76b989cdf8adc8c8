//! Turns criterion's comparison with a saved baseline into an exit code.

use std::path::{MAIN_SEPARATOR, Path};
use std::time::SystemTime;
use std::{fs, io};

/// A benchmark has regressed when even its best sample is this much above the baseline's median.
/// Other load only ever adds time, so the best sample is the one that it disturbs least.
const NOISE: f64 = 1.15;

/// Criterion's `sample.json`.
#[derive(serde::Deserialize)]
struct Sample {
    iters: Vec<f64>,
    times: Vec<f64>,
}

/// The value of `--baseline` or `--baseline-lenient` among criterion's arguments.
pub fn baseline_name(arguments: impl Iterator<Item = String>) -> Option<String> {
    let mut words = arguments.flat_map(|argument| argument.splitn(2, '=').map(String::from).collect::<Vec<_>>());
    words.find(|word| matches!(word.as_str(), "-b" | "--baseline" | "--baseline-lenient"))?;
    words.next()
}

/// The regressions among the benchmarks measured after `started`, each with its ratio.
pub fn since(started: SystemTime, home: &Path, baseline: &str) -> io::Result<Vec<(String, f64)>> {
    let (mut compared, mut slower) = (0, Vec::new());
    let mut folders = vec![home.to_owned()];
    while let Some(folder) = folders.pop() {
        let [new, old] = ["new", baseline].map(|run| folder.join(run).join("sample.json"));
        if old.is_file() && new.is_file() && new.metadata()?.modified()? >= started {
            let (new, old) = (sorted_times(&new)?, sorted_times(&old)?);
            let ratio = new[0] / old[old.len() / 2];
            compared += 1;
            if ratio > NOISE {
                let name = folder.strip_prefix(home).unwrap_or(&folder).display().to_string();
                slower.push((name.replace(MAIN_SEPARATOR, "/"), ratio));
            }
        }
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                folders.push(entry.path());
            }
        }
    }
    if compared == 0 { Err(io::Error::other("no benchmark of this run is in it")) } else { Ok(slower) }
}

fn sorted_times(path: &Path) -> io::Result<Vec<f64>> {
    let Sample { iters, times } = serde_json::from_slice(&fs::read(path)?)?;
    let mut times: Vec<f64> = times.iter().zip(iters).map(|(time, count)| time / count).collect();
    times.sort_by(f64::total_cmp);
    if times.is_empty() { Err(io::Error::other(format!("{} has no samples", path.display()))) } else { Ok(times) }
}

#[test]
fn only_a_slowdown_of_every_sample_is_a_regression() {
    let home = tempfile::tempdir().unwrap();
    for (name, times) in [("steady", [10, 11, 10]), ("disturbed", [10, 50, 90]), ("slower", [20, 21, 22])] {
        for (run, times) in [("main", [10, 10, 10]), ("new", times)] {
            let folder = home.path().join("group").join(name).join(run);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("sample.json"), format!(r#"{{"iters":[1,1,1],"times":{times:?}}}"#)).unwrap();
        }
    }
    let slower = since(SystemTime::UNIX_EPOCH, home.path(), "main").unwrap();
    assert_eq!(slower, [("group/slower".to_owned(), 2.0)]);
    assert!(since(SystemTime::UNIX_EPOCH, home.path(), "unsaved").is_err());
}

#[test]
fn saving_a_baseline_is_not_comparing_with_one() {
    let name = |line: &str| baseline_name(line.split(' ').map(String::from));
    assert_eq!(name("suite --baseline main solve").as_deref(), Some("main"));
    assert_eq!(name("suite --baseline=main").as_deref(), Some("main"));
    assert_eq!(name("suite --save-baseline main"), None);
}
