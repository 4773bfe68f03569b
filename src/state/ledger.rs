//! The ledger of a repository: failing checks, findings and concerns, each with an id such as `E-1`, until it is closed.
//!
//! An item outlives the session that opened it, so its entries have a journal of their own, which all sessions share.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::json_lines::{self, Line};
use super::repository::Repository;
use crate::base::paths::slashed;
use crate::base::system;

pub(crate) struct Ledger {
    path: PathBuf,
    checkout: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// A check that fails
    Error,
    /// A fault in the code
    Finding,
    /// A risk or a doubt that someone should settle
    Concern,
}

/// Something that is open.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) kind: Kind,
    /// What makes it the same item when it is seen again, such as a check's command.
    pub(crate) key: String,
    pub(crate) text: String,
    /// The checkout in which it was seen.
    pub(crate) checkout: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "lowercase")]
enum Entry {
    Opened(Item),
    Closed { id: String },
}

impl Ledger {
    pub(crate) fn of(repository: &Repository) -> Self {
        Self { path: repository.path("ledger.jsonl"), checkout: slashed(&repository.checkout) }
    }

    pub(crate) fn checkout(&self) -> &str {
        &self.checkout
    }

    /// The open items with the times at which they were opened, oldest first. An error is about the files of one
    /// checkout, so those of other worktrees are left out.
    pub(crate) fn open_items(&self) -> Vec<(u64, Item)> {
        self.still_open(json_lines::read(&self.path))
    }

    fn still_open(&self, lines: Vec<Line<Entry>>) -> Vec<(u64, Item)> {
        let mut open = Vec::new();
        for line in lines {
            match line.content {
                Entry::Opened(item) => open.push((line.at, item)),
                Entry::Closed { id } => open.retain(|(_, item)| item.id != id),
            }
        }
        open.retain(|(_, item)| item.kind != Kind::Error || item.checkout == self.checkout);
        open
    }

    /// Opens an item, unless one with this key is open. Returns its id, and whether it is new.
    pub(crate) fn open(&self, kind: Kind, key: &str, text: &str) -> Result<(String, bool)> {
        // The lock keeps two sessions from taking one number.
        json_lines::open(&self.path)?;
        let lock = system::open_lock_of(&self.path.with_file_name(""))?;
        lock.lock()?;
        let lines = json_lines::read::<Entry>(&self.path);
        let last_number = lines.iter().filter_map(|line| number_of(&line.content, kind)).max().unwrap_or(0);
        let mut open = self.still_open(lines).into_iter();
        if let Some((_, item)) = open.find(|(_, item)| item.kind == kind && item.key == key) {
            return Ok((item.id, false));
        }
        let id = format!("{}{}", kind.prefix(), last_number + 1);
        let item = Item { id: id.clone(), kind, key: key.into(), text: text.into(), checkout: self.checkout.clone() };
        json_lines::append(&self.path, &[Entry::Opened(item)])?;
        Ok((id, true))
    }

    /// Closes the open items that `is_settled` picks, and returns their ids.
    pub(crate) fn close(&self, is_settled: impl Fn(&Item) -> bool) -> Result<Vec<String>> {
        let settled = self.open_items().into_iter().map(|(_, item)| item).filter(is_settled);
        let ids: Vec<_> = settled.map(|item| item.id).collect();
        if !ids.is_empty() {
            let entries: Vec<_> = ids.iter().map(|id| Entry::Closed { id: id.clone() }).collect();
            json_lines::append(&self.path, &entries)?;
        }
        Ok(ids)
    }
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Self::Error => "E-",
            Self::Finding => "F-",
            Self::Concern => "C-",
        }
    }
}

fn number_of(entry: &Entry, kind: Kind) -> Option<u64> {
    let Entry::Opened(item) = entry else { return None };
    item.id.strip_prefix(kind.prefix())?.parse().ok()
}
