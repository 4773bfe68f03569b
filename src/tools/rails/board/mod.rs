//! `fnd-tools board`: writes one page of what the journals and the ledger know. It has no script and loads nothing.
//!
//! This file gathers the facts, `chart` lays out the bars, and `board.html.hbs` shows them with every text escaped.

mod chart;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use handlebars::Handlebars;
use serde_json::{Value, json};

use crate::base::paths::slashed;
use crate::base::text::on_one_line;
use crate::base::time::{self, DAY};
use crate::base::words::{count, list_at_most};
use crate::project::feature::Feature;
use crate::project::settings::Settings;
use crate::project::{checkout, local_folders};
use crate::protocol::Host;
use crate::state::journal::{Journal, Outcome, Summary};
use crate::state::ledger::Ledger;
use crate::state::presence;
use crate::state::repository::Repository;
use crate::tools::file::write_whole;
use crate::tools::settings::switches;
use crate::tools::verb::{Verb, repository};

const TEMPLATE: &str = include_str!("board.html.hbs");
const DAYS: u64 = 14;
const MAX_ROWS: usize = 12;
const MAX_PATHS: usize = 4;
const MAX_REQUEST_CHARACTERS: usize = 160;

#[derive(clap::Args)]
pub(in crate::tools) struct Board {
    /// [default: .fnd/tmp/board.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Verb for Board {
    fn run(&self) -> Result<Value> {
        let repository = repository()?;
        let file = match &self.out {
            Some(file) => std::path::absolute(file)?,
            None => {
                local_folders::in_scratch(&repository.checkout, "board.html").context("cannot write in .fnd/tmp")?
            }
        };
        let page = Handlebars::new().render_template(TEMPLATE, &facts(&repository))?;
        write_whole(&file, page.as_bytes())?;
        Ok(json!({"file": slashed(&file)}))
    }
}

fn facts(repository: &Repository) -> Value {
    let sessions: Vec<_> = Journal::recent(repository, DAYS * DAY).iter().map(Journal::summary).collect();
    let mut tokens_by_day = BTreeMap::new();
    for (day, tokens) in sessions.iter().flat_map(|session| &session.tokens_by_day) {
        let sum: &mut u64 = tokens_by_day.entry(day.as_str()).or_default();
        *sum = sum.saturating_add(*tokens);
    }
    let own_budget = Some(switches().number("FND_BUDGET")).filter(|tokens| *tokens > 0);
    let budget = own_budget.or(Settings::read(&repository.checkout).budget);
    let asked = sessions.iter().filter(|session| !session.requests.is_empty());
    json!({
        "name": checkout::name(&repository.checkout),
        "today": time::day_of(time::now()),
        "days": DAYS,
        "features": open_features(&sessions),
        "items": open_items(repository),
        "people": who_is_where(repository),
        "stops": latest_stops(&sessions),
        "stop_count": sessions.iter().map(|session| session.objections.len()).sum::<usize>(),
        "sessions": asked.take(MAX_ROWS).map(session_row).collect::<Vec<_>>(),
        "chart": chart::of(&tokens_by_day, DAYS, budget),
    })
}

/// The latest checklist of each branch, unless it is finished.
fn open_features(sessions: &[Summary]) -> Vec<Value> {
    let mut latest: BTreeMap<&str, &Feature> = BTreeMap::new();
    for session in sessions {
        if let Some(feature) = &session.feature {
            latest.entry(&session.place.branch).or_insert(feature);
        }
    }
    latest.retain(|_, feature| !feature.steps.is_empty() && !feature.is_finished());
    let rows = latest.into_iter().map(|(branch, feature)| {
        let done = feature.steps.iter().filter(|step| step.is_done).count();
        json!({"branch": branch, "title": feature.title, "steps": feature.steps, "done": done, "all": feature.steps.len()})
    });
    rows.collect()
}

fn open_items(repository: &Repository) -> Vec<Value> {
    let items = Ledger::of(repository).open_items().into_iter().rev();
    items
        .map(|(at, item)| json!({"id": item.id, "kind": item.kind, "text": item.text, "when": time::ago(at)}))
        .collect()
}

fn who_is_where(repository: &Repository) -> Vec<Value> {
    let mut rows = Vec::new();
    for session in presence::active_sessions(repository) {
        let place = format!("session {}", session.id);
        let files = list_at_most(MAX_PATHS, &session.paths());
        rows.push(json!({"who": host_of(&session), "place": place, "branch": session.place.branch, "files": files}));
    }
    for person in presence::people(repository) {
        let files = list_at_most(MAX_PATHS, &person.paths);
        rows.push(json!({"who": person.name, "place": "another clone", "branch": person.branch, "files": files}));
    }
    rows
}

fn latest_stops(sessions: &[Summary]) -> Vec<Value> {
    let mut objections: Vec<_> = sessions.iter().flat_map(|session| &session.objections).collect();
    objections.sort_by_key(|objection| Reverse(objection.at));
    let rows = objections.into_iter().take(MAX_ROWS).map(|objection| {
        let (outcome, tone) = match objection.outcome {
            Outcome::Refused => ("refused", "error"),
            Outcome::Asked => ("asked", "finding"),
            Outcome::SentBack => ("sent back", "concern"),
        };
        let when = time::ago(objection.at);
        json!({"outcome": outcome, "tone": tone, "hook": objection.hook, "reason": objection.reason, "when": when})
    });
    rows.collect()
}

fn session_row(session: &Summary) -> Value {
    json!({
        "request": session.requests.last().map(|text| on_one_line(text, MAX_REQUEST_CHARACTERS)),
        "host": host_of(session),
        "branch": session.place.branch,
        "files": count(session.files.len(), "file"),
        "when": time::ago(session.last_seen),
    })
}

fn host_of(session: &Summary) -> &'static str {
    Host::from_id(&session.place.host).map_or("Another host", Host::title)
}
