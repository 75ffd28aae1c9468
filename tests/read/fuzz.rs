//! Damaged input is read or refused, and never causes a panic.

use mirtle::{Input, ReadOptions, Suite};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{CLEAN, agents, logs};

const SCRAPS: [&str; 16] = [
    ",", "\n", "\"", "[", "]", "{", "}", ":", "\\ud83d", "null", "-1", "1e999", "é", "::", "\r",
    "model",
];

#[test]
fn no_damage_to_a_small_input_causes_a_panic() {
    let seeds = [
        CLEAN.into(),
        "model,benchmark,item,successes,trials\na,b,q,2,3\nb,b,q,0,1\n".into(),
        ",score,score\nbenchmark,x,y\nitem,q,q\nmodel,,\na,80,0.5\nb,60,1\n".into(),
        "1 0 0\n1 1 0\n0 0 1\n".into(),
        r#"[{"model": "a", "item": "q", "score": NaN}, {"model": "b", "item": "q", "score": 1}]"#.into(),
        r#"{"version": 2, "eval": {"task": "xstest", "model": "m"}, "samples": [{"id": 1, "choices": ["a"],
            "target": "A", "input": [{"content": [{"type": "image"}]}], "scores": {"s": {"value": "C"}}}]}"#.into(),
        logs::lm_eval(&[("Why?", 0.0), ("How?", 1.0)]),
        agents::swe_bench_report().to_string(),
        agents::harbor_trial("a", "low", None).to_string(),
        crate::forms::lines(&agents::promptfoo_results()),
        agents::openai_events(),
    ];
    let (mut rng, mut read) = (ChaCha8Rng::seed_from_u64(1), 0);
    for round in 0..4400 {
        let mut bytes = seeds[round % seeds.len()].clone().into_bytes();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..=bytes.len());
            let end = bytes.len().min(start + rng.random_range(0..6));
            let scrap = SCRAPS.get(rng.random_range(0..24)).unwrap_or(&"");
            bytes.splice(start..end, scrap.bytes());
        }
        let mut options = ReadOptions::default();
        (options.ordinal, options.transpose, options.leaderboard) =
            (round % 3 == 0, round % 5 == 0, round % 7 == 0);
        options.limits.rows = 1000;
        read += usize::from(Suite::read(&[Input::memory("x.json", bytes)], &options, &()).is_ok());
    }
    assert!(read > 200, "only {read} inputs were still readable, which tests little");
}
