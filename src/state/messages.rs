//! A repository's inbox: notes for the agents that work in it, from this machine or from another clone.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::json_lines;
use super::repository::Repository;
use crate::base::time::{self, DAY};

/// A message that is older than this is no longer delivered.
const LIFETIME: u64 = 7 * DAY;
pub(crate) const MAX_CHARACTERS: usize = 1000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Message {
    pub(crate) id: String,
    /// The sender's name, as they gave it.
    pub(crate) from: String,
    /// The id of one session on this machine, or the name of a person. Without one, it is for every session here.
    pub(crate) to: Option<String>,
    pub(crate) text: String,
    pub(crate) sent_at: u64,
}

impl Message {
    /// Another machine's clock may be ahead, and a time far in the future would never expire.
    pub(crate) fn is_current(&self) -> bool {
        time::now().abs_diff(self.sent_at) < LIFETIME
    }
}

pub(crate) struct Mailbox(PathBuf);

impl Mailbox {
    /// The messages for the sessions on this machine.
    pub(crate) fn incoming(repository: &Repository) -> Self {
        Self(repository.path("inbox.jsonl"))
    }

    /// The messages for people in other clones.
    #[cfg(feature = "tools")]
    pub(crate) fn outgoing(repository: &Repository) -> Self {
        Self(repository.path("outbox.jsonl"))
    }

    /// The messages that have not expired, each with the time at which it came here.
    pub(crate) fn current(&self) -> Vec<(u64, Message)> {
        let lines = json_lines::read::<Message>(&self.0).into_iter();
        let current = lines.filter(|line| line.content.is_current());
        current.map(|line| (line.at, line.content)).collect()
    }

    #[cfg(feature = "tools")]
    pub(crate) fn add(&self, message: &Message) -> anyhow::Result<()> {
        json_lines::append(&self.0, &[message])
    }
}
