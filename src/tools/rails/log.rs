//! `fnd-tools log`: what the latest sessions in this repository asked, changed, committed and were stopped from.

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::time;
use crate::state::journal::{Journal, Summary};
use crate::tools::verb::{Verb, repository};

#[derive(clap::Args)]
pub(in crate::tools) struct Log {
    /// How many sessions to show, the latest first. One that did nothing but talk is left out
    #[arg(long, value_name = "N", default_value_t = 1)]
    sessions: usize,
}

impl Verb for Log {
    fn run(&self) -> Result<Value> {
        let any_age = u64::MAX;
        let journals = Journal::recent(&repository()?, any_age);
        let at_work =
            journals.iter().map(Journal::summary).filter(|one| one.has_worked() || !one.objections.is_empty());
        let sessions: Vec<_> = at_work.take(self.sessions).collect();
        let rows: Vec<_> = sessions.iter().flat_map(rows_of).collect();
        Ok(json!({"rows": rows, "sessions": sessions.len()}))
    }
}

fn rows_of(session: &Summary) -> Vec<Value> {
    let row = |kind: Value, text: &str| json!({"session": session.id, "kind": kind, "text": text});
    let place = format!("{}, {}, {}", session.place.host, session.place.branch, time::ago(session.last_seen));
    let mut rows = vec![row("session".into(), &place)];
    rows.extend(session.requests.iter().map(|text| row("request".into(), text)));
    rows.extend(session.files.iter().map(|(path, _)| row("file".into(), path)));
    for (command, lines) in &session.failing_checks {
        rows.push(row("failing-check".into(), &format!("{command}: {lines}")));
    }
    rows.extend(session.milestones.iter().map(|(kind, detail)| row(json!(kind), detail)));
    for objection in &session.objections {
        rows.push(row(json!(objection.outcome), &format!("{}: {}", objection.hook, objection.reason)));
    }
    rows
}
