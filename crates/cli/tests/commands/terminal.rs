use spectral_sphere_io::Float;

use crate::folder::Folder;

#[test]
fn a_tensor_name_stays_text_in_tables_errors_json_and_plots() {
    const NAME: &str = "<b>\u{1b}[31m\u{9b}\u{202e}\n&";
    let folder = Folder::new();
    folder.save("w.safetensors", Float::F32, &[(NAME, &[2, 2], &[2.0, 0.0, 0.0, 1.0]), ("\u{1b}c", &[1], &[1.0])]);
    let files = "--weights w.safetensors --gradient g.csv";
    let output = |arguments: String| {
        let output = folder.command(&arguments).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let texts = [
        output(format!("solve {files} --method published --trace --plot h.svg")),
        output(format!("solve {files} --json")),
        output(format!("step {files} --lr 0.1 --out new.safetensors")),
        std::fs::read_to_string(folder.path("h.svg")).unwrap().replace("&lt;b&gt;", "<b>"),
    ];
    for text in texts {
        assert!(
            text.contains("<b>\\u") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !text.contains("\n&"),
            "{text}"
        );
    }
    assert!(!std::fs::read_to_string(folder.path("h.svg")).unwrap().contains("<b>"));
    assert_eq!(folder.json(&format!("solve {files}"), 0)["results"][0]["name"], NAME);
}

#[test]
fn a_closed_pipe_changes_neither_the_exit_code_nor_the_files() {
    let folder = Folder::new();
    for (arguments, code) in [
        ("solve --weights w.csv --gradient g.csv --out phi.npy", 0),
        ("solve --weights w.csv --gradient g.csv --method published --iterations 1 --json", 1),
        ("solve --weights w.csv --gradient none.csv", 2),
        ("momentum --curvatures 1,2", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let status = folder.command(arguments).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(status.code(), Some(code), "{arguments}");
    }
    assert!(folder.path("phi.npy").exists());
}

#[test]
fn the_help_of_every_subcommand_has_an_example() {
    let folder = Folder::new();
    let help =
        |arguments: &str| String::from_utf8(folder.run(arguments).success().get_output().stdout.clone()).unwrap();
    let overview = help("--help");
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> =
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help").collect();
    assert!(commands.contains(&"solve"));
    for command in commands {
        assert!(help(&format!("{command} --help")).contains(&format!("\n  sphere {command}")), "{command}");
    }
}
