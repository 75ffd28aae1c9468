//! Made-up logs for the layouts and the traps that no public sample shows.

use parquet::data_type::{ByteArrayType, DoubleType};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};
use zip::CompressionMethod;

use crate::common::Sandbox;
use crate::forms::{archive, lines};
use crate::{assert_says, import, refusal, view, with_files};

const EARLY: &str = "2025-01-01T10-00-00.000001";
const LATE: &str = "2025-01-02T09-00-00.000001";

pub fn lm_eval(questions: &[(&str, f64)]) -> String {
    let record = |(id, (question, score)): (usize, &(&str, f64))| {
        json!({
            "doc_id": id, "doc": {"question": question}, "filter": "none",
            "filtered_resps": [["-2.5", "False"], ["-0.5", "True"]],
            "metrics": ["acc_norm", "acc"], "acc": score, "acc_norm": 0.5,
        })
    };
    lines(&questions.iter().enumerate().map(record).collect::<Vec<_>>())
}

pub fn inspect(method: CompressionMethod) -> Vec<u8> {
    let sample = |id: u32, epoch: u32, rest: &str| {
        let body = format!(r#"{{"id": {id}, "epoch": {epoch}, "input": "Question {id}", {rest}}}"#);
        (format!("samples/{id}_epoch_{epoch}.json"), body)
    };
    let header = json!({
        "version": 2, "status": "success", "eval": {"task": "quiz", "model": "mock/a"},
        "results": {"scores": [{"name": "judge", "scorer": "judge"}]},
    });
    let members = [
        sample(10, 1, r#""scores": {"match": {"value": "I"}, "judge": {"value": NaN}}"#),
        sample(
            2,
            1,
            r#""scores": {"match": {"value": "C", "answer": "B"}, "judge": {"value": "P"}}"#,
        ),
        sample(2, 2, r#""error": {"message": "timeout"}"#),
        ("header.json".into(), header.to_string()),
    ];
    archive(&members, method)
}

#[test]
fn inspect_keeps_scorers_epochs_and_failures_apart() {
    for method in [CompressionMethod::Deflated, CompressionMethod::Zstd] {
        let sandbox = Sandbox::new();
        sandbox.write("log", inspect(method));
        let (rows, run) = import(&sandbox, &["log"]);
        let mut found = view(&rows, &["item", "variant", "repeat", "score", "prediction"]);
        found.sort();
        let expected = [
            "10 judge 1  ",
            "10 match 1 0 ",
            "2 judge 1 0.5 ",
            "2 judge 2  ",
            "2 match 1 1 B",
            "2 match 2  ",
        ];
        assert_eq!(found, expected);
        assert_says(&run.remarks(), &["3 responses errored"]);
        let (rows, run) = import(&sandbox, &["log", "--to", "wide"]);
        assert_eq!(view(&rows, &["2", "10"]), ["0.5 "]);
        assert_says(&run.remarks(), &["headline variant, \"judge\""]);
    }
}

#[test]
fn the_latest_rerun_wins_item_by_item() {
    let sandbox = with_files(&[
        (&format!("out/a/samples_quiz_{EARLY}.jsonl"), &lm_eval(&[("Why?", 0.0), ("How?", 0.0)])),
        (&format!("out/a/samples_quiz_{LATE}.jsonl"), &lm_eval(&[("Why?", 1.0)])),
    ]);
    let (rows, run) = import(&sandbox, &["out"]);
    assert_eq!(
        view(&rows, &["model", "text", "score", "prediction"]),
        ["a Why? 1 1", "a How? 0 1"]
    );
    assert_says(&run.remarks(), &["acc for quiz", "reruns of a on quiz"]);
    assert_eq!(import(&sandbox, &["out", "--duplicates", "repeats"]).0.len(), 3);
    assert_eq!(view(&import(&sandbox, &["out", "--metric", "acc_norm"]).0, &["score"]), ["0.5"; 2]);
    assert_says(&refusal(&sandbox, &["out", "--metric", "quiz=f1"]), &["acc_norm and acc"]);
}

#[test]
fn one_id_for_two_questions_is_not_joined() {
    let sandbox = with_files(&[
        (&format!("out/a/samples_quiz_{EARLY}.jsonl"), &lm_eval(&[("Why?", 0.0), ("How?", 0.0)])),
        (&format!("out/b/samples_quiz_{EARLY}.jsonl"), &lm_eval(&[("Why?", 1.0), ("Who?", 1.0)])),
    ]);
    let (rows, run) = import(&sandbox, &["out"]);
    assert_eq!(view(&rows, &["model", "item"]), ["a 0", "b 0", "a 1", "b 1#2"]);
    assert_says(&run.remarks(), &["warning", "different questions", "1 id of quiz"]);
    assert_eq!(view(&import(&sandbox, &["out", "--trust-ids"]).0, &["item"]), ["0", "0", "1", "1"]);
}

#[test]
fn a_damaged_log_stops_the_run_unless_it_may_be_skipped() {
    let log = lm_eval(&[("Why?", 0.0), ("How?", 0.0)]);
    let sandbox = with_files(&[
        ("out/a/samples_quiz.jsonl", &log),
        ("out/b/samples_quiz.jsonl", &log[..log.len() - 9]),
    ]);
    assert_says(&refusal(&sandbox, &["out"]), &["line 2", "--skip-damaged"]);
    let (rows, run) = import(&sandbox, &["out", "--skip-damaged"]);
    assert_eq!(rows.len(), 2);
    assert_says(&run.remarks(), &["warning: skipped", "damaged"]);
}

#[test]
fn old_lm_eval_logs_are_read() {
    let record = |score: f64| json!({"doc_id": 0, "doc": {"question": "Why?"}, "filtered_resps": ["7"], "exact_match": score});
    let (array, results) = (
        format!("{:#}", json!([record(0.0), record(1.0)])),
        json!({
            "results": {"my_task": {}}, "config": {"model_args": "pretrained=lab/m,revision=step9"},
            "configs": {"my_task": {"filter_list": [{"name": "strict"}, {"name": "loose"}]}},
        }),
    );
    let sandbox = with_files(&[
        ("old/pretrained__lab__m,dtype__float_my_task.jsonl", &array),
        (&format!("new/samples_my_task_{EARLY}.json"), &lines(&[record(0.0), record(1.0)])),
        (&format!("new/results_{EARLY}.json"), &results.to_string()),
    ]);
    let read =
        |folder| view(&import(&sandbox, &[folder]).0, &["model", "benchmark", "variant", "score"]);
    assert_eq!(read("old"), ["lab/m my_task none 0", "lab/m my_task filter-2 1"]);
    assert_eq!(read("new"), ["lab/m@step9 my_task strict 0", "lab/m@step9 my_task loose 1"]);
    assert_says(&refusal(&sandbox, &[&format!("new/results_{EARLY}.json")]), &["--log_samples"]);
}

#[test]
fn helm_perturbations_are_variants_and_trials_are_repeats() {
    let record = |perturbation: Value, trial: u32, metric: &str, mean: f64| {
        let stats = json!([{"name": {"name": metric, "split": "test"}, "mean": mean}]);
        json!({"instance_id": "id1", "perturbation": perturbation, "train_trial_index": trial, "stats": stats})
    };
    let stats = json!([
        record(json!({"name": "typos", "robustness": true}), 0, "exact_match", 0.0),
        record(Value::Null, 0, "num_prompt_tokens", 90.0),
        record(Value::Null, 0, "exact_match", 1.0),
        record(Value::Null, 1, "exact_match", 0.0),
    ]);
    let spec = json!({"name": "quiz:model=lab_m", "adapter_spec": {"model": "lab/m"}});
    let sandbox = with_files(&[
        ("run/per_instance_stats.json", &stats.to_string()),
        ("run/run_spec.json", &spec.to_string()),
    ]);
    let mut found =
        view(&import(&sandbox, &["run"]).0, &["benchmark", "variant", "repeat", "score"]);
    found.sort();
    assert_eq!(found, ["quiz original 0 1", "quiz original 1 0", "quiz typos 0 0"]);
    assert_eq!(
        view(&import(&sandbox, &["run", "--to", "wide"]).0, &["model", "id1"]),
        ["lab/m 0.5"]
    );
}

#[test]
fn olmes_takes_its_names_from_the_metrics_file() {
    let metrics = json!({"predicted_index_raw": 0, "predicted_index_per_char": 1, "acc_raw": 0, "acc_per_char": 1});
    let prediction =
        json!({"doc_id": 0, "native_id": "x", "metrics": metrics, "model_output": [{}, {}]});
    let about = json!({
        "task_name": "quiz", "model_config": {"model": "lab/m"},
        "task_config": {"primary_metric": "acc_per_char", "metadata": {"alias": "quiz:rc::olmes"}},
    });
    let request = json!({"request": {"context": "Why?"}, "doc": {}, "doc_id": 0});
    let sandbox = with_files(&[
        ("out/task-000-quiz-predictions.jsonl", &lines(&[prediction])),
        ("out/task-000-quiz-metrics.json", &about.to_string()),
        ("out/task-000-quiz-requests.jsonl", &lines(&[request])),
    ]);
    let found =
        view(&import(&sandbox, &["out"]).0, &["model", "benchmark", "score", "prediction", "text"]);
    assert_eq!(found, ["lab/m quiz:rc::olmes 1 1 Why?"]);
}

#[test]
fn old_lighteval_details_join_on_the_question() {
    let sandbox = Sandbox::new();
    for (model, questions, metrics) in [
        ("a", ["Why?", "How?"], "required binary metrics (UTF8);"),
        ("b", ["How?", "Why?"], "required group metrics { required double acc; }"),
    ] {
        let schema = format!("message m {{ required binary example (UTF8); {metrics} }}");
        let schema = parse_message_type(&schema).unwrap().into();
        let mut file = SerializedFileWriter::new(Vec::new(), schema, Default::default()).unwrap();
        let mut group = file.next_row_group().unwrap();
        for texts in [Some(questions), (model == "a").then_some(["{'acc': 1}", "{'acc': 0}"])] {
            let mut column = group.next_column().unwrap().unwrap();
            match texts.map(|texts| texts.map(Into::into)) {
                Some(texts) => column.typed::<ByteArrayType>().write_batch(&texts, None, None),
                None => column.typed::<DoubleType>().write_batch(&[0.0, 1.0], None, None),
            }
            .unwrap();
            column.close().unwrap();
        }
        group.close().unwrap();
        let bytes = file.into_inner().unwrap();
        sandbox
            .write(&format!("out/details/lab/{model}/{EARLY}/details_quiz_{EARLY}.parquet"), bytes);
    }
    let found = view(&import(&sandbox, &["out"]).0, &["model", "benchmark", "text", "score"]);
    assert_eq!(
        found,
        ["lab/a quiz Why? 1", "lab/b quiz Why? 1", "lab/a quiz How? 0", "lab/b quiz How? 0"]
    );
}

#[test]
fn checkpoints_under_one_name_are_told_apart_by_their_folders() {
    let log = |value: &str| {
        json!({
            "version": 2, "status": "success", "eval": {"task": "quiz", "model": "hf/local"},
            "samples": [{"id": 1, "input": "Why?", "scores": {"s": {"value": value}}}],
        })
        .to_string()
    };
    let sandbox = with_files(&[("runs/100/a.json", &log("I")), ("runs/200/a.json", &log("C"))]);
    let (rows, _) = import(&sandbox, &["runs", "--duplicates", "separate"]);
    assert_eq!(
        view(&rows, &["model", "score"]),
        ["hf/local [folder=100] 0", "hf/local [folder=200] 1"]
    );
}
