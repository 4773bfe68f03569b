//! `fnd-tools message`: leaves a note for the agents in this repository, here or in a teammate's clone.

use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};

use super::share;
use crate::analysis::secrets::redacted;
use crate::base::hash::digest;
use crate::base::time;
use crate::state::journal::Journal;
use crate::state::messages::{MAX_CHARACTERS, Mailbox, Message};
use crate::state::presence;
use crate::tools::failure::Status;
use crate::tools::verb::{Verb, repository};

#[derive(clap::Args)]
pub(in crate::tools) struct Send {
    text: String,
    /// A session's id, a teammate's name in git, or `team` [default: every session on this machine]
    #[arg(long, value_name = "WHO")]
    to: Option<String>,
}

impl Verb for Send {
    fn run(&self) -> Result<Value> {
        if self.text.trim().is_empty() || self.text.chars().count() > MAX_CHARACTERS {
            return Err(Status::Usage.because("invalid_text", format!("give 1 to {MAX_CHARACTERS} characters")));
        }
        let repository = repository()?;
        let message = Message {
            id: digest(&format!("{:?} {}", SystemTime::now(), std::process::id())),
            from: share::own_name(&repository).unwrap_or_default(),
            to: self.to.clone(),
            text: redacted(self.text.trim()),
            sent_at: time::now(),
        };
        let any_age = u64::MAX;
        let is_session = |id: &String| Journal::recent(&repository, any_age).iter().any(|journal| journal.id == *id);
        let Some(person) = self.to.as_ref().filter(|who| !is_session(who)) else {
            Mailbox::incoming(&repository).add(&message)?;
            return Ok(json!({"id": message.id, "to": self.to.as_deref().unwrap_or("here")}));
        };
        if !presence::is_shared(&repository) {
            let hint = format!("no session here is `{person}`, and a teammate is reached only after `share on`");
            return Err(Status::Refused.because("not_shared", hint));
        }
        share::require_recipient(&repository, person)?;
        Mailbox::outgoing(&repository).add(&message)?;
        share::exchange(&repository)?;
        Ok(json!({"id": message.id, "to": person}))
    }
}
