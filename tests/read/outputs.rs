//! Nothing of the user's is replaced, and nothing of ours is left behind or read back.

use crate::common::Sandbox;
use crate::{assert_says, with_files};

const SIMULATE: [&str; 7] = ["simulate", "--models", "20", "--items", "140", "--out", "d"];
const FIT: [&str; 6] = ["fit", "d", "--dims", "1", "--out", "d"];

#[test]
fn a_users_file_stops_the_run_unless_it_is_forced() {
    let sandbox = with_files(&[("d/responses.csv", "mine"), ("d/report.html", "mine")]);
    for (args, file) in [
        (&SIMULATE[..], "d/responses.csv"),
        (&["audit", "absent.csv", "--out", "d"], "d/report.html"),
    ] {
        let run = sandbox.run(args);
        assert_eq!((run.status, sandbox.read(file).as_str()), (1, "mine"));
        assert_says(&run.remarks(), &[file, "--force"]);
    }
    sandbox.ok(&[&SIMULATE[..], &["--force"]].concat());
    sandbox.ok(&SIMULATE);
}

#[test]
fn a_review_with_decisions_is_not_replaced() {
    let listing = r#"{"mirtle_files": ["review.csv"]}"#;
    for review in
        ["item,decision\nq,drop\n", "item,decision\nq,later\n", "item,decision,mine\nq,,odd\n"]
    {
        let sandbox = with_files(&[("d/summary.json", listing), ("d/review.csv", review)]);
        let run = sandbox.run(&["audit", "absent.csv", "--out", "d"]);
        assert_says(&run.remarks(), &["holds decisions"]);
    }
}

#[test]
fn output_beside_the_responses_is_not_read_as_responses() {
    let sandbox = Sandbox::new();
    sandbox.ok(&SIMULATE);
    sandbox.write("d/.mirtle-a1B2c3", "left by a run that was killed");
    sandbox.ok(&FIT);
    assert!(!sandbox.path("d/.mirtle-a1B2c3").exists());
    let first = sandbox.read("d/model_traits.csv");
    assert_says(&sandbox.ok(&FIT).remarks(), &["own output"]);
    assert_eq!(sandbox.read("d/model_traits.csv"), first);
}

#[cfg(unix)]
#[test]
fn a_terminated_run_leaves_no_staged_file() {
    use std::process::Command;
    for signal in ["-TERM", "-HUP"] {
        let sandbox = Sandbox::new();
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirtle"));
        command.args(["simulate", "--models", "4000", "--items", "7000", "--long", "--out"]);
        let mut child = command.arg(sandbox.path("d")).spawn().unwrap();
        let staged = || {
            let files = std::fs::read_dir(sandbox.path("d")).into_iter().flatten().flatten();
            files.filter(|file| file.file_name().to_string_lossy().starts_with(".mirtle-")).count()
        };
        while staged() == 0 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        child.wait().unwrap();
        assert_eq!(staged(), 0, "{signal}");
    }
}
