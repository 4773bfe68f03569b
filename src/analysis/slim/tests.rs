use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;

const GOAL: Goal = Goal { limit: 32 << 10, deadline: None };

/// JSON text with few distinct keys and values, so that tables and repeats arise, among them ones that look like our own marks.
fn document() -> impl Strategy<Value = String> {
    let word = || {
        prop::sample::select(vec![
            "$1",
            "@2",
            "$cols",
            "$rows",
            "~cols",
            "$defs",
            "$slim",
            "",
            "identifier",
            "a long and much repeated value",
            "é\\n\\\"",
            "\\ud800",
        ])
    };
    let string = move || word().prop_map(|word| format!("\"{word}\""));
    let other = prop::sample::select(vec![
        "null",
        "false",
        "-0",
        "1.50",
        "1E400",
        "123456789012345678901234567890",
        "[]",
        "{}",
    ]);
    prop_oneof![string(), other.prop_map(str::to_owned)].prop_recursive(5, 300, 8, move |value| {
        let object = |keys: &[String], values: &[String]| {
            format!(
                "{{{}}}",
                keys.iter().zip(values).map(|(key, value)| format!("{key}:{value}")).collect::<Vec<_>>().join(",")
            )
        };
        let (keys, values) = (prop::collection::vec(string(), 0..5), prop::collection::vec(value, 0..6));
        prop_oneof![
            values.clone().prop_map(|items| format!("[{}]", items.join(","))),
            (keys.clone(), values.clone()).prop_map(move |(keys, values)| object(&keys, &values)),
            (keys, prop::collection::vec(values, 0..12)).prop_map(move |(keys, rows)| {
                format!("[{}]", rows.iter().map(|row| object(&keys, row)).collect::<Vec<_>>().join(","))
            }),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::with_cases(200) })]

    #[test]
    fn expanding_gives_back_the_very_text(text in document()) {
        let (doc, root) = Doc::parse(&text, MAX_DEPTH).unwrap();
        prop_assert_eq!(doc.size(root), text.len());
        // With a sentence to say, even a small document is packed.
        let packed = pack::pack(&doc, root, &["Forced.".into()]);
        prop_assert_eq!(pack::expand(&packed, pack::sign_of(&packed).unwrap()).unwrap(), text);
    }

    #[test]
    fn the_result_is_shorter_and_final(text in document(), limit in 0_usize..3000) {
        if let Some(once) = slim(&text, Goal { limit, ..GOAL }).text {
            prop_assert!(once.len() < text.len() && serde_json::from_str::<serde::de::IgnoredAny>(&once).is_ok());
            prop_assert_eq!(slim(&once, Goal { limit, ..GOAL }).text, None);
        }
    }
}

fn plain(slimmed: &str) -> Value {
    serde_json::from_str(&pack::expand(slimmed, pack::sign_of(slimmed).unwrap()).unwrap()).unwrap()
}

#[test]
fn a_sample_keeps_errors_and_outliers_and_accounts_for_the_rest() {
    let row = |id: usize| json!({"id": id, "handle": format!("product-{id}-of-the-shop"), "ms": 20 + id % 7, "state": {"name": "done"}});
    let mut rows: Vec<_> = (0..3000).map(row).collect();
    (rows[777]["error"], rows[1234]["ms"], rows[2222]["state"]["name"]) =
        ("disk full".into(), 90_000.into(), "paused".into());
    let slimmed = slim(&json!({"items": rows}).to_string(), GOAL);
    let (kept, mut next) = (plain(&slimmed.text.unwrap())["items"].take(), 0);
    for item in kept.as_array().unwrap() {
        next = match item.as_str() {
            Some(mark) => {
                mark.strip_prefix(&format!("[items {next} to "))
                    .unwrap()
                    .strip_suffix(" omitted]")
                    .unwrap()
                    .parse::<usize>()
                    .unwrap()
                    + 1
            }
            None => (item == &rows[next]).then_some(next + 1).unwrap(),
        };
    }
    assert_eq!((next, slimmed.stages), (3000, vec!["sample"]));
    assert!([777, 1234, 2222].iter().all(|at| kept.as_array().unwrap().contains(&rows[*at])));
}

#[test]
fn nothing_is_left_out_that_fits_or_reports_an_error() {
    let rows: Vec<_> =
        (0..400).map(|id| json!({"id": id, "note": format!("{id} é"), "none": null, "empty": ""})).collect();
    assert_eq!(plain(&slim(&format!("{:#}", json!(rows)), GOAL).text.unwrap()), json!(rows));
    let failure = slim(&json!({"errors": ["bad"], "data": "é".repeat(50_000)}).to_string(), GOAL);
    assert_eq!((failure.format, failure.text), (Format::Error, None));
    let long = slim(&json!({"errors": [], "data": "é".repeat(50_000)}).to_string(), GOAL).text.unwrap();
    assert!(long.contains("é[46000 characters omitted]é"));
}

#[test]
fn envelopes_and_fences_are_unwrapped() {
    let rows =
        format!("{:#}", json!((0..99).map(|id| json!({"identifier": id, "description": id})).collect::<Vec<_>>()));
    let fenced = format!("The script returned:\n```json\n{rows}\n```\n");
    let slimmed = slim(&json!([{"type": "text", "text": fenced}]).to_string(), GOAL).text.unwrap();
    assert!(slimmed.starts_with("The script returned:\n```json\n{\"$slim\"") && slimmed.ends_with("}\n```\n"));
    assert_eq!(slim(&slimmed, GOAL).format, Format::Slimmed);
    let with_cursor = json!([{"type": "text", "text": rows, "_meta": {"cursor": "next"}}]).to_string();
    assert_eq!(slim(&with_cursor, GOAL).text, None);
}

#[test]
fn a_log_keeps_each_kind_of_error_with_its_count() {
    let line = |at: usize| match at % 100 {
        10 => format!("10:00:{:02} ERROR request {at} ended with status 502\n    at fetch (api.js:{at})\n", at % 60),
        20 => format!("10:00:{:02} ERROR request {at} ended with status 404\n", at % 60),
        _ if at == 555 => "TypeError: cart is undefined\n".to_owned(),
        _ => format!("10:00:{:02} INFO served {at} with 0 errors\n", at % 60),
    };
    let slimmed = slim(&(0..1000).map(line).collect::<String>(), GOAL).text.unwrap();
    for kept in [
        "[7 lines omitted]\n",
        "status 502 [×10]\n    at fetch (api.js:10)\n",
        "status 404 [×10]\n",
        "TypeError: cart is undefined\n",
    ] {
        assert!(slimmed.contains(kept), "{slimmed}");
    }
    assert!(slimmed.len() < 1000);
    assert_eq!(
        slim(&"An error is a part of life, and warnings fail to prevent it.\n".repeat(200), GOAL).format,
        Format::Text
    );
}

#[test]
fn jsx_states_repeats_once_and_keeps_every_id_and_text() {
    let card = |id| {
        format!(
            "  <div className=\"flex flex-col gap-2\" data-node-id=\"1:{id}\">\n    <p className=\"text-sm leading-5\">Card {id}</p>\n  </div>\n"
        )
    };
    let text = format!(
        "<div className=\"flex flex-col gap-2\" data-node-id=\"0:1\">\n{}</div>\n",
        (100..160).map(card).collect::<String>()
    );
    let slimmed = slim(&text, GOAL).text.unwrap();
    assert!(
        slimmed.contains("class=C1: className=\"flex flex-col gap-2\"\n<div class=C1 #0:1>\n<div class=C1 #1:100>")
    );
    assert!((101..160).all(|id| slimmed.contains(&format!("again: [\"1:{id}\",\"Card {id}\"]"))));
}

#[test]
fn expansion_is_bounded() {
    let doubling: String = (1..60).map(|at| format!(",\"${}\":[\"${at}\",\"${at}\"]", at + 1)).collect();
    let bomb = format!("{{\"$slim\":\"Compacted JSON.\",\"$defs\":{{\"$1\":0{doubling}}},\"$data\":\"$60\"}}");
    assert!(pack::expand(&bomb, "$").unwrap_err().to_string().contains("past 1 GB"));
    assert_eq!(slim(&["[ ".repeat(9999), "]".repeat(9999)].concat(), GOAL).text, None);
}

#[test]
fn data_with_times_or_levels_in_it_is_no_log() {
    let name = |at: usize| String::from_iter([at % 26, at / 26].map(|letter| char::from(b'a' + letter as u8)));
    let rows = [
        "#,2026-01-01 10:00:00,Customer #",
        "2026-01-01 10:00:00,#,Customer",
        "  updated: 2026-01-01T10:00:00Z",
        "{'id': #, 'at': '2026-01-01 10:00:00 UTC'}",
        "[10:00:00] Ann: what about @?",
        "log.setLevel(logging.INFO)",
    ];
    for row in rows {
        let text: String =
            (0..120).map(|at| row.replace('#', &at.to_string()).replace('@', &name(at)) + "\n").collect();
        assert_eq!(log::slim(&text), None, "{row}");
    }
    assert!(log::slim(&"Jan  1 10:00:00 web cron[12]: job ran\n".repeat(120)).is_some());
}

#[test]
fn errors_keep_their_identity_and_their_reason() {
    let errors = [
        "[worker 0] ERROR disk full",
        "connect ECONNREFUSED 10.0.0.1",
        "E1225 10:00:00.1 sync lost",
        "FAILED t.py::test_1\nFAILED t.py::test_2",
        "ERROR диск полон\nERROR нет сети",
        "  ● cart › sums\n\n    Expected: 4\n    Received: 3",
        "    sum_test.go:12: got 3, want 4",
        "thread 'a' panicked at src/a.rs:1:1:\ncalled `Option::unwrap()` on a `None` value",
    ];
    let noise = "INFO 0 errors so far\n".repeat(30);
    let slimmed = log::slim(&errors.iter().fold(noise.clone(), |log, error| format!("{log}{error}\n{noise}"))).unwrap();
    errors.iter().for_each(|error| assert!(slimmed.contains(&format!("{error}\n")), "{error} in {slimmed}"));
    assert_eq!(slimmed.matches("0 errors so far\n").count(), 11);
}

#[test]
fn a_profile_shows_the_rare_row_that_failed() {
    let fine = "{\"level\":\"info\",\"text\":\"fine\"}\n".repeat(50);
    let rows = format!("{fine}{{\"level\":\"error\",\"text\":\"the disk is full\"}}\n{fine}");
    assert!(jsonl::profile(rows.as_bytes()).unwrap().0.contains("line 51: {\"level\":\"error\""));
}
