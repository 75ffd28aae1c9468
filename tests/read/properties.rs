//! Any table reads back equal from any form, and no damage to a file crashes the reader.

use csv::Terminator::{Any, CRLF};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use zip::CompressionMethod;

use crate::common::Sandbox;
use crate::forms::{Grid, delimited, grid, gzip, lines, objects, utf16, workbook};
use crate::{CLEAN, Scores, import, logs, refusal, scores};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Wide tables with awkward names, in which the first cell at least is observed.
fn tables() -> impl Strategy<Value = Grid> {
    let names = || btree_set("['=@+-]{0,2}[0-9a-cé語][0-9 ,;|\"\n&<.]{0,4}[0-9]", 2..6);
    let score = prop_oneof![
        Just(String::new()),
        (0..2_u8).prop_map(|n| n.to_string()),
        (0..=1000_u16).prop_map(|n| (f64::from(n) / 1000.0).to_string()),
    ];
    (names(), names(), vec(score, 25)).prop_map(|(models, items, mut cells)| {
        cells[0] = "1".into();
        let header = ["model".to_owned()].into_iter().chain(items.clone()).collect();
        let row = |(model, cells): (String, &[String])| [&[model], cells].concat();
        [header]
            .into_iter()
            .chain(models.into_iter().zip(cells.chunks(items.len())).map(row))
            .collect()
    })
}

fn long(wide: &Grid) -> Grid {
    let cells = wide[1..].iter().flat_map(|row| {
        (1..row.len()).map(|at| vec![row[0].clone(), wide[0][at].clone(), row[at].clone()])
    });
    grid("model,item,score").into_iter().chain(cells).collect()
}

fn transposed(wide: &Grid) -> Grid {
    let column = |at: usize| wide.iter().map(|row| row[at].clone()).collect();
    let mut turned: Grid = (0..wide[0].len()).map(column).collect();
    turned[0][0] = "item".into();
    turned
}

/// Text as CSV holds it: an apostrophe in front of a would-be formula is a guard, and is taken off.
fn guarded(text: &str) -> String {
    let bare = text.trim_start_matches('\'');
    let is_number =
        bare.strip_prefix('-').is_some_and(|n| n.chars().all(|c| c.is_ascii_digit() || c == '.'));
    if bare.starts_with(['=', '+', '-', '@']) && !is_number {
        format!("'{text}")
    } else {
        text.into()
    }
}

fn forms(table: &Grid) -> Vec<Vec<u8>> {
    let text: Grid =
        table.iter().map(|row| row.iter().map(|cell| guarded(cell)).collect()).collect();
    vec![
        gzip(delimited(&text, b',', Any(b'\n')).as_bytes()),
        delimited(&text, b';', CRLF).into(),
        utf16(&delimited(&text, b'\t', CRLF), u16::to_le_bytes),
        serde_json::to_vec_pretty(&objects(table)).unwrap(),
        lines(&objects(table)).into(),
        workbook(&[("Sheet1", table)]),
    ]
}

fn expected(wide: &Grid) -> Scores {
    let cell =
        |row: &Vec<String>| Some(((guarded(&row[0]), guarded(&row[1])), row[2].parse().ok()?));
    long(wide)[1..].iter().filter_map(cell).collect()
}

/// Files whose format marks its own end.
fn containers(sandbox: &Sandbox) -> Vec<Vec<u8>> {
    sandbox.write("clean.csv", CLEAN);
    sandbox.ok(&["import", "clean.csv", "--out", "clean.parquet"]);
    vec![
        std::fs::read(sandbox.path("clean.parquet")).unwrap(),
        gzip(CLEAN.as_bytes()),
        serde_json::to_vec(&objects(&grid(CLEAN))).unwrap(),
        workbook(&[("Sheet1", &grid(CLEAN))]),
        logs::inspect(CompressionMethod::Zstd),
    ]
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn every_form_reads_back_equal(wide in tables()) {
        let sandbox = Sandbox::new();
        for bytes in [long(&wide), transposed(&wide), wide.clone()].iter().flat_map(forms) {
            sandbox.write("table", &bytes);
            let found = scores(&import(&sandbox, &["table"]).0);
            prop_assert_eq!(found, expected(&wide), "{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn every_export_reads_back_equal(wide in tables()) {
        let sandbox = Sandbox::new();
        sandbox.write("table", lines(&objects(&wide)));
        let files = ["t.csv", "t.tsv.gz", "t.parquet", "t.json"];
        let exports = files.into_iter().flat_map(|file| [("long", file), ("wide", file)]);
        for (shape, file) in exports.chain([("py-irt", "t.jsonl")]) {
            sandbox.ok(&["import", "table", "--to", shape, "--out", file]);
            prop_assert_eq!(scores(&import(&sandbox, &[file]).0), expected(&wide), "{} {}", shape, file);
        }
    }

    #[test]
    fn a_file_that_was_cut_short_is_refused(share in 0.0..1.0_f64) {
        let sandbox = Sandbox::new();
        for bytes in containers(&sandbox) {
            sandbox.write("cut", &bytes[..(share * bytes.len() as f64) as usize]);
            prop_assert!(refusal(&sandbox, &["cut"]).contains("cut"));
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn corruption_never_crashes(changes in vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let sandbox = Sandbox::new();
        for mut bytes in containers(&sandbox).into_iter().chain([CLEAN.into()]) {
            changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            sandbox.write("corrupt", bytes);
            let run = sandbox.run(&["import", "corrupt"]);
            prop_assert!(run.status == 0 || run.status == 1, "{:?}", run);
            prop_assert!(!run.stderr.contains("panicked"), "{:?}", run);
        }
    }
}
