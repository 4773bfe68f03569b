//! Tests of slimming through its entry points, with generated documents for packing and expanding.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;

const GOAL: Goal = Goal { limit: 32 << 10, deadline: None, max_values: usize::MAX };

/// Few distinct strings, so that tables and repeats arise. Some look like our own marks.
#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "$1", "@2", "$cols", "$rows", "~cols", "$defs", "$slim", "", "identifier", "a long and much repeated value",
    "é\\n\\\"", "\\ud800",
];
const OTHER_LEAVES: &[&str] = &["null", "false", "-0", "1.50", "1E400", "123456789012345678901234567890", "[]", "{}"];

/// Generates JSON text of arrays, objects, and arrays of objects that share their keys.
fn document() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![string(), prop::sample::select(OTHER_LEAVES).prop_map(str::to_owned)];
    leaf.prop_recursive(5, 300, 8, |value| {
        let keys = prop::collection::vec(string(), 0..5);
        let values = prop::collection::vec(value, 0..6);
        prop_oneof![
            values.clone().prop_map(|items| array(&items)),
            (keys.clone(), values.clone()).prop_map(|(keys, values)| object(&keys, &values)),
            (keys, prop::collection::vec(values, 0..12)).prop_map(|(keys, rows)| array_of_objects(&keys, &rows)),
        ]
    })
}

fn string() -> impl Strategy<Value = String> + Clone {
    prop::sample::select(STRINGS).prop_map(|spelling| format!("\"{spelling}\""))
}

fn array(items: &[String]) -> String {
    format!("[{}]", items.join(","))
}

fn object(keys: &[String], values: &[String]) -> String {
    let members: Vec<_> = keys.iter().zip(values).map(|(key, value)| format!("{key}:{value}")).collect();
    format!("{{{}}}", members.join(","))
}

fn array_of_objects(keys: &[String], rows: &[Vec<String>]) -> String {
    let objects: Vec<_> = rows.iter().map(|values| object(keys, values)).collect();
    array(&objects)
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::with_cases(200) })]

    #[test]
    fn expanding_gives_back_the_very_text(text in document()) {
        let (doc, root) = Doc::parse(&text, MAX_DEPTH).unwrap();
        prop_assert_eq!(doc.size(root), text.len());
        // With a sentence to say, even a small document is packed.
        let packed = pack::pack(&doc, root, &["Forced."]);
        prop_assert_eq!(expand::expand(&packed, pack::sign_of(&packed).unwrap()).unwrap(), text);
    }

    #[test]
    fn the_result_is_shorter_and_final(text in document(), limit in 0_usize..3000) {
        if let Some(once) = slim(&text, Goal { limit, ..GOAL }).text {
            prop_assert!(once.len() < text.len() && serde_json::from_str::<serde::de::IgnoredAny>(&once).is_ok());
            prop_assert_eq!(slim(&once, Goal { limit, ..GOAL }).text, None);
        }
    }
}

/// The value that a packed text stands for.
fn plain(slimmed: &str) -> Value {
    serde_json::from_str(&expand::expand(slimmed, pack::sign_of(slimmed).unwrap()).unwrap()).unwrap()
}

fn product(id: usize) -> Value {
    json!({"id": id, "handle": format!("product-{id}-of-the-shop"), "ms": 20 + id % 7, "state": {"name": "done"}})
}

/// The index of the last item that a mark stands for. The first must be `first`.
fn last_omitted(mark: &str, first: usize) -> usize {
    let rest = mark.strip_prefix(&format!("[items {first} to ")).unwrap();
    rest.strip_suffix(" omitted]").unwrap().parse().unwrap()
}

#[test]
fn a_sample_keeps_errors_and_outliers_and_accounts_for_the_rest() {
    let mut rows: Vec<_> = (0..3000).map(product).collect();
    rows[777]["error"] = "disk full".into();
    rows[1234]["ms"] = 90_000.into();
    rows[2222]["state"]["name"] = "paused".into();
    let slimmed = slim(&json!({"items": rows}).to_string(), GOAL);
    let kept = plain(&slimmed.text.unwrap())["items"].take();
    let mut next = 0;
    for item in kept.as_array().unwrap() {
        if let Some(mark) = item.as_str() {
            next = last_omitted(mark, next) + 1;
        } else {
            assert_eq!(item, &rows[next]);
            next += 1;
        }
    }
    assert_eq!(next, 3000);
    assert_eq!(slimmed.stages, ["sample"]);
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

/// The entry at one position of a server's log, which has two repeated errors and a single one.
fn server_log_entry(at: usize) -> String {
    if at == 555 {
        return "TypeError: cart is undefined\n".to_owned();
    }
    let time = format!("10:00:{:02}", at % 60);
    match at % 100 {
        10 => format!("{time} ERROR request {at} ended with status 502\n    at fetch (api.js:{at})\n"),
        20 => format!("{time} ERROR request {at} ended with status 404\n"),
        _ => format!("{time} INFO served {at} with 0 errors\n"),
    }
}

#[test]
fn a_log_keeps_each_kind_of_error_with_its_count() {
    let slimmed = slim(&(0..1000).map(server_log_entry).collect::<String>(), GOAL).text.unwrap();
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

fn jsx_card(id: usize) -> String {
    format!(
        r#"  <div className="flex flex-col gap-2" data-node-id="1:{id}">
    <p className="text-sm leading-5">Card {id}</p>
  </div>
"#
    )
}

#[test]
fn jsx_states_repeats_once_and_keeps_every_id_and_text() {
    let text = format!(
        "<div className=\"flex flex-col gap-2\" data-node-id=\"0:1\">\n{}</div>\n",
        (100..160).map(jsx_card).collect::<String>()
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
    assert!(expand::expand(&bomb, "$").unwrap_err().to_string().contains("past 1 GB"));
    assert_eq!(slim(&["[ ".repeat(9999), "]".repeat(9999)].concat(), GOAL).text, None);
}

/// A different name of two letters for each number.
fn name(number: usize) -> String {
    String::from_iter([number % 26, number / 26].map(|letter| char::from(b'a' + letter as u8)))
}

#[test]
fn data_with_times_or_levels_in_it_is_no_log() {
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
    let mut text = noise.clone();
    for error in errors {
        text += &format!("{error}\n{noise}");
    }
    let slimmed = log::slim(&text).unwrap();
    for error in errors {
        assert!(slimmed.contains(&format!("{error}\n")), "{error} in {slimmed}");
    }
    assert_eq!(slimmed.matches("0 errors so far\n").count(), 11);
}

#[test]
fn a_profile_shows_the_rare_row_that_failed() {
    let fine = "{\"level\":\"info\",\"text\":\"fine\"}\n".repeat(50);
    let rows = format!("{fine}{{\"level\":\"error\",\"text\":\"the disk is full\"}}\n{fine}");
    assert!(jsonl::profile(rows.as_bytes()).unwrap().text.contains("line 51: {\"level\":\"error\""));
}
