//! Makes a large payload smaller. Steps that keep every value come first, and steps that lose some only as needed.
//!
//! `payload` takes off an MCP envelope or a code fence, and then each format has a module: `json`, `jsonl`, `jsx` and
//! `log`. JSON is read into a `doc`, made smaller by the stages of `reduce`, and written by `pack`, which `expand`
//! undoes. What is still too large is replaced by a `stub`, which tells the reader how to query the original with `jq`.
//!
//! `shell` is apart from all that: it shortens the output of a command whose kind is known.

mod cut;
pub(crate) mod doc;
mod error_words;
pub(crate) mod expand;
mod failure_reports;
mod goal;
pub(crate) mod jq;
mod json;
pub(crate) mod jsonl;
mod jsx;
mod log;
mod outline;
pub(crate) mod pack;
pub(crate) mod payload;
mod reduce;
mod sample;
mod search_hits;
pub(crate) mod shell;
mod slimmed;
mod stub;
mod terminal;
#[cfg(test)]
mod tests;

use self::doc::{Doc, MAX_DEPTH};
pub(crate) use self::goal::{Goal, MAX_VALUES_IN_HOOK, SMALL_BYTES};
pub(crate) use self::outline::outline;
use self::payload::{Payload, split_comment};
use self::slimmed::HEADER_START;
pub(crate) use self::slimmed::{Format, Slimmed};
pub(crate) use self::stub::stub;

/// Finds out the format of `text`, and shortens it in the way that suits that format.
pub(crate) fn slim(text: &str, goal: Goal) -> Slimmed {
    let Payload { before, body, after } = Payload::of(text);
    let slimmed = slim_body(&body, goal);
    let rewrapped = slimmed.text.map(|body| before + &body + &after);
    Slimmed { text: rewrapped.filter(|rewrapped| rewrapped.len() < text.len()), ..slimmed }
}

/// Tries each format in turn. The new text may be longer than `body`.
fn slim_body(body: &str, goal: Goal) -> Slimmed {
    if is_slimmed(body) {
        return Slimmed::unchanged(Format::Slimmed);
    }
    if doc::is_json_with_more_values_than(goal.max_values, body) {
        return Slimmed::unchanged(Format::Json);
    }
    if let Some((doc, root)) = Doc::parse(body, MAX_DEPTH) {
        return json::slim(doc, root, body.len(), goal);
    }
    if jsonl::is_jsonl(body.as_bytes()) {
        let profile = if body.len() > goal.limit { jsonl::profile(body.as_bytes()).ok() } else { None };
        return Slimmed { format: Format::Jsonl, text: profile.map(|profile| profile.text), stages: vec!["profile"] };
    }
    if body.lines().nth(goal.max_values).is_some() {
        return Slimmed::unchanged(Format::Text);
    }
    if let Some(compacted) = jsx::slim(body) {
        return Slimmed { format: Format::Jsx, text: Some(compacted), stages: Vec::new() };
    }
    if body.len() > SMALL_BYTES
        && !search_hits::is_list_of_hits(body)
        && let Some(excerpt) = log::slim(body)
    {
        return Slimmed { format: Format::Log, text: Some(excerpt), stages: vec!["log"] };
    }
    Slimmed::unchanged(Format::Text)
}

/// Whether the text is our own output. `Payload` unwraps a code fence only if the fence is most of the text, which a
/// slimmed fence may no longer be. So the first fence is looked at here too.
fn is_slimmed(text: &str) -> bool {
    let first_fence = text.split("```").nth(1).and_then(|fence| fence.split_once('\n'));
    starts_like_our_output(text) || first_fence.is_some_and(|(_language, code)| starts_like_our_output(code))
}

fn starts_like_our_output(text: &str) -> bool {
    pack::sign_of(text).is_some() || text.starts_with(HEADER_START)
}

/// Packs JSON and leaves nothing out. Gives `None` if the text is not JSON, is packed already, or gets no shorter.
pub(crate) fn lossless(text: &str) -> Option<String> {
    let (comment, json) = split_comment(text.trim_start_matches('\u{feff}'));
    let (doc, root) = Doc::parse(json, MAX_DEPTH)?;
    if pack::sign_of(json).is_some() {
        return None;
    }
    let no_omissions = &[];
    let packed = comment.to_owned() + &pack::pack(&doc, root, no_omissions);
    (packed.len() < text.len()).then_some(packed)
}

/// Checks that expanding never panics, and that it gives back whatever JSON was packed.
#[cfg(fuzzing)]
pub(crate) fn fuzz_round_trip(text: &str) {
    if let Some(sign) = pack::sign_of(text) {
        expand::expand(text, sign).ok();
        return;
    }
    let Some((doc, root)) = Doc::parse(text, MAX_DEPTH) else { return };
    // With an omission to explain, `pack` writes the packed form even if that saves nothing.
    let packed = pack::pack(&doc, root, &["Forced."]);
    let expanded = match pack::sign_of(&packed) {
        Some(sign) => expand::expand(&packed, sign).ok(),
        None => Some(packed.clone()),
    };
    assert_eq!(expanded, Some(doc.minified(root)));
}
