//! `fnd-tools ledger`: lists the open items, and lets a person or a skill open and close one.

use anyhow::Result;
use serde_json::{Value, json};

use crate::analysis::secrets::redacted;
use crate::base::text::on_one_line;
use crate::base::time;
use crate::state::ledger::{Kind, Ledger};
use crate::tools::failure::Status;
use crate::tools::verb::{Verb, repository};

/// Each open item is sent to every new session.
const MAX_TEXT_CHARACTERS: usize = 300;

#[derive(clap::Args)]
pub(in crate::tools) struct LedgerVerb {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the open items. This is the default
    List,
    /// Open an item, unless one with this text is open
    Add {
        kind: Kind,
        /// One line, such as "src/a.rs:4: the loop never ends"
        text: String,
    },
    /// Close an item
    Close {
        /// Such as F-2
        id: String,
    },
}

impl Verb for LedgerVerb {
    fn run(&self) -> Result<Value> {
        let ledger = Ledger::of(&repository()?);
        match &self.action {
            None | Some(Action::List) => Ok(list(&ledger)),
            Some(Action::Add { kind, text }) => add(&ledger, *kind, text),
            Some(Action::Close { id }) => close(&ledger, id),
        }
    }
}

fn list(ledger: &Ledger) -> Value {
    let mut rows = Vec::new();
    for (opened_at, item) in ledger.open_items() {
        rows.push(json!({"id": item.id, "kind": item.kind, "opened": time::day_of(opened_at), "text": item.text}));
    }
    json!({"open": rows.len(), "rows": rows})
}

fn add(ledger: &Ledger, kind: Kind, text: &str) -> Result<Value> {
    let text = on_one_line(&redacted(text), usize::MAX);
    if text.is_empty() || text.chars().count() > MAX_TEXT_CHARACTERS {
        return Err(Status::Usage.because("invalid_text", format!("give 1 to {MAX_TEXT_CHARACTERS} characters")));
    }
    let (id, is_new) = ledger.open(kind, &text, &text)?;
    Ok(json!({"id": id, "changed": is_new}))
}

fn close(ledger: &Ledger, id: &str) -> Result<Value> {
    match ledger.close(|item| item.id.eq_ignore_ascii_case(id.trim()))?.first() {
        Some(closed) => Ok(json!({"id": closed, "changed": true})),
        None => Err(Status::Refused.because("not_found", format!("no open item has the id {id}"))),
    }
}
