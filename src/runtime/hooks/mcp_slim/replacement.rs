//! Puts together the result that the model gets: each new text with its handle, and a summary of the saving.
//!
//! A handle names the file that holds the original text. A host with a `delivery.text_limit` takes a replacement only
//! as text, and only up to that many bytes.

use serde_json::{Value, json};

use super::blocks::text_of;
use super::shorten::{NewText, Shortened};
use crate::protocol::facts::Delivery;
use crate::state::savings::{PassReason, figure};
use crate::state::spill::{HANDLE_END, handle};

/// How the summary starts.
const SIGNATURE: &str = "fnd-mcp-slim:";
/// A host that takes only text presents any replacement as a failure. On such a host, this text comes first.
const SUCCEEDED: &str = "The call SUCCEEDED: do not repeat it. This is its result, shortened by a hook.";
/// Such a host also gets the blocks as one text, with a blank line between each two.
const SEPARATOR_BYTES: usize = "\n\n".len();
/// The summary states the result's new size, and is itself a part of the result. So the size is measured and written
/// again, this many times, by when it no longer changes.
const SIZING_ROUNDS: usize = 4;

/// The new result.
pub(super) struct Replacement {
    pub(super) blocks: Value,
    /// How many bytes of text reach the model.
    pub(super) bytes: usize,
    /// What was done, and the sizes before and after.
    pub(super) saving: String,
}

impl Replacement {
    /// Makes the replacement for a result of `before` bytes, unless it would be no smaller or the host would cut it.
    pub(super) fn new(shortened: &Shortened<'_>, before: usize, delivery: Delivery) -> Result<Self, PassReason> {
        let mut blocks = shortened.blocks.to_vec();
        let mut saving = String::new();
        let mut after = before;
        for _ in 0..SIZING_ROUNDS {
            saving = format!("{} {}", shortened.decision.word(), figure(before, after));
            write_new_texts(&mut blocks, &shortened.new_texts, &summary(&saving));
            after = delivered_bytes(&blocks, delivery);
        }
        if after >= before {
            return Err(PassReason::NoGain);
        }
        if let Some(limit) = delivery.text_limit {
            if after > limit {
                return Err(PassReason::HostCap);
            }
            blocks.insert(0, json!({"type": "text", "text": SUCCEEDED}));
        }
        Ok(Self { blocks: Value::Array(blocks), bytes: after, saving })
    }
}

/// The line that states a saving, to the model and to the person.
pub(super) fn summary(saving: &str) -> String {
    format!("{SIGNATURE} {saving}")
}

/// Whether a block's text is already a replacement, such as one that another plugin's copy of this hook made.
pub(super) fn is_replacement(text: &str) -> bool {
    text.ends_with(HANDLE_END) && text.contains(SIGNATURE)
}

/// Puts the new texts in their blocks. Each text ends in its handle. The last text has the summary above its handle.
fn write_new_texts(blocks: &mut [Value], new_texts: &[NewText], summary: &str) {
    for (index, new) in new_texts.iter().enumerate() {
        let mut text = format!("{}\n", new.text.trim_end());
        let is_last = index + 1 == new_texts.len();
        if is_last {
            text += &format!("{summary}\n");
        }
        text += &handle(&new.original);
        blocks[new.block_index]["text"] = text.into();
    }
}

/// How many bytes of text the model gets for these blocks, with what is added to them on its host.
fn delivered_bytes(blocks: &[Value], delivery: Delivery) -> usize {
    let own_bytes: usize = blocks.iter().filter_map(text_of).map(str::len).sum();
    if delivery.text_limit.is_some() { SUCCEEDED.len() + SEPARATOR_BYTES * blocks.len() + own_bytes } else { own_bytes }
}
