//! `prompt-json`: keeps a large pasted JSON value out of the conversation, where it would be paid for on every turn.
//!
//! The value is saved to a file. Where the host lets a hook rewrite the prompt, a short form takes its place. Elsewhere
//! the prompt is refused, and the person is told what to send instead.
//!
//! `Spills` is the folder in which the values are saved. A handle is the text that names a saved value's file.

use std::env;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use serde::de::IgnoredAny;
use serde_json::Deserializer;

use crate::analysis::slim::{self, Goal};
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::figure;
use crate::state::spill::{Spills, handle};

/// A prompt of this size or less is left alone.
const SMALL_PROMPT_BYTES: usize = 10 << 10;
/// A JSON value of this size or less stays in the prompt.
const SMALL_VALUE_BYTES: usize = 8 << 10;
/// A refusal shows the new prompt up to this size. A longer one is saved too.
const MAX_SHOWN_BYTES: usize = 2000;

/// Several plugins may have this hook. All give the same answer and save to the same file, so all of them may act.
pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let prompt = &call.event.text;
    if prompt.len() <= SMALL_PROMPT_BYTES || call.event.is_notification() {
        return Ok(Reply::default());
    }
    let values = large_json_values(prompt);
    if values.is_empty() {
        return Ok(Reply::default());
    }
    let spills = match Spills::in_project(call.project) {
        Some(spills) => spills,
        None => Spills::private(call.switches)?,
    };

    let can_replace_prompt = call.event.can_replace_prompt || call.host.facts().delivery.rewrites_prompts;
    if can_replace_prompt {
        let rewritten = move_to_files(prompt, values, &spills, short_form_and_handle)?;
        let saving = figure(prompt.len(), rewritten.len());
        let note = format!("fnd-prompt-slim: {saving}");
        Ok(Reply { prompt: Some(rewritten), saving: Some(saving), ..Reply::note(note) })
    } else {
        let rewritten = move_to_files(prompt, values, &spills, |_json, file| handle(file))?;
        let reason = refusal(&rewritten, &spills)?;
        Ok(Reply { prompt: Some(rewritten), ..Reply::deny(reason) })
    }
}

/// Saves each of the prompt's `values`, and puts `replacement(json, file)` in its place.
fn move_to_files(
    prompt: &str,
    values: Vec<Range<usize>>,
    spills: &Spills,
    replacement: impl Fn(&str, &Path) -> String,
) -> Result<String> {
    let mut rewritten = String::new();
    let mut copied_up_to = 0;
    for Range { start, end } in values {
        let json = &prompt[start..end];
        let file = spills.save(json)?;
        rewritten += &prompt[copied_up_to..start];
        rewritten += &replacement(json, &file);
        copied_up_to = end;
    }
    rewritten += &prompt[copied_up_to..];
    Ok(rewritten)
}

/// The slimmed value, and below it the handle. If the slimmed value is still large, a short note (a stub) replaces it.
fn short_form_and_handle(json: &str, file: &Path) -> String {
    // The short form must be small enough to stay in a prompt.
    let limit = SMALL_VALUE_BYTES - 1;
    let slimmed = slim::slim(json, Goal { limit, deadline: None, max_values: slim::MAX_VALUES_IN_HOOK });
    let short_form = match slimmed.text {
        Some(text) if text.len() <= limit => text,
        _ => slim::stub(json, slimmed.format, file, env::current_exe().ok().as_deref()),
    };
    format!("{short_form}\n{}", handle(file))
}

/// Tells the person to send the `rewritten` prompt instead.
fn refusal(rewritten: &str, spills: &Spills) -> Result<String> {
    if rewritten.len() <= MAX_SHOWN_BYTES {
        return Ok(format!(
            "The large JSON in this prompt is saved to a file. \
             Send this instead, and the agent will query the file:\n\n{rewritten}"
        ));
    }
    let file = spills.save(rewritten)?;
    Ok(format!(
        "The large JSON in this prompt is saved to a file, and so is the rest. \
         Send this instead:\n\nMy prompt is in {}",
        file.display()
    ))
}

/// Where the large objects and arrays are in a text.
fn large_json_values(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(distance) = text.as_bytes()[from..].iter().position(|byte| matches!(byte, b'{' | b'[')) {
        let start = from + distance;
        let candidate = &text[start..];
        let mut values = Deserializer::from_str(candidate).into_iter::<IgnoredAny>();
        if let Some(Err(error)) = values.next() {
            // Going on from the fault, and not from the next bracket, keeps the search linear.
            from = start + offset_of_fault(candidate, &error).clamp(1, candidate.len());
            continue;
        }
        let length = values.byte_offset();
        if length > SMALL_VALUE_BYTES {
            found.push(start..start + length);
        }
        from = start + length;
    }
    found
}

/// The byte offset of the line and column that a parser's error gives. Both of those count from 1.
fn offset_of_fault(text: &str, error: &serde_json::Error) -> usize {
    let earlier_lines: usize = text.split_inclusive('\n').take(error.line() - 1).map(str::len).sum();
    (earlier_lines + error.column()).saturating_sub(1)
}
