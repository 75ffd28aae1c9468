//! Times `mirtle import` on a gigabyte of simulated lm-eval logs: `cargo bench --bench import`.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

const BYTES: u64 = 1_000_000_000;
/// As GSM8K: this many questions, each under two filters, with five worked examples in the prompt.
const QUESTIONS: usize = 1319;
const SENTENCE: &str = "A farm sells 16 eggs a day at $2 each, and keeps <<3+4=7>>7 of them.\n";
const STAMP: &str = "2025-01-01T00-00-00.000000";

/// Writes one model's log, and returns its size.
fn write_log(folder: &Path, model: usize) -> io::Result<u64> {
    let folder = folder.join(format!("model-{model}"));
    fs::create_dir(&folder)?;
    let path = folder.join(format!("samples_sums_{STAMP}.jsonl"));
    let mut out = BufWriter::new(File::create(&path)?);
    for filter in ["strict-match", "flexible-extract"] {
        for id in 0..QUESTIONS {
            let (question, working) = (format!("{id}. {}", SENTENCE.repeat(3)), SENTENCE.repeat(4));
            let record = json!({
                "doc_id": id,
                "doc": {"question": question, "answer": working},
                "target": working,
                "arguments": {"gen_args_0": {"arg_0": SENTENCE.repeat(42), "arg_1": {"until": ["Q:"]}}},
                "resps": [[SENTENCE.repeat(5)]],
                "filtered_resps": [(id * model % 1000).to_string()],
                "filter": filter,
                "metrics": ["exact_match"],
                "doc_hash": format!("{id:064x}"),
                "exact_match": f64::from((id + model).is_multiple_of(3)),
            });
            serde_json::to_writer(&mut out, &record)?;
            out.write_all(b"\n")?;
        }
    }
    out.flush()?;
    Ok(path.metadata()?.len())
}

/// The most memory that a process has held, where the system says.
fn peak_megabytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find(|line| line.starts_with("VmHWM:"))?;
    Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? * 1024 / 1_000_000)
}

fn main() -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let logs = scratch.path().join("logs");
    fs::create_dir(&logs)?;
    let (mut bytes, mut models) = (0, 0);
    while bytes < BYTES {
        bytes += write_log(&logs, models)?;
        models += 1;
    }
    let started = Instant::now();
    let mut import = Command::new(env!("CARGO_BIN_EXE_mirtle"))
        .args(["import", "logs", "--out", "long.csv", "--quiet"])
        .current_dir(scratch.path())
        .stdin(Stdio::null())
        .spawn()?;
    let mut peak = None;
    while import.try_wait()?.is_none() {
        peak = peak_megabytes(import.id()).or(peak);
        std::thread::sleep(Duration::from_millis(5));
    }
    let (seconds, megabytes) = (started.elapsed().as_secs_f64(), bytes as f64 / 1e6);
    assert!(import.wait()?.success());
    let rows = csv::Reader::from_path(scratch.path().join("long.csv"))?.records().count();
    assert_eq!(rows, 2 * QUESTIONS * models);
    let memory = peak.map_or("unknown".into(), |peak| format!("{peak} MB"));
    println!("{megabytes:.0} MB in {models} logs, {rows} responses");
    println!("{seconds:.2} s, {:.0} MB/s, peak memory {memory}", megabytes / seconds);
    Ok(())
}
