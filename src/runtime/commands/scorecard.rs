//! What the hooks saw in a session, and `fnd-hook scorecard`, which sums that.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};

use crate::base::time;
use crate::state::records::Card;
use crate::state::session;

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let since = match arguments.iter().copied().filter(|word| *word != "--json").collect::<Vec<_>>()[..] {
        [] => 0,
        ["--since", age] => time::since(age).map_err(|fix| anyhow!(fix))?,
        _ => bail!("usage: fnd-hook scorecard [--since AGE] [--json]"),
    };
    let mut sum = Card::default();
    for card in session::all()?.filter_map(|session| session.card).filter(|card| card.started >= since) {
        sum.add("sessions", &card.project, 1);
        for (group, counts) in &card.counts {
            counts.iter().for_each(|(name, count)| sum.add(group, name, *count));
        }
    }
    if arguments.contains(&"--json") {
        return Ok(format!("{:#}", serde_json::json!({"ok": true, "counts": sum.counts})));
    } else if sum.counts.is_empty() {
        return Ok(
            "no session is recorded; a plugin needs `scorecard` among its hooks, with FND_SCORECARD on".to_owned()
        );
    }
    let line = |(group, counts): (&String, &BTreeMap<String, u64>)| {
        let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
        format!("{group:<9}{:>6}  {}", counts.values().sum::<u64>(), parts.join(", "))
    };
    Ok(sum.counts.iter().map(line).collect::<Vec<_>>().join("\n"))
}
