//! `prompt-json`: keeps a large pasted JSON value out of the conversation, where it would be paid for on every turn.

use std::ops::Range;

use anyhow::Result;
use serde::de::IgnoredAny;

use crate::analysis::slim::{self, Goal};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::figure;
use crate::state::spill::{Spills, handle};

const MIN_PROMPT_BYTES: usize = 10 << 10;
const MIN_BLOB_BYTES: usize = 8 << 10;
/// A longer rest of the prompt is saved, not shown.
const MAX_SHOWN_BYTES: usize = 2000;

/// Every plugin that has this hook answers alike, and saves to the same file, so none has to lead.
pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let prompt = &call.event.text;
    let blobs =
        if prompt.len() > MIN_PROMPT_BYTES && !call.event.is_notification() { blobs(prompt) } else { Vec::new() };
    if blobs.is_empty() {
        return Ok(Reply::default());
    }
    let spills = Spills::in_project(call.project).map_or_else(|| Spills::private(call.switches), Ok)?;
    let can_rewrite = call.event.can_rewrite || call.host.facts().delivery.rewrites_prompts;
    let (mut rewritten, mut done) = (String::new(), 0);
    for blob in blobs {
        let (text, file) = (&prompt[blob.clone()], spills.save(&prompt[blob.clone()])?);
        let shown = can_rewrite.then(|| {
            let limit = MIN_BLOB_BYTES - 1;
            let slimmed = slim::slim(text, Goal { limit, deadline: None });
            slimmed.text.filter(|text| text.len() <= limit).unwrap_or_else(|| slim::stub(text, slimmed.format, &file))
                + "\n"
        });
        rewritten.extend([&prompt[done..blob.start], &shown.unwrap_or_default(), &handle(&file)]);
        done = blob.end;
    }
    rewritten += &prompt[done..];
    let reply = if can_rewrite {
        Reply::note(format!("fnd-prompt-slim: {}", figure(prompt.len(), rewritten.len())))
    } else if rewritten.len() <= MAX_SHOWN_BYTES {
        Reply::deny(format!(
            "The large JSON in this prompt is saved to a file. Send this instead, and the agent will query the file:\n\n{rewritten}"
        ))
    } else {
        let file = spills.save(&rewritten)?;
        Reply::deny(format!(
            "The large JSON in this prompt is saved to a file, and so is the rest. Send this instead:\n\nMy prompt is in {}",
            file.display()
        ))
    };
    Ok(Reply { prompt: Some(rewritten), ..reply })
}

/// The large objects and arrays in a text. After a failure the search goes on from there, which keeps it linear.
fn blobs(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(start) = text.as_bytes()[from..].iter().position(|byte| b"{[".contains(byte)).map(|at| from + at) {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
        from = match values.next() {
            Some(Err(error)) => {
                let lines: usize = text[start..].split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
                (start + lines + error.column()).saturating_sub(1).clamp(start + 1, text.len())
            }
            _ => {
                found.extend((values.byte_offset() > MIN_BLOB_BYTES).then(|| start..start + values.byte_offset()));
                start + values.byte_offset()
            }
        };
    }
    found
}
