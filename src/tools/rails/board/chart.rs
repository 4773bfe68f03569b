//! Lays out the chart of tokens by day, in the units of the page's drawing.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::base::time::{self, DAY};
use crate::base::words::with_commas;

const BASELINE: f64 = 150.0;
const TALLEST_BAR: f64 = 130.0;
const DAY_WIDTH: u64 = 70;
const GAP: u64 = 12;
const LABEL_GAP: f64 = 6.0;

/// A bar for each of the last `days` days, and a line at the budget.
pub(super) fn of(tokens_by_day: &BTreeMap<&str, u64>, days: u64, budget: Option<u64>) -> Value {
    let dates = (0..days).rev().map(|days_ago| time::day_of(time::now().saturating_sub(days_ago * DAY)));
    let sums: Vec<_> = dates.map(|date| (tokens_by_day.get(&*date).copied().unwrap_or(0), date)).collect();
    let highest = sums.iter().map(|(tokens, _)| *tokens).chain(budget).max().unwrap_or(0).max(1);
    let height_of = |tokens: u64| (TALLEST_BAR * tokens as f64 / highest as f64).ceil();

    let bars = sums.iter().zip(0..).map(|((tokens, date), index)| {
        let top = BASELINE - height_of(*tokens);
        json!({
            "left": index * DAY_WIDTH + GAP,
            "middle": index * DAY_WIDTH + DAY_WIDTH / 2,
            "width": DAY_WIDTH - 2 * GAP,
            "top": top,
            "height": height_of(*tokens),
            "label_at": top - LABEL_GAP,
            "label": (*tokens > 0).then(|| in_short(*tokens)),
            "day": date["YYYY-".len()..],
            "tip": format!("{date}: {} tokens", with_commas(*tokens as usize)),
            "is_over": budget.is_some_and(|budget| *tokens > budget),
        })
    });
    json!({
        "bars": bars.collect::<Vec<_>>(),
        "width": days * DAY_WIDTH,
        "today": in_short(sums.last().map_or(0, |(tokens, _)| *tokens)),
        "budget": budget.map(|tokens| json!({"at": BASELINE - height_of(tokens), "label": in_short(tokens)})),
    })
}

fn in_short(tokens: u64) -> String {
    match tokens {
        0..1000 => tokens.to_string(),
        1000..1_000_000 => format!("{}k", tokens / 1000),
        _ => format!("{:.1}M", tokens as f64 / 1e6),
    }
}
