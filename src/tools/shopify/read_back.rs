//! Checks that a theme's JSON came back as it was sent. Shopify can keep the old content and report success.

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use crate::tools::settings::switches;

const MAX_WAIT_SECONDS: u64 = 600;

/// Returns the mismatches that `read_and_compare` finds between a theme and what was written to it.
///
/// Straight after a write, Shopify may still send the old content. So a read that fails or finds a mismatch is repeated
/// once, after a pause. `wait_switch` names the `FND_*` setting that gives the pause in seconds.
pub(super) fn mismatches(wait_switch: &str, read_and_compare: impl Fn() -> Result<Vec<String>>) -> Result<Vec<String>> {
    if read_and_compare().is_ok_and(|found| found.is_empty()) {
        return Ok(Vec::new());
    }
    let seconds = switches().number(wait_switch).min(MAX_WAIT_SECONDS);
    std::thread::sleep(Duration::from_secs(seconds));
    read_and_compare()
}

/// Lists the paths, such as `.order[2]`, at which the JSON that was `sent` differs from the JSON that Shopify `kept`.
/// Key order, and `1` against `1.0`, do not count.
pub(super) fn differences(sent: &Value, kept: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    let top_level_path = "";
    collect_differences(top_level_path, sent, kept, &mut paths);
    paths
}

fn collect_differences(path: &str, sent: &Value, kept: &Value, paths: &mut Vec<String>) {
    match (sent, kept) {
        (Value::Object(sent_members), Value::Object(kept_members)) => {
            let added_keys = kept_members.keys().filter(|key| !sent_members.contains_key(*key));
            for key in sent_members.keys().chain(added_keys) {
                collect_differences(&format!("{path}.{key}"), &sent[key], &kept[key], paths);
            }
        }
        (Value::Array(sent_items), Value::Array(kept_items)) if sent_items.len() == kept_items.len() => {
            for (index, (sent_item, kept_item)) in sent_items.iter().zip(kept_items).enumerate() {
                collect_differences(&format!("{path}[{index}]"), sent_item, kept_item, paths);
            }
        }
        _ => {
            if !is_same_value(sent, kept) {
                let shown_path = if path.is_empty() { "." } else { path };
                paths.push(shown_path.to_owned());
            }
        }
    }
}

fn is_same_value(sent: &Value, kept: &Value) -> bool {
    if sent.is_f64() || kept.is_f64() { sent.as_f64() == kept.as_f64() } else { sent == kept }
}
