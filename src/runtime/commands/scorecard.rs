//! `fnd-hook scorecard`, which sums each session's counts: those of its journal, or else those of the `scorecard` hook.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;

use super::flags::take_flag;
use crate::base::time;
use crate::state::journal::Journal;
use crate::state::records::Scorecard;
use crate::state::session;

const NOTHING_RECORDED: &str =
    "no session is recorded; a plugin needs `journal` or `scorecard` among its hooks, switched on";

/// A start time, in seconds since 1970, that leaves out no session.
const SINCE_EVER: u64 = 0;

/// The counts of one group, by name. The group `blocks`, for example, has a count for `git-guard`.
type Counts = BTreeMap<String, u64>;

/// What `--json` prints.
#[derive(Serialize)]
struct Report {
    ok: bool,
    counts: BTreeMap<String, Counts>,
}

pub(super) fn run(arguments: &[&str]) -> Result<String> {
    let mut arguments = arguments.to_vec();
    let wants_json = take_flag(&mut arguments, "--json");
    let since = match arguments[..] {
        [] => SINCE_EVER,
        ["--since", age] => time::since(age).map_err(|advice| anyhow!(advice))?,
        _ => bail!("usage: fnd-hook scorecard [--since AGE] [--json]"),
    };
    let counts = sum_of_sessions(since)?.counts;
    if wants_json {
        return Ok(serde_json::to_string_pretty(&Report { ok: true, counts })?);
    }
    if counts.is_empty() {
        return Ok(NOTHING_RECORDED.to_owned());
    }
    let lines: Vec<_> = counts.iter().map(|(group, counts)| table_line(group, counts)).collect();
    Ok(lines.join("\n"))
}

/// Adds up the sessions that started at `since` or later. The added group `sessions` counts them by project.
fn sum_of_sessions(since: u64) -> Result<Scorecard> {
    let mut sum = Scorecard::default();
    let sessions = session::all()?.into_iter();
    let mut cards: BTreeMap<_, _> = sessions.filter_map(|(id, session)| Some((id, session.card?))).collect();
    // A journal has all that the `scorecard` hook counts, so it takes the place of that session's card.
    cards.extend(Journal::everywhere()?.into_iter().map(|journal| (journal.id.clone(), journal.scorecard())));
    for card in cards.into_values() {
        if card.started >= since {
            sum.add("sessions", &card.project, 1);
            sum.add_all(&card);
        }
    }
    Ok(sum)
}

fn table_line(group: &str, counts: &Counts) -> String {
    let total: u64 = counts.values().sum();
    let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} {name}")).collect();
    format!("{group:<9}{total:>6}  {}", parts.join(", "))
}
