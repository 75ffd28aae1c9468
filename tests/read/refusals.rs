//! Bad input is refused with the place and the remedy.

use crate::common::Sandbox;
use crate::forms::gzip;
use crate::{CLEAN, assert_says, refusal, with_files};

#[test]
fn a_bad_table_names_the_place() {
    let cases: [(&str, &[&str]); 14] = [
        ("", &["t.csv", "empty"]),
        ("model,q1\n", &["no rows"]),
        ("model,item,score,text\na,1,1,\"Why\na,2,0,How\n", &["row 2", "never closed"]),
        (
            "model,q1,q2\r\na,1,0\r\n\r\nb,1,maybe\r\n",
            &["t.csv, row 4, column \"q2\"", "\"maybe\""],
        ),
        ("model,q1,q2\na,1,0\n\nb,1,inf", &["row 4", "not a score"]),
        ("model,q1,q1\na,1,0\n", &["duplicate id \"q1\"", "columns 2 and 3"]),
        ("model,q1\na,1\nb,1\na,0\n", &["row 4", "duplicate id \"a\"", "row 2"]),
        ("model,item,score\na,q,1\na,q,1\n", &["row 3", "duplicate", "--repeat-column"]),
        ("model,q1,q2\na,1,0\nb,1", &["row 3", "2 cells"]),
        ("model,q1,q2\na,1,0\nb,1,0,1\n", &["row 3", "4 cells"]),
        ("model,item,marks\na,q,1\n", &["--score-column"]),
        ("model,q1,q2\na,,NA\n", &["every score is missing"]),
        ("```json\n{\"a\": {\"q1\": 1, \"q2\": 0}}\n```\n", &["t.csv", "Markdown", "backticks"]),
        ("\r\n```\r\n[\r\n {\"model\": \"a\", \"q1\": 1}\r\n]\r\n```", &["Markdown"]),
    ];
    for (table, phrases) in cases {
        assert_says(&refusal(&with_files(&[("t.csv", table)]), &["t.csv"]), phrases);
    }
    assert_says(&refusal(&Sandbox::new(), &["absent.csv"]), &["absent.csv", "no such file"]);
}

#[test]
fn a_fit_refuses_a_score_out_of_range() {
    let sandbox = with_files(&[("t.csv", &CLEAN.replace("0.25", "7"))]);
    let run = sandbox.run(&["fit", "t.csv", "--out", "fit"]);
    assert_eq!((run.status, sandbox.path("fit").exists()), (1, false));
    assert_says(
        &run.remarks(),
        &["t.csv, row 4", "\"007\"", "7 is not", "--family graded", "--scale"],
    );
}

#[test]
fn a_bad_item_table_is_refused() {
    let cases: [(&str, &[&str]); 4] = [
        ("item,benchmark\nz1,sums\n", &["items.csv", "none of its items", "z1", "q1"]),
        ("item\nalpha\n", &["--transpose"]),
        ("item,subset\nq1,a\nq1,b\n", &["row 3", "duplicate id"]),
        ("item,choices\nq1,four\n", &["row 2", "number of options"]),
    ];
    for (items, phrases) in cases {
        let sandbox = with_files(&[("t.csv", CLEAN), ("items.csv", items)]);
        assert_says(&refusal(&sandbox, &["t.csv", "--items", "items.csv"]), phrases);
    }
}

#[test]
fn each_limit_names_the_option_that_raises_it() {
    let sandbox = with_files(&[
        ("wide.csv", CLEAN),
        ("long.csv", "model,item,score\na,1,1\na,2,1\na,3,0\n"),
        ("deep.json", &"[".repeat(100_000)),
    ]);
    sandbox.write("wide.csv.gz", gzip(CLEAN.as_bytes()));
    let cases = [
        ("wide.csv", "--max-cells", "11"),
        ("wide.csv", "--max-line-bytes", "10"),
        ("wide.csv.gz", "--max-bytes", "20"),
        ("long.csv", "--max-rows", "2"),
    ];
    for (file, option, limit) in cases {
        assert_says(&refusal(&sandbox, &[file, option, limit]), &[file, limit, option]);
        sandbox.ok(&["import", file, option, "100"]);
    }
    assert_says(&refusal(&sandbox, &["deep.json"]), &["nesting", "--max-depth"]);
}

#[test]
fn a_header_too_wide_for_memory_is_refused() {
    let sandbox = with_files(&[("t.csv", &format!("model{}\n", ",q".repeat(100_000)))]);
    assert_says(&refusal(&sandbox, &["t.csv", "--max-bytes", "10000000"]), &["--max-bytes"]);
}
