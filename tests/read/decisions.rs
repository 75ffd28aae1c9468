//! An edited review.csv, read back.

use crate::{assert_says, import, refusal, view, with_files};

const SUITE: &str = "model,benchmark,construct,item,score
a,sums,reasoning,007,1\na,sums,reasoning,2,1\na,sums,reasoning,3,0.25\na,harms,safety,3,0.25\n";

#[test]
fn items_are_dropped_kept_and_moved() {
    // As Excel saves it: semicolons, and 007 as a number.
    let review = "\u{feff}rank;item;benchmark;decision\r\n1;7;sums;Drop \r\n2;2;sums;keep\r\n\
                  3;3;sums;\r\n4;3;sums;move: Harms\r\n5;gone;sums;\r\n6;7;sums;drop\r\n";
    let sandbox = with_files(&[("t.csv", SUITE), ("review.csv", review)]);
    let (rows, run) =
        import(&sandbox, &["t.csv", "--decisions", "review.csv", "--reverse", "harms"]);
    assert_eq!(
        view(&rows, &["benchmark", "item", "construct", "score"]),
        ["sums 2 reasoning 1", "harms sums/3 safety 0.25", "harms 3 safety 0.75"]
    );
    assert_says(&run.remarks(), &["dropped 1 item, moved 1 and kept 1"]);
}

#[test]
fn a_bad_decision_names_its_row() {
    let cases: [(&str, &[&str]); 5] = [
        ("2,sums,delete", &["row 2", "\"delete\" is not a decision"]),
        ("9,sums,drop", &["row 2", "no item \"9\" in sums"]),
        ("2,sums,move:harm", &["row 2", "no benchmark \"harm\""]),
        ("2,sums,drop\n2,sums,keep", &["row 3", "another decision in row 2"]),
        ("3,,drop", &["row 2", "could be an item of"]),
    ];
    for (rows, phrases) in cases {
        let review = format!("item,benchmark,decision\n{rows}\n");
        let sandbox = with_files(&[("t.csv", SUITE), ("review.csv", &review)]);
        assert_says(&refusal(&sandbox, &["t.csv", "--decisions", "review.csv"]), phrases);
    }
}
