//! Text files, as programs, spreadsheets and people write them.

use spectral_sphere::Matrix;
use spectral_sphere_io::{Result, TensorFile};

const CLEAN: [[f64; 3]; 2] = [[1.5, -2.0, 0.25], [4.0, 0.5, -6.75]];

fn read(text: impl Into<Vec<u8>>) -> Result<Matrix> {
    let file = TensorFile::from_bytes("G.CSV", text.into())?;
    Ok(file.read(file.tensors()[0], None)?.remove(0))
}

#[track_caller]
fn assert_reads<const N: usize>(text: &str, rows: &[[f64; N]]) {
    assert_eq!(read(text).map_err(|error| error.to_string()), Ok(Matrix::from_rows(rows).unwrap()), "{text:?}");
}

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let error = read(text).expect_err(text).to_string();
    assert!(error.starts_with("G.CSV: ") && error.contains(message), "{text:?} gave {error:?}");
}

#[test]
fn separators_line_ends_and_margins_do_not_change_the_matrix() {
    for text in [
        "1.5,-2,0.25\n4,0.5,-6.75\n",
        "1.5, -2, 0.25\r\n4, 0.5, -6.75",
        "\u{feff}1.5,-2,0.25\r4,0.5,-6.75\r\u{1a}",
        "1.5\t-2\t0.25\n4\t0.5\t-6.75\n",
        "1.5\t\t-2\t0.25\n4\t\t0.5\t\t-6.75\n",
        "  1.5  -2    0.25\n  4     0.5 -6.75\n",
        "1.5;-2;0.25\n4;0.5;-6.75\n",
        "| 1.5 | -2 | 0.25 |\n| 4 | 0.5 | -6.75 |\n",
        "\n\n1.5,-2,0.25,\n,,,\n\n4,0.5,-6.75,\n,,,\n",
        ",,,\n,1.5,-2,0.25\n,4,0.5,-6.75\n",
        "\"1.5\",\"-2\",\"0.25\"\n\"4\",\"0.5\",\"-6.75\"\n",
        "[[ 1.5  -2.    0.25]\n [ 4.    0.5\n  -6.75]]\n",
        "array([[ 1.5, -2.  ,  0.25],\n       [ 4. ,  0.5 , -6.75]], dtype=float32)",
        "# gradient\n[[ 1.5  -2.    0.25]\n [ 4.    0.5  -6.75]]\n",
        "[\n  [1.5, -2, 0.25],\n  [4, 0.5, -6.75]\n]",
    ] {
        assert_reads(text, &CLEAN);
    }
}

#[test]
fn spellings_of_numbers_do_not_change_the_matrix() {
    for text in [
        "1,5;-2;0,25\n4;0,5;-6,75\n",
        "1,500;-2,000;0,250\n4,000;0,500;-6,750\n",
        "1,5\t-2\t0,25\n4\t0,5\t-6,75\n",
        "1,5 -2 0,25\n4 0,5 -6,75\n",
        "\"1,5\",-2,\"0,25\"\n4,\"0,5\",\"-6,75\"\n",
        "+1.5,−2,.25\n4.,5E-1,-0.675D+01\n",
    ] {
        assert_reads(text, &CLEAN);
    }
}

#[test]
fn comments_titles_headers_and_indexes_are_not_entries() {
    for text in [
        "# shape 2, 3\n1.5,-2,0.25 # first\n% second\n4,0.5,-6.75\n",
        "Gradient, layer 3, run 7\n1.5,-2,0.25\n4,0.5,-6.75\n",
        "Gradient, 2024\n\na,b,c\n1.5,-2,0.25\n4,0.5,-6.75\n\nExported on 1 May\n",
        "Gradient, 3, 2024\na,b,c\n1.5,-2,0.25\n4,0.5,-6.75\n",
        "Layer 3 gradient\n1.5 -2 0.25\n4 0.5 -6.75\n",
        "sep=;\nGradient, layer 3;;\n1,5;-2;0,25\n4;0,5;-6,75\n",
        ",0,1,2\n0,1.5,-2.0,0.25\n1,4.0,0.5,-6.75\n",
        "A title, with, commas, too\n,0,1,2\n0,1.5,-2,0.25\n1,4,0.5,-6.75\n",
        "\t0\t1\t2\n7\t1.5\t-2.0\t0.25\n3\t4.0\t0.5\t-6.75\n",
        "0,1,2\n1.5,-2.0,0.25\n4.0,0.5,-6.75\n",
        "0,1.5,-2.0,0.25\n1,4.0,0.5,-6.75\n",
        ",0.0,1.0,2.0\n0.0,1.5,-2.0,0.25\n1.0,4.0,0.5,-6.75\n",
        ",0.1,0.2,0.3\n0,1.5,-2.0,0.25\n1,4.0,0.5,-6.75\n",
        ",5,6,7\n10,1.5,-2.0,0.25\n12,4.0,0.5,-6.75\n",
        "a,b,c\n10,1.5,-2.0,0.25\n11,4.0,0.5,-6.75\n",
        "unit,0,1,2\n0,1.5,-2.0,0.25\n1,4.0,0.5,-6.75\n",
        "unit,0,1,2\nx,1.5,-2.0,0.25\ny,4.0,0.5,-6.75\n",
        ",Unnamed: 0,0,1,2\n0,0,1.5,-2.0,0.25\n1,1,4.0,0.5,-6.75\n",
        ",a,b,c\n0,1.5,-2,0.25\n1,4,0.5,-6.75\n",
        "id,a,b,c\n1,1.5,-2,0.25\n2,4,0.5,-6.75\n",
        "#,a,b,c\n1,1.5,-2,0.25\n2,4,0.5,-6.75\n",
        "name,a,b,c\nrow#1,1.5,-2,0.25\nrow#2,4,0.5,-6.75\n",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,0.25\n\"2\",4,0.5,-6.75\n",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 0.25\n\"2\" 4 0.5 -6.75\n",
        "     0    1     2\n0  1.5 -2.0  0.25\n1  4.0  0.5 -6.75\n\n[2 rows x 3 columns]\n",
    ] {
        assert_reads(text, &CLEAN);
    }
}

#[test]
fn thousands_marks_are_read_where_a_decimal_mark_shows_what_they_are() {
    for text in ["\"-1,234.5\",0.5", "-1.234,5;0,5", "-1\u{a0}234,5\t0,5", "-1'234.5;0.5"] {
        assert_reads(text, &[[-1234.5, 0.5]]);
    }
    assert_reads("1,234.5\n", &[[1.0, 234.5]]);
}

#[test]
fn utf16_with_a_byte_order_mark_is_text() {
    let bytes: Vec<u8> =
        "\u{feff}1.5\t-2\t0.25\r\n4\t0.5\t-6.75\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(bytes).unwrap(), Matrix::from_rows(&CLEAN).unwrap());
}

#[test]
fn small_whole_numbers_are_entries_and_not_labels() {
    assert_reads("0,1\n1,2\n", &[[0.0, 1.0], [1.0, 2.0]]);
    assert_reads("1,2,3\n2,3,4\n3,4,5\n", &[[1.0, 2.0, 3.0], [2.0, 3.0, 4.0], [3.0, 4.0, 5.0]]);
    assert_reads("0.0,1,2\n3,4,5\n", &[[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]]);
    assert_reads("Gradient, layer 3\n1,5,3\n2,5,6\n", &[[1.0, 5.0, 3.0], [2.0, 5.0, 6.0]]);
    assert_reads("a,1,2\nb,3,4\n", &[[1.0, 2.0], [3.0, 4.0]]);
    assert_reads(",0,1\n0,0,1\n1,1,2\n", &[[0.0, 1.0], [1.0, 2.0]]);
}

#[test]
fn one_row_one_column_and_one_entry_are_matrices() {
    assert_reads("0,1,2", &[[0.0, 1.0, 2.0]]);
    assert_reads("x\n1.5\n-2\n", &[[1.5], [-2.0]]);
    assert_reads(",0\n0,1.5\n1,-2.0\n", &[[1.5], [-2.0]]);
    assert_reads("7", &[[7.0]]);
}

#[test]
fn an_ambiguous_file_is_refused_with_its_line() {
    assert_refused("# note\n0,1,2\n3,4,5\n", "line 2: the first row could be a header");
    assert_refused("0,1\n0.5,0.25\n", "line 1: the first row could be a header");
    assert_refused("0,5,7\n1,3,2\n2,8,8\n", "line 1: the first column could be an index");
    assert_refused("a,b\n10,0.5,1.5\n30,2.5,3.5\n", "line 2: the first column could be an index");
    assert_refused("1,2,3,4,5\n0.5,1,2,0,1\n2,3,1,1,1\n", "line 1: the first row could be a header");
    assert_refused("1,500\t2\n3\t4\n", "line 1: the comma in \"1,500\" could mark decimals or thousands");
    assert_refused("1,5;2\n3;1.234\n", "line 1: \"1,5\" has a comma but \"1.234\" on line 2 has a point");
}

#[test]
fn the_partner_settles_whether_a_count_is_labels() {
    let folder = tempfile::tempdir().unwrap();
    let (partner, doubtful) = (folder.path().join("w.csv"), folder.path().join("g.csv"));
    for (partner_text, text, rows) in [
        ("5,5,5\n5,5,5\n", "0,1,2\n3,4,5\n", &[[0.0, 1.0, 2.0], [3.0, 4.0, 5.0]][..]),
        ("5,5,5\n", "0,1,2\n3,4,5\n", &[[3.0, 4.0, 5.0]]),
        ("5,5,5\n5,5,5\n", "0,1,2\n0.5,1.5,2.5\n", &[[0.0, 1.0, 2.0], [0.5, 1.5, 2.5]]),
        ("5,5,5\n", "1,2,3\n7,8,9.5\n", &[[7.0, 8.0, 9.5]]),
        // Nothing suggests labels here, so the shapes simply differ.
        ("5,5,5\n", "1,2,3\n7,8,9\n", &[[1.0, 2.0, 3.0], [7.0, 8.0, 9.0]]),
    ] {
        std::fs::write(&partner, partner_text).unwrap();
        std::fs::write(&doubtful, text).unwrap();
        for (paths, at) in [([&*partner, &*doubtful], 1), ([&*doubtful, &*partner], 0)] {
            let file = &TensorFile::open_together(&paths).unwrap()[at];
            assert_eq!(file.read(file.tensors()[0], None).unwrap(), [Matrix::from_rows(rows).unwrap()], "{text:?}");
        }
    }
}

#[test]
fn a_faulty_entry_is_never_dropped_as_a_label_or_a_comment() {
    assert_refused("1,2,3\n4,5\n", "line 2: the rows are ragged: this one has 2 entries, line 1 has 3");
    assert_refused("7,2\n4,5,6\n", "line 2: the rows are ragged");
    assert_refused("1,2,3\n4,,6\n", "line 2: column 2 is empty");
    assert_refused(",2.5,3\n4,5,6\n", "line 1: column 1 is empty");
    assert_refused("a,b,c\n1.5,2,\n4,5,\n", "line 2: column 3 is empty");
    assert_refused(",1,-4\n1,5,9\n2,6,5\n", "line 1: column 1 is empty");
    assert_refused("about 3\t1\t4\n1\t5\t9\n", "line 1: column 1 is \"about 3\"");
    assert_refused("about 3 1 4\n1 5 9\n", "line 1: column 1 is \"about\"");
    assert_refused("1,2,3\n4,NaN,6\n", "line 2: column 2 is \"NaN\"; every entry must be finite");
    assert_refused("1,2,3\n4,5,1e999\n", "line 2: column 3 is \"1e999\"");
    assert_refused("1.O,2,3\n4,5,6\n", "line 1: column 1 is \"1.O\"");
    assert_refused("1.O,2\n4,5,6\n", "line 1: column 1 is \"1.O\"");
    assert_refused("1,2,3\n#N/A,5,6\n7,8,9\n", "line 2: column 1 is \"#N/A\"");
    assert_refused("1,2,#DIV/0!\n4,5,#DIV/0!\n", "line 1: column 3 is \"#DIV/0!\"");
    assert_refused("NA,NA,NA\n4,5,6\n", "line 1: column 1 is \"NA\"");
    assert_refused("1.5%,2,3\n4.5%,5,6\n", "line 1: column 1 is \"1.5%\"");
    assert_refused("5,2\n3,4\nsecond matrix\n5,6\n", "line 3: column 1 is \"second matrix\"");
    assert_refused("[[1. 2. ... 9.]\n [3. 4. ... 8.]]", "line 1: column 3 is \"...\"");
    assert_refused("array([[1., 2.],\n ...,\n [3., 4.]], shape=(900, 2))", "line 2: this print leaves rows out");
    assert_refused("[[1.5, 2.5], 7.5, 8.5, [3.5, 4.5]]", "line 1: there is something between");
    assert_refused("1.5\t\t2.5\t3.5\n0.5\t4.5\t\t7.5\n", "line 1: column 2 is empty");
    assert_refused("(1+2j),(3+0j)\n", "found no numbers");
    assert_refused("# only a comment\n", "found no numbers");
    assert_refused("", "the file is empty");
}

#[test]
fn no_text_made_of_awkward_pieces_panics() {
    const PIECES: [&str; 12] = ["0", "1", "2.5", ",", ";", "\t", " ", "\n", "a", "\"", "#", "[["];
    for code in 0..PIECES.len().pow(4) {
        let text: String = (0..4).map(|at| PIECES[code / PIECES.len().pow(at) % PIECES.len()]).collect();
        for text in [format!("{text}\n0,1\n"), format!("{text}]]")] {
            assert!(read(&*text).map_or(true, |matrix| matrix.rows() * matrix.columns() > 0), "{text:?}");
        }
    }
}
